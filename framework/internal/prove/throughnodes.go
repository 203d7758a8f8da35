package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// mostNodesDialled bounds the nodes through which one entrance is tried.
const mostNodesDialled = 16

// attempt is what the callers that the contract keeps out saw at an entrance.
type attempt struct {
	cells       []result.Cell
	backends    int
	whyNoPacket string
}

func (p Prover) attempt(ctx context.Context, s *surroundings, entrance opening.Entrance, part opening.Part) (a attempt, err error) {
	pod := part.Pod
	backends, nodes := s.backends(entrance, pod), s.nodesToDial(entrance, pod)
	switch {
	case p.Observer.WhyNoPackets() != "":
		return attempt{whyNoPacket: p.Observer.WhyNoPackets()}, nil
	case !pod.Stays():
		return attempt{whyNoPacket: noLastingPod}, nil
	case len(nodes) == 0:
		return attempt{whyNoPacket: "it is at no address that is known to be a node's, and no other is dialled"}, nil
	case len(backends) == 0:
		return attempt{whyNoPacket: "the Service also leads to other pods, which could be the ones to answer"}, nil
	case !entrance.Target.Single():
		return attempt{whyNoPacket: "no SCTP packet is sent"}, nil
	case entrance.Target.Protocol == corev1.ProtocolUDP && pod.Owns(entrance.Target):
		return attempt{whyNoPacket: "the pod's own program need not answer over UDP"}, nil
	}
	callers := s.world.Members.Of(p.Contract.Expand(contract.Everyone)...)
	planned := s.cellsThrough(entrance, part, callers, nodes, backends)
	stranger := netpol.Endpoint{Assumed: pod.Endpoint.Stack()}.Over(pod.Endpoint.Family())
	if !slices.ContainsFunc(planned, func(cell plan.Cell) bool { return cell.From.IsPod() }) &&
		part.Traffic.Contains(stranger, entrance.Target.Number, entrance.Target.Protocol) {
		defer func() { err = errors.Join(err, p.Observer.Dismiss(ctx)) }()
		witness, err := p.Observer.Witness(ctx, stranger)
		if err != nil {
			return a, fmt.Errorf("no witness could be made to try %s: %w", entrance.Name, err)
		}
		planned = append(planned, s.cellsThrough(entrance, part, []*party.Member{witness}, nodes, backends)...)
	}
	if err := p.awaitIsolation(ctx, planned, s.policies); err != nil {
		return a, err
	}
	a = attempt{cells: p.Observer.Observe(ctx, planned), backends: len(backends), whyNoPacket: "no caller's packet was forwarded by another node"}
	for i, cell := range a.cells {
		if cell.Verdict == result.Inconclusive {
			a.cells[i].Known = p.acceptance(planned[i], cell)
		}
	}
	return a, nil
}

// nodesToDial has each node once, and the pod's own first.
func (s *surroundings) nodesToDial(entrance opening.Entrance, pod *party.Member) (nodes []netpol.Endpoint) {
	for _, node := range s.nodes {
		isListed := slices.ContainsFunc(nodes, func(other netpol.Endpoint) bool { return other.Name == node.Name })
		switch {
		case isListed || !node.IP.IsValid() || node.Family() != pod.Endpoint.Family() || !entrance.IsAt(node, pod):
		case node.Name == pod.Node:
			nodes = slices.Insert(nodes, 0, node)
		default:
			nodes = append(nodes, node)
		}
	}
	return nodes[:min(len(nodes), mostNodesDialled)]
}

// cellsThrough plans a call through each node by each caller that is kept out, and that could get in by no other way.
func (s *surroundings) cellsThrough(entrance opening.Entrance, part opening.Part, callers []*party.Member, nodes []netpol.Endpoint,
	backends []*party.Member,
) (cells []plan.Cell) {
	pod, port := part.Pod, entrance.Target
	for _, caller := range inEachFamily(callers) {
		isBeyondPolicy := func(backend *party.Member) bool {
			_, reason := plan.WhyNotTried(caller, backend)
			return reason != "" || !caller.CanSend() || !caller.MayCall(backend)
		}
		if caller.Endpoint.Family() != pod.Endpoint.Family() || caller.Unrestrictable() || slices.ContainsFunc(backends, isBeyondPolicy) ||
			!part.Traffic.Contains(caller.Endpoint, port.Number, port.Protocol) ||
			s.policies.Decide(caller.Endpoint, pod.Endpoint, port.Number, port.Protocol).Ingress.Allowed {
			continue
		}
		for _, node := range nodes {
			if s.policies.Decide(caller.Endpoint, node, entrance.Port, port.Protocol).Egress.Allowed {
				via := &plan.Via{Node: node.Name, Address: netip.AddrPortFrom(node.IP, uint16(entrance.Port))}
				cells = append(cells, plan.Cell{From: caller, To: backends, Port: port, Via: via, Expected: result.Closed, Guarded: "ingress"})
			}
		}
	}
	return cells
}

// conclude sets the packets against the arithmetic. One that got through is an excess, whatever was computed.
func (a attempt) conclude(part opening.Part, admission opening.Admission) Result {
	// A node need not rewrite the address of a caller that runs on it.
	rewritten := func(cell result.Cell) bool { return cell.From.Node != cell.To.Node }
	leak := cmp.Or(a.first(result.Allowed, rewritten), a.first(result.Allowed, func(result.Cell) bool { return true }))
	denial := a.first(result.Denied, func(cell result.Cell) bool {
		return rewritten(cell) && (admission != opening.AsOwnNode || cell.To.Node == part.Pod.Node)
	})
	switch {
	case leak != nil:
		leak.Rule = part.Rule
		part.Proof, part.Witness = leak.Proof, leak
	case admission == opening.NotAdmitted && denial == nil:
		return Result{Cells: append(a.cells, result.Cell{
			From: result.End{Party: party.Witness, Name: part.Peers}, To: part.Pod.End, Port: part.Ports, Family: part.Family,
			Expected: result.Closed, Verdict: result.Denied, Proof: result.Computed, Reason: a.whyNoPacket,
		})}
	// Plugins need not let a forwarded packet pass as the node's own. With replicas, the node may have picked another's pod.
	case admission == opening.NotAdmitted, admission == opening.AsOwnNode && denial != nil && a.backends == 1:
		return Result{Cells: a.cells}
	case denial != nil:
		part.Standing, part.Witness = result.Undecided, denial
		part.Reason = fmt.Sprintf("by the policies it is open, and %s -> %s was denied", denial.From.Name, denial.To.Name)
	case admission == opening.AsOwnNode:
		part.Reason = a.whyNoPacket + "; the pod's own node may give the packet its address, and a node can always reach its own pods"
	default:
		part.Reason = a.whyNoPacket
	}
	return Result{Openings: []result.Opening{part.Opening}}
}

func (a attempt) first(verdict result.Verdict, fits func(result.Cell) bool) *result.Cell {
	for _, cell := range a.cells {
		if cell.Verdict == verdict && fits(cell) {
			return &cell
		}
	}
	return nil
}
