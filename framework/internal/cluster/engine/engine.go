// Package engine drives Docker or Podman.
package engine

import (
	"context"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wireproof/wireproof/framework/internal/process"
)

// The engines.
const (
	Docker = "docker"
	Podman = "podman"
)

// Engine is a container engine, as a cluster's state remembers it.
type Engine struct {
	Name string `json:"name"`
	// Program runs its command line.
	Program string `json:"program"`
	// Namespace is the network namespace of a private Podman. See Private.
	Namespace string `json:"namespace,omitempty"`
}

// Run runs one of the engine's commands.
func (e Engine) Run(ctx context.Context, args ...string) (string, error) {
	return process.Run(ctx, e.Program, args...)
}

// Arch returns the architecture that containers run on, as Go names it.
func (e Engine) Arch(ctx context.Context) (string, error) {
	if e.Name == Docker {
		return e.Run(ctx, "version", "--format", "{{.Server.Arch}}")
	}
	return e.Run(ctx, "info", "--format", "{{.Host.Arch}}")
}

// ImportNode makes a node image out of a root file system, unless the engine has it.
func (e Engine) ImportNode(ctx context.Context, name, archive string) error {
	if _, err := e.Run(ctx, "image", "inspect", name); err == nil {
		return nil
	}
	_, err := e.Run(ctx, "import",
		"--change", `ENTRYPOINT ["/usr/local/bin/entrypoint","/sbin/init"]`,
		"--change", "ENV container=docker",
		"--change", "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		archive, name)
	return err
}

// CreateNetwork makes a bridge network with IPv4 and, given a subnet, IPv6. One that is cut off has no way out of the machine.
func (e Engine) CreateNetwork(ctx context.Context, name string, cutOff bool, ipv6 netip.Prefix) error {
	args := []string{"network", "create"}
	if ipv6.IsValid() {
		args = append(args, "--ipv6", "--subnet", ipv6.String())
	}
	if e.Name == Docker {
		// The daemon's MTU, which a VPN or a cloud may need, applies only to its default network. That may be turned off.
		const option = "com.docker.network.driver.mtu"
		mtu, _ := e.Run(ctx, "network", "inspect", "bridge", "--format", `{{index .Options "`+option+`"}}`)
		if _, unset := strconv.Atoi(mtu); unset == nil {
			args = append(args, "--opt", option+"="+mtu)
		}
	}
	if cutOff && e.Name == Docker {
		args = append(args, "--opt", "com.docker.network.bridge.enable_ip_masquerade=false")
	}
	_, err := e.Run(ctx, append(args, name)...)
	return err
}

// Address returns the IPv4 address of a container that is on one network.
func (e Engine) Address(ctx context.Context, container string) (string, error) {
	return e.Run(ctx, "inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", container)
}

// Addresses is Address for both families.
func (e Engine) Addresses(ctx context.Context, container string) ([]string, error) {
	both, err := e.Run(ctx, "inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}} {{.GlobalIPv6Address}}{{end}}", container)
	return strings.Fields(both), err
}

// Gateways returns those of a container that is on one network.
func (e Engine) Gateways(ctx context.Context, container string) (gateways []netip.Addr, err error) {
	both, err := e.Run(ctx, "inspect", "--format", "{{range .NetworkSettings.Networks}}{{.Gateway}} {{.IPv6Gateway}}{{end}}", container)
	for _, text := range strings.Fields(both) {
		if address, err := netip.ParseAddr(text); err == nil {
			gateways = append(gateways, address)
		}
	}
	return gateways, err
}

// Remove removes the containers that have one of the labels, the volumes of some kind nodes, and then a network.
func (e Engine) Remove(ctx context.Context, network string, labels, nodes []string) error {
	remove := []string{"rm", "--force", "--volumes"}
	if e.Name == Podman {
		remove = append(remove, "--time", "0")
	}
	if err := e.removeLabelled(ctx, labels, []string{"ps", "--all"}, remove); err != nil {
		return err
	}
	// On Podman kind gives a node a named volume, which --volumes leaves. Its label is the node's name, so it is found without the node.
	if e.Name == Podman {
		if err := e.removeLabelled(ctx, nodes, []string{"volume", "ls"}, []string{"volume", "rm", "--force"}); err != nil {
			return err
		}
	}
	if _, absent := e.Run(ctx, "network", "inspect", network); absent != nil {
		return ctx.Err()
	}
	_, err := e.Run(ctx, "network", "rm", network)
	return err
}

func (e Engine) removeLabelled(ctx context.Context, labels, list, remove []string) error {
	var removals errgroup.Group
	for _, label := range labels {
		removals.Go(func() error {
			found, err := e.Run(ctx, slices.Concat(list, []string{"--quiet", "--filter", "label=" + label})...)
			if err == nil && found != "" {
				_, err = e.Run(ctx, slices.Concat(remove, strings.Fields(found))...)
			}
			return err
		})
	}
	return removals.Wait()
}

// UseForKind makes kind's library, which runs the engine by name, use this engine and the given network.
func (e Engine) UseForKind(network string) error {
	if e.Namespace != "" {
		if err := os.Setenv("PATH", strings.TrimSuffix(e.Program, Podman)+":"+os.Getenv("PATH")); err != nil {
			return err
		}
	}
	return os.Setenv("KIND_EXPERIMENTAL_"+strings.ToUpper(e.Name)+"_NETWORK", network)
}
