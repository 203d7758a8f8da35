package prove

import (
	"context"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// tryHost judges a leg to a host by the arithmetic, and then with a packet to each port of our outside host under that name.
func (p Prover) tryHost(ctx context.Context, world opening.World, leg opening.Leg, name string, policies netpol.Policies) ([]result.Cell, error) {
	whole := &claim{pod: leg.Pod, direction: leg.Direction, traffic: leg.With(netpol.Host(name))}
	if short := world.ToHost(leg, name, policies); short.Cause != "" {
		cell := p.asSet(whole, short.Closed, policies)
		if cell.Verdict == result.Denied {
			cell.Reason = short.Cause
		}
		if short.Unsure {
			cell.Verdict, cell.Proof = result.Inconclusive, ""
		}
		return []result.Cell{cell}, nil
	}
	if p.Observer.WhyNoPackets() != "" {
		return []result.Cell{p.asSet(whole, netpol.Traffic{}, policies)}, nil
	}
	var cells []result.Cell
	for _, c := range whole.byPort(leg) {
		why := Untried{Limit: result.NoPacket, Reason: "a name is dialled only where wireproof answers it, in a cluster of its own"}
		if addresses, isOurs := p.Hosts[name]; isOurs {
			seen, err := p.tryClass(ctx, c, party.Host(name, addresses))
			if cells = append(cells, seen...); err != nil {
				return cells, err
			} else if len(seen) > 0 {
				continue
			}
			why.Reason = "no such packet can be sent"
		}
		cells = append(cells, p.withoutPacket(c, netpol.Endpoint{}, why, policies))
	}
	return cells, nil
}

// hosts returns the outside host under each name that it answers to.
func (p Prover) hosts() (members []*party.Member) {
	for _, name := range slices.Sorted(maps.Keys(p.Hosts)) {
		members = append(members, party.Host(name, p.Hosts[name]))
	}
	return members
}

func (f forecast) checkHost(one requirement, name string, policies netpol.Policies) {
	short := f.world.ToHost(one.Leg, name, policies)
	problem := result.Problem{Path: one.describe(name, one.Ports), Cause: short.Cause}
	switch {
	case short.Cause == "":
	case short.Closed.Err() != nil || hasUnread(policies, one.Pod):
		problem.Cause = "its policies could not be read or compared in full"
		f.unknown(problem, policies.Plugin())
	case short.Unsure:
		f.unknown(problem, policies.Plugin())
	default:
		problem.Known = f.accepted(one, func(accepted netpol.Traffic) bool { return short.Closed.Minus(accepted).Empty() })
		var peers []networkingv1.NetworkPolicyPeer
		for _, block := range netpol.PublicBlocks() {
			peers = append(peers, networkingv1.NetworkPolicyPeer{IPBlock: &block})
		}
		f.broken(f.withRule(problem, one, one.Ports, peers...), policies.Plugin())
	}
}
