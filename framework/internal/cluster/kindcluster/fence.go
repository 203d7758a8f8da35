package kindcluster

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
)

// noTable removes our table of nftables, whether or not it is there.
const noTable = "add table inet wireproof\ndelete table inet wireproof\n"

// fenceRules keep pods from the gateway, and so from all beyond it. The first chain comes before Docker's DNS takes a packet for the
// gateway, and the second also sees what Cilium's DNS proxy sends for a pod.
func fenceRules(gateways []netip.Addr, nodes []corev1.Node) string {
	var toGateway, throughGateway string
	for _, node := range nodes {
		for _, pods := range node.Spec.PodCIDRs {
			for _, gateway := range gateways {
				if gateway.Is6() == strings.Contains(pods, ":") {
					toGateway += fmt.Sprintf("%[1]s saddr %[2]s %[1]s daddr %[3]s counter drop\n", nftFamily(gateway), pods, gateway)
					throughGateway += fmt.Sprintf("%[1]s saddr %[2]s rt %[1]s nexthop %[3]s counter drop\n", nftFamily(gateway), pods, gateway)
				}
			}
		}
	}
	const chain = "chain %[1]s {\ntype filter hook %[1]s priority mangle\nct direction reply accept\n%[2]s}\n"
	return noTable + "table inet wireproof {\n" + fmt.Sprintf(chain, "prerouting", toGateway) + fmt.Sprintf(chain, "postrouting", throughGateway) + "}\n"
}

// anyPortRules lead each call to a name's address to the one port on which the outside host takes them.
func anyPortRules(outside []netip.Addr) string {
	var rules string
	for _, address := range outside {
		rules += fmt.Sprintf("%[1]s daddr %[2]s meta l4proto {tcp, udp} dnat %[1]s to %[3]s\n",
			nftFamily(address), names.Range(netpol.FamilyOf(address)), netip.AddrPortFrom(address, agentapi.CallsPort))
	}
	const chain = "chain %[1]s {\ntype nat hook %[1]s priority -100\n%[2]s}\n"
	return noTable + "table inet wireproof {\n" + fmt.Sprintf(chain, "prerouting", rules) + fmt.Sprintf(chain, "output", rules) + "}\n"
}

func nftFamily(address netip.Addr) string {
	if address.Is6() {
		return "ip6"
	}
	return "ip"
}

// Fence keeps the pods' packets on this machine, and leads those for the addresses of names to the outside host.
// It returns the command that has that host take them.
func (c *Cluster) Fence(ctx context.Context, nodes []corev1.Node, outside []netip.Addr) (command []string, err error) {
	gateways, err := c.State.Engine.Gateways(ctx, c.nodeNames()[0])
	if err != nil {
		return nil, err
	}
	command = []string{c.State.Engine.Program, "exec", "--interactive", c.outsideName(), outsideAgent, "hosts"}
	for _, address := range outside {
		if !slices.ContainsFunc(gateways, func(gateway netip.Addr) bool { return gateway.Is6() == address.Is6() }) {
			return nil, fmt.Errorf("the nodes' network shows no %s gateway, so its way out cannot be closed", netpol.FamilyOf(address))
		}
		// These routes stay, so that a pod that remembers such an address never sends a packet out.
		block := names.Range(netpol.FamilyOf(address)).String()
		if _, err := c.State.Engine.Run(ctx, "exec", c.outsideName(), "ip", "route", "replace", "local", block, "dev", "lo"); err != nil {
			return nil, err
		}
		if err := c.onEachNode(ctx, "ip", "route", "replace", block, "via", address.String()); err != nil {
			return nil, err
		}
		command = append(command, address.String())
	}
	if _, err := c.State.Engine.Run(ctx, "exec", c.outsideName(), "nft", anyPortRules(outside)); err != nil {
		return nil, err
	}
	return command, c.onEachNode(ctx, "nft", fenceRules(gateways, nodes))
}

// Unfence gives the pods their way out again, if the cluster has one.
func (c *Cluster) Unfence(ctx context.Context) error { return c.onEachNode(ctx, "nft", noTable) }
