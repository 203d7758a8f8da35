package kindcluster

import (
	"context"
	"errors"
	"net/netip"
	"os"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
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
	_, err = c.State.Engine.Run(ctx, "run", "--detach", "--name", c.outsideName(), "--label", outsideLabel+"="+c.kindName(),
		"--network", c.kindName(), "--cap-add", "NET_ADMIN", "--security-opt", "label=disable",
		"--volume", c.shared()+":/wireproof:ro", "--entrypoint", outsideAgent, image, "registry", "/wireproof/registry")
	if err != nil {
		return "", err
	}
	address, err := c.State.Engine.Address(ctx, c.outsideName())
	return address + ":5000", err
}

// RouteOutsideHost gives the outside host a way to the pods, so that only policy can stop its packets.
func (c *Cluster) RouteOutsideHost(ctx context.Context, nodes []corev1.Node) error {
	for _, node := range nodes {
		addresses, err := c.State.Engine.Addresses(ctx, node.Name)
		if err != nil {
			return err
		}
		for _, pods := range node.Spec.PodCIDRs {
			prefix, err := netip.ParsePrefix(pods)
			if err != nil {
				return err
			}
			via := netpol.AddressIn(netpol.FamilyOf(prefix.Addr()), addresses...)
			if _, err := c.State.Engine.Run(ctx, "exec", c.outsideName(), "ip", "route", "replace", pods, "via", via.String()); err != nil {
				return err
			}
		}
	}
	return nil
}

// OutsideHost returns its address in each family of a stack, and the command that opens a stream to its agent.
func (c *Cluster) OutsideHost(ctx context.Context, stack netpol.Stack) (addresses []netip.Addr, command []string, err error) {
	addresses, err = c.addressesOf(ctx, c.outsideName(), stack)
	return addresses, []string{c.State.Engine.Program, "exec", "--interactive", c.outsideName(), outsideAgent, "stream"}, err
}
