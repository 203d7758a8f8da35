package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// byPort splits a claim, since a packet to one of a path's ports shows nothing of the others.
func (c *claim) byPort(leg opening.Leg) (claims []*claim) {
	for _, port := range leg.Ports {
		narrowed := leg
		narrowed.Ports = []contract.Port{port}
		if traffic := c.traffic.Intersect(narrowed.With(netpol.Anyone())); !traffic.Empty() {
			claims = append(claims, &claim{pod: c.pod, direction: c.direction, traffic: traffic})
		}
	}
	return claims
}

// isAmong reports whether a party that is in the claim's class has been tried for it.
func (c *claim) isAmong(planned []plan.Cell, judged []result.Cell) bool {
	for i, cell := range planned {
		pod, peer := cell.To[0], cell.From
		if c.direction == networkingv1.PolicyTypeEgress {
			pod, peer = peer, pod
		}
		tried := cell.Expected == result.Open && (hasVerdict(judged[i]) || judged[i].Limit == result.PeersPolicy)
		if tried && pod.Name == c.pod.Name && c.traffic.Contains(peer.Endpoint, cell.Port.Number, cell.Port.Protocol) {
			return true
		}
	}
	return false
}

// tryClasses sends packets from or to a witness in each class that the contract allows. Claims that can share a witness do.
func (p Prover) tryClasses(ctx context.Context, world opening.World, policies netpol.Policies, claims []*claim) (cells []result.Cell, err error) {
	defer func() { err = errors.Join(err, p.Observer.Dismiss(ctx)) }()
	witnesses := map[string]*party.Member{}
	for _, c := range claims {
		like, whyNot := p.candidate(c, world, policies)
		// A witness that a policy is to stop is made too, so that the drop is seen.
		if whyNot != nil && whyNot.Limit != result.PeersPolicy {
			cells = append(cells, p.withoutPacket(c, like, *whyNot, policies))
			continue
		}
		key := fmt.Sprintf("%#v", like)
		if witnesses[key] == nil {
			if witnesses[key], err = p.Observer.Witness(ctx, like); err != nil {
				cells = append(cells, p.withoutPacket(c, like, *cmp.Or(whyNot, p.whyNoWitness(like, err)), policies))
				continue
			}
		}
		seen, err := p.tryClass(ctx, c, witnesses[key])
		cells = append(cells, seen...)
		if err != nil {
			return cells, err
		} else if len(seen) == 0 {
			cells = append(cells, p.withoutPacket(c, like, Untried{Reason: witnessUnfit}, policies))
		}
	}
	return cells, nil
}

func (p Prover) tryClass(ctx context.Context, c *claim, witness *party.Member) ([]result.Cell, error) {
	planned := p.connections(c, witness)
	for i := range planned {
		planned[i].Expected = result.Open
		if p.onlySubjectsPoliciesIn(witness.Endpoint.Namespace) {
			// A drop at either end is then the subject's.
			planned[i].Guarded = ""
		}
	}
	policies := sync.OnceValues(func() (netpol.Policies, error) { return p.policiesOf(ctx, []*party.Member{c.pod, witness}) })
	judged, err := UntilOpen(ctx, wait.PolicyOnTheWire, func() (Result, error) { return p.judge(ctx, planned, policies) })
	return judged.Cells, err
}

func (p Prover) onlySubjectsPoliciesIn(namespace string) bool {
	return p.Run == nil || p.isSubjects(namespace)
}

func (p Prover) whyNoWitness(like netpol.Endpoint, err error) *Untried {
	if !p.Run.Reaches(like.Namespace) {
		return &Untried{Limit: result.OutOfReach, Reason: "its witness would be outside --namespaces"}
	}
	return &Untried{Reason: "no witness could be made: " + err.Error()}
}

// withoutPacket is the cell of a class that was not tried. It is allowed only for a limit that no party of the user's could lift.
func (p Prover) withoutPacket(c *claim, like netpol.Endpoint, why Untried, policies netpol.Policies) result.Cell {
	cell := p.asSet(c, netpol.Traffic{}, policies)
	switch {
	case cell.Verdict != result.Allowed:
	case why.Limit == result.PeersPolicy && p.onlySubjectsPoliciesIn(like.Namespace):
		cell.Verdict, cell.Reason = result.Denied, why.Reason
	case why.Limit == result.PeersPolicy, why.Limit == "":
		cell.Verdict, cell.Proof = result.Inconclusive, ""
		cell.Reason = why.Reason + "; give the contract a party that is in this class"
	default:
		cell.Limit, cell.Reason = why.Limit, why.Reason
	}
	return cell
}
