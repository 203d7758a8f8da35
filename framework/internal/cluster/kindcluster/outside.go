package kindcluster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/textfile"
)

const (
	outsideLabel = "dev.wireproof.outside"
	outsideAgent = "/wireproof/agent"
)

func (c *Cluster) outsideName() string { return c.kindName() + "-outside" }

// startOutsideHost starts a container on the nodes' network that is no node, and returns the address of the
// registry that it also serves.
func (c *Cluster) startOutsideHost(ctx context.Context, image, agentBinary string) (string, error) {
	agent, err := os.ReadFile(agentBinary)
	if err = errors.Join(err, os.MkdirAll(string(c.Registry()), 0o755), os.WriteFile(c.agentOnHost(), agent, 0o755)); err != nil {
		return "", err
	}
	if err := c.startHost(ctx, c.outsideName(), image, "registry", "/wireproof/registry"); err != nil {
		return "", fmt.Errorf("%w\nThe engine must be able to mount %s. If it runs in a virtual machine or another container, "+
			"set WIREPROOF_CACHE to a folder that has the same path there", err, c.shared())
	}
	address, err := c.State.Engine.Address(ctx, c.outsideName())
	return address + ":5000", err
}

// RenewAgent has the outside host of a kept cluster probe with this build's agent, as its pods do.
func (c *Cluster) RenewAgent(agentBinary string) error {
	agent, err := os.ReadFile(agentBinary)
	if err != nil {
		return err
	}
	return textfile.Replace(c.agentOnHost(), agent)
}

// startHost runs the agent in a container on the nodes' network.
func (c *Cluster) startHost(ctx context.Context, name, image string, agentArgs ...string) error {
	run := []string{"run", "--detach", "--name", name, "--label", outsideLabel + "=" + c.kindName(),
		"--network", c.kindName(), "--cap-add", "NET_ADMIN", "--security-opt", "label=disable",
		"--volume", c.shared() + ":/wireproof:ro", "--entrypoint", outsideAgent, image}
	_, err := c.State.Engine.Run(ctx, append(run, agentArgs...)...)
	return err
}

// OutsideHost returns its address in each family of a stack, and the command that opens a stream to its agent.
func (c *Cluster) OutsideHost(ctx context.Context, stack netpol.Stack) (addresses []netip.Addr, command []string, err error) {
	addresses, err = c.addressesOf(ctx, c.outsideName(), stack)
	return addresses, []string{c.State.Engine.Program, "exec", "--interactive", c.outsideName(), outsideAgent, "stream"}, err
}
