package prove

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// locateCaches gives the DNS cache of each node the addresses that it listens on. A cache serves only its node's pods,
// so that of a node with none of the members is left out.
func (w Wire) locateCaches(ctx context.Context, members party.Members) error {
	inUse := map[string]bool{}
	for _, ofParty := range members {
		for _, member := range ofParty {
			inUse[member.Node] = inUse[member.Node] || member.IsPod()
		}
	}
	var located []*party.Member
	for _, member := range members[contract.DNS] {
		if !member.Plays(platform.OnOwnNode) || member.Absent != "" {
			located = append(located, member)
		} else if inUse[member.Node] {
			found, err := w.cachesOn(ctx, member)
			if err != nil {
				return err
			}
			located = append(located, found...)
		}
	}
	if located != nil {
		members[contract.DNS] = located
	}
	return nil
}

// cachesOn takes no socket at the node's own address for a cache: a canary may be there.
func (w Wire) cachesOn(ctx context.Context, node *party.Member) (caches []*party.Member, err error) {
	sockets, err := w.sockets(ctx, node)
	for _, socket := range sockets {
		address := socket.Address.Addr()
		isOwn := address.IsUnspecified() || slices.Contains(node.Pod.Status.PodIPs, corev1.PodIP{IP: address.String()})
		if port := portOf(socket); port.Protocol == corev1.ProtocolUDP && node.Owns(port) && !isOwn {
			cache := *node
			cache.Endpoint.IP = address
			if slices.Contains(node.Part.Addresses, address) {
				cache.Endpoint.Node = node.Part.At(address).Node
			}
			caches = append(caches, &cache)
		}
	}
	if len(caches) == 0 {
		caches = party.Absent(contract.DNS, "no DNS cache listens on the node "+node.Node)
		caches[0].Part = node.Part
	}
	return caches, err
}

func portOf(socket agentapi.Socket) contract.Port {
	if socket.Network == "udp" {
		return contract.UDP(int32(socket.Address.Port()))
	}
	return contract.TCP(int32(socket.Address.Port()))
}

// asCalled returns a cell to compute. A pod calls a role through its Service, whose address is what some platforms match.
func (p Prover) asCalled(cell plan.Cell, policies netpol.Policies) plan.Cell {
	on, to := p.Contract.Platform(), cell.To[0]
	if !on.SeesServiceAddresses || to.Part == nil || !cell.From.IsPod() || !to.Owns(cell.Port) {
		return cell
	}
	if end := on.AsCalled(to.Endpoint, to.Part.Service, decide(policies, cell).Egress.Allowed); end.External {
		cell.To = []*party.Member{to.As(end).Over(cell.From.Endpoint.Family())}
	}
	return cell
}

// need says what the platform needs for a cell with a role at one end. It is empty for any other.
func (p Prover) need(cell plan.Cell) string {
	on := p.Contract.Platform()
	switch from, to := cell.From, cell.To[0]; {
	case to.Part != nil && to.Owns(cell.Port):
		return prose.Join("; ", plan.NeedToCall(on.ID, to.Part.Peer), whatLayoutLacks(on, to))
	case from.Part != nil && from.Party == contract.APIServer:
		return plan.NeedToBeCalled(on.ID, from.Part.Peer, cell.Port)
	default:
		return ""
	}
}

// whatLayoutLacks speaks of a cache that is not where its platform has it, as in our own cluster.
func whatLayoutLacks(on platform.Platform, to *party.Member) string {
	if !to.Plays(platform.OnOwnNode) || len(to.Part.Addresses) == 0 || slices.Contains(to.Part.Addresses, to.Endpoint.IP) {
		return ""
	}
	return fmt.Sprintf("on %s itself an ipBlock that holds %v also does, but this layout cannot prove that rule: its cache is at another address",
		on.Name, to.Part.Addresses)
}

// WhyCannotCall explains a pod's failed call to a role, if its policies stop that: which they are, and what the platform needs.
func (p Prover) WhyCannotCall(ctx context.Context, pod *corev1.Pod, role []*party.Member) string {
	var cells []plan.Cell
	own := p.memberOf(ctx, pod)
	for _, peer := range role {
		for _, port := range party.PortsOf(peer.Part.Peer) {
			cells = append(cells, plan.Between(p.Contract, own, peer, port))
		}
	}
	return p.firstDenial(ctx, cells)
}

// WhyCannotBeCalled is WhyCannotCall for a role's call to a pod's port.
func (p Prover) WhyCannotBeCalled(ctx context.Context, pod *corev1.Pod, port contract.Port, role []*party.Member) string {
	var cells []plan.Cell
	own := p.memberOf(ctx, pod)
	for _, peer := range role {
		cells = append(cells, plan.Between(p.Contract, peer, own, port))
	}
	return p.firstDenial(ctx, cells)
}

func (p Prover) memberOf(ctx context.Context, pod *corev1.Pod) *party.Member {
	member := party.MemberOf(pod)
	// Only the wording of a failure rests on these labels.
	member.Endpoint.NamespaceLabels = party.LabelsOfNamespace(ctx, p.Reader, pod.Namespace)
	return member
}

func (p Prover) firstDenial(ctx context.Context, cells []plan.Cell) string {
	for _, cell := range cells {
		if _, untried := plan.WhyNotTried(cell.From, cell.To[0]); untried != "" || !cell.From.MayCall(cell.To[0]) {
			continue
		}
		policies, err := p.policiesOf(ctx, []*party.Member{cell.From, cell.To[0]})
		if err != nil {
			return ""
		}
		if decision := decide(policies, cell); !decision.Allowed {
			return prose.Join("; ", "by the policies it is "+decision.String(), p.need(cell))
		}
	}
	return ""
}
