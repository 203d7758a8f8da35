package prove

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

const (
	// mostWitnesses bounds the pods that one spec makes. Further failures are computed.
	mostWitnesses = 8
	// mostCandidates bounds the search for a witness that can be made.
	mostCandidates = 64
)

const (
	witnessUnfit = "the witness that was made does not match the rule"
	noLastingPod = "no such pod runs for long enough"
)

// claim is traffic of a pod that the policies are computed to let through.
type claim struct {
	pod       *party.Member
	direction networkingv1.PolicyType
	traffic   netpol.Traffic

	// One of these is set once a witness has been looked for.
	planned     *plan.Cell
	whyNoPacket string
	seen        *result.Cell
}

// try sends one packet for each claim that can have one, and removes the pods that it made for that.
func (p Prover) try(ctx context.Context, world opening.World, policies netpol.Policies, claims []*claim) error {
	var making sync.WaitGroup
	made := 0
	for _, c := range claims {
		c.whyNoPacket = p.Observer.WhyNoPackets()
		if c.pod.Unrestrictable() {
			c.whyNoPacket = "the pod is on the host network, where no policy applies"
		}
		if !c.pod.Stays() && c.whyNoPacket == "" {
			c.whyNoPacket = noLastingPod
		}
		if c.whyNoPacket != "" || p.enlist(c, policies, world.Members.Of(p.Contract.Expand(contract.Everyone)...)...) {
			continue
		}
		switch like, whyNot := p.candidate(c, world, policies); {
		case whyNot != nil:
			c.whyNoPacket = whyNot.Reason
		case made == mostWitnesses:
			c.whyNoPacket = "enough witnesses were made for one spec"
		default:
			made++
			making.Go(func() {
				if witness, err := p.Observer.Witness(ctx, like); err != nil {
					c.whyNoPacket = "no witness could be made: " + err.Error()
				} else if !p.enlist(c, policies, witness) {
					c.whyNoPacket = witnessUnfit
				}
			})
		}
	}
	making.Wait()
	var planned []plan.Cell
	seen := make([]result.Cell, len(claims))
	for _, c := range claims {
		if c.planned != nil {
			c.seen = &seen[len(planned)]
			planned = append(planned, *c.planned)
		}
	}
	p.observeWhile(ctx, planned, seen, func(i int) bool { return seen[i].Verdict != result.Allowed }, "a witness has not got through")
	return p.Observer.Dismiss(ctx)
}

// enlist plans a claim's packet with the first of some members that can be its witness. TCP is tried with all before UDP is.
func (p Prover) enlist(c *claim, policies netpol.Policies, peers ...*party.Member) bool {
	cells := p.connections(c, peers...)
	slices.SortStableFunc(cells, func(a, b plan.Cell) int { return cmp.Compare(a.Port.Protocol, b.Port.Protocol) })
	for _, cell := range cells {
		// A pod's own program need not answer a UDP probe.
		if mute := cell.Port.Protocol == corev1.ProtocolUDP && cell.To[0].Owns(cell.Port); !mute && decide(policies, cell).Allowed {
			c.planned = &cell
			return true
		}
	}
	return false
}

// connections plans each cell of a claim that a packet can try with some peers.
func (p Prover) connections(c *claim, peers ...*party.Member) (cells []plan.Cell) {
	for _, peer := range inEachFamily(peers) {
		if peer.Absent != "" || peer.Fleeting || peer.Unrestrictable() ||
			!slices.Contains(c.pod.Endpoint.Stack().Families(), peer.Endpoint.Family()) {
			continue
		}
		for number, protocol := range c.traffic.PortsWith(peer.Endpoint) {
			cell := p.cellOf(c, peer, contract.Port{Number: number, Protocol: protocol})
			if _, untried := plan.WhyNotTried(cell.From, cell.To[0]); untried == "" && cell.CanBeSent() {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func (p Prover) cellOf(c *claim, peer *party.Member, port contract.Port) plan.Cell {
	from, to := peer, c.pod.Over(peer.Endpoint.Family())
	if c.direction == networkingv1.PolicyTypeEgress {
		from, to = to, from
	}
	cell := plan.Between(p.Contract, from, to, port)
	// As a closed cell, a vacant port's reset shows that the packet got through.
	cell.Expected = result.Closed
	return cell
}

// candidate describes a pod that could be made as a claim's witness. If there is none it says why, of the first that might have been.
func (p Prover) candidate(c *claim, world opening.World, policies netpol.Policies) (first netpol.Endpoint, whyNot *Untried) {
	tried := 0
	for witness := range c.traffic.Witnesses() {
		like := witness.Peer
		if !like.IP.IsValid() {
			like.Assumed = c.pod.Endpoint.Stack()
		}
		for _, namespace := range world.Namespaces {
			if namespace.Name == like.Namespace && namespace.DeletionTimestamp == nil {
				like.NamespaceLabels = namespace.Labels
			}
		}
		peer := &party.Member{Kind: party.StandInPod, Endpoint: like}
		var why Untried
		switch decision := decide(policies, p.cellOf(c, peer, contract.Port{Number: witness.Port, Protocol: witness.Protocol})); {
		case witness.Protocol == corev1.ProtocolSCTP:
			why = Untried{result.NoPacket, "no SCTP packet is sent"}
		case like.External:
			why = Untried{result.NoPacket, "no host of this run has such an address"}
		case !c.traffic.Contains(like, witness.Port, witness.Protocol):
			why = Untried{Reason: "the namespace " + like.Namespace + " does not have such labels now"}
		case !decision.Allowed:
			why = Untried{result.PeersPolicy, "such a peer's own policies would stop the packet: " + decision.String()}
		default:
			return like, nil
		}
		if whyNot == nil {
			first, whyNot = like, &why
		}
		tried++
		if tried == mostCandidates {
			break
		}
	}
	return first, cmp.Or(whyNot, &Untried{Reason: "no peer of that kind can exist"})
}
