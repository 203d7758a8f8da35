package prove

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Allowance judges an allowed path and its near misses: what differs from it only in the port, the source or the target.
// Its classes and ranges must be open as wholes, and not only where a probe falls.
func (p Prover) Allowance(ctx context.Context, name string) (Result, error) {
	world, policies, err := p.survey(ctx)
	if err != nil {
		return Result{}, err
	}
	var selections []plan.Selection
	var shortfalls []result.Cell
	var claims []*claim
	for _, path := range plan.Resolve(p.Contract, name, p.Contract.Allow[name]) {
		ports := slices.Clone(path.Ports)
		for _, pod := range party.Present(world.Members.Of(p.Contract.RestrictedParties()...)) {
			if pod.OnlyDenials {
				continue
			}
			for _, leg := range opening.Legs(pod, path) {
				open := policies.Open(pod.Endpoint, leg.Direction)
				ports = append(ports, holes(leg.With(netpol.Anyone()).Minus(open), world.Members.Of(leg.Far.Parties...))...)
				for _, class := range leg.Far.Classes {
					if class.Host != "" {
						cells, err := p.tryHost(ctx, world, leg, class.Host, policies)
						if err != nil {
							return Result{}, err
						}
						shortfalls = append(shortfalls, cells...)
						continue
					}
					whole := &claim{pod: pod, direction: leg.Direction, traffic: leg.With(reachable(class))}
					if closed := whole.traffic.Minus(open); !closed.Empty() || p.Observer.WhyNoPackets() != "" || !pod.Stays() {
						shortfalls = append(shortfalls, p.asSet(whole, closed, policies))
					} else {
						claims = append(claims, whole.byPort(leg)...)
					}
				}
			}
		}
		from, to := partiesIn(world, path.From), partiesIn(world, path.To)
		selections = append(selections, withNearMisses(from, to, ports, world.Members.Of(to...))...)
	}
	planned := plan.Cells(p.Contract, world.Members, selections...)
	judged, err := p.judge(ctx, planned, func() (netpol.Policies, error) { return policies, nil })
	if err != nil {
		return judged, err
	}
	claims = slices.DeleteFunc(claims, func(c *claim) bool { return c.isAmong(planned, judged.Cells) })
	ofClasses, err := p.tryClasses(ctx, world, policies, claims)
	shortfalls = append(shortfalls, ofClasses...)
	judged.Cells = append(judged.Cells, shortfalls...)
	if slices.ContainsFunc(shortfalls, hasVerdict) {
		// A class has its verdict even where no party could be tried.
		judged.Untried = nil
	} else if judged.Untried == nil && !slices.ContainsFunc(judged.Cells, isOpen) {
		judged.Untried = &Untried{Reason: "no cell of the path " + name + " could be tried: no target declares such a port, or none may be called"}
	}
	return judged, err
}

// partiesIn returns the parties that a side names, and those with a member in one of its classes.
func partiesIn(world opening.World, side plan.Side) []string {
	return slices.DeleteFunc(world.Contract.Expand(contract.Everyone), func(name string) bool {
		if side.Role != nil {
			return !slices.Contains(side.Parties, name)
		}
		return !slices.ContainsFunc(inEachFamily(world.Members[name]), side.Holds)
	})
}

func inEachFamily(members []*party.Member) (seen []*party.Member) {
	for _, member := range members {
		seen = append(seen, member.InEachFamily()...)
	}
	return seen
}

// reachable leaves the nodes out of a block, since plugins differ on whether one matches them.
func reachable(class contract.Class) netpol.Peers {
	if class.CIDR != "" {
		return plan.PeersOf(class).Intersect(netpol.Outside())
	}
	return plan.PeersOf(class)
}

// holes returns a port for each peer that the policies close part of a range to, for a probe to show.
func holes(closed netpol.Traffic, peers []*party.Member) (ports []contract.Port) {
	for _, peer := range inEachFamily(party.Present(peers)) {
		for number, protocol := range closed.PortsWith(peer.Endpoint) {
			ports = append(ports, contract.Port{Number: number, Protocol: protocol})
			break
		}
	}
	return ports
}

// asSet is the computed cell of a class, of which some part may be closed.
func (p Prover) asSet(c *claim, closed netpol.Traffic, policies netpol.Policies) result.Cell {
	cell, shown := result.Cell{Expected: result.Open, Verdict: result.Allowed, Proof: result.Computed, Reason: p.Observer.WhyNoPackets()}, c.traffic
	if !closed.Empty() {
		cell.Verdict, cell.Reason, shown = result.Denied, "no rule admits this part of the class", closed
	}
	if _, unread := policies.Openings(c.pod.Endpoint); len(unread) > 0 {
		cell.Verdict, cell.Proof, cell.Reason = result.Inconclusive, "", unread[0].String()
	} else if err := closed.Err(); err != nil {
		cell.Verdict, cell.Proof, cell.Reason = result.Inconclusive, "", err.Error()
	}
	if c.pod.Endpoint.Stack() == netpol.DualStack {
		cell.Family = string(shown.OnlyFamily())
	}
	cell.From.Party, cell.To = party.Witness, c.pod.End
	cell.From.Name, cell.Port = shown.Describe()
	if c.direction == networkingv1.PolicyTypeEgress {
		cell.From, cell.To = cell.To, cell.From
	}
	return cell
}

func withNearMisses(from, to []string, ports []contract.Port, targets []*party.Member) []plan.Selection {
	everyone := []string{contract.Everyone}
	var near []contract.Port
	exact := plan.Samples(nil, ports...)
	for _, target := range targets {
		exact = append(exact, plan.Samples(target, ports...)...)
	}
	exact = slices.Compact(slices.SortedFunc(slices.Values(exact), contract.Port.Compare))
	for _, port := range exact {
		if port.Protocol != corev1.ProtocolSCTP {
			near = append(near, plan.AndNearMisses(port)...)
		}
	}
	return []plan.Selection{
		{From: from, To: to, Ports: exact},
		{From: everyone, To: to, Ports: exact, OnlyClosed: true},
		{From: from, To: everyone, Ports: exact, OnlyClosed: true},
		{From: from, To: to, Ports: near, OnlyClosed: true},
	}
}

func hasVerdict(cell result.Cell) bool { return cell.Verdict != "" }

func isOpen(cell result.Cell) bool { return cell.Expected == result.Open }

// UntilOpen judges again and again until all is as expected, or the deadline has passed. It stops at the first leak,
// which no later round can take back.
func UntilOpen(ctx context.Context, deadline time.Duration, judge func() (Result, error)) (last Result, err error) {
	leak := func(cell result.Cell) bool { return cell.Expected == result.Closed && cell.Surprising() }
	_ = wait.For(ctx, deadline, func(context.Context) error {
		if last, err = judge(); err != nil || last.AsExpected() || len(last.cells(leak)) > 0 {
			return nil
		}
		return errors.New("not yet")
	})
	return last, err
}
