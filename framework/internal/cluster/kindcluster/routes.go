package kindcluster

import (
	"context"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// RouteOutsideHost gives the outside host a way to the pods, so that only policy can stop its packets.
func (c *Cluster) RouteOutsideHost(ctx context.Context, nodes []corev1.Node) error {
	return c.routeToPods(ctx, c.outsideName(), nodes)
}

func (c *Cluster) routeToPods(ctx context.Context, container string, nodes []corev1.Node) error {
	for _, node := range nodes {
		if node.Name == container {
			continue
		}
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
			if _, err := c.State.Engine.Run(ctx, "exec", container, "ip", "route", "replace", pods, "via", via.String()); err != nil {
				return err
			}
		}
	}
	return nil
}

const routedCNI = `{"cniVersion": "0.3.1", "name": "wireproof", "plugins": [
  {"type": "ptp", "ipam": {"type": "host-local", "dataDir": "/run/cni-ipam", "ranges": [[{"subnet": %q}]], "routes": [{"dst": "0.0.0.0/0"}]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}`

// ConnectPods gives the pods an IPv4 network of plain routes, for a plugin that only enforces policy.
func (c *Cluster) ConnectPods(ctx context.Context, nodes []corev1.Node) error {
	// Such a plugin denies with an ICMP error, and the kernel would leave out all but a few of those in a burst.
	const script = `sysctl -w net.ipv4.icmp_ratemask=0 && mkdir -p /etc/cni/net.d && echo "$1" >/etc/cni/net.d/10-wireproof.conflist`
	for _, node := range nodes {
		if err := c.routeToPods(ctx, node.Name, nodes); err != nil {
			return err
		}
		if _, err := c.State.Engine.Run(ctx, "exec", node.Name, "sh", "-c", script, "sh", fmt.Sprintf(routedCNI, node.Spec.PodCIDR)); err != nil {
			return err
		}
	}
	return nil
}

// AddToLoopbacks gives every node an address that only it and its own pods reach.
func (c *Cluster) AddToLoopbacks(ctx context.Context, address string) error {
	return c.onEachNode(ctx, "ip", "address", "replace", address, "dev", "lo", "scope", "host")
}
