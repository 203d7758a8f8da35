package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// mostTries bounds the connections that are watched for one rule.
const mostTries = 16

// Removal is one rule of a restricted party, and how to take it away.
type Removal struct {
	Party     string
	Direction networkingv1.PolicyType
	// Without is the party's policies less the rule. They say only where to look.
	Without           netpol.Policies
	TakeAway, PutBack func(context.Context) error
}

// Needed returns a connection that the contract allows, and that was seen to pass, to be dropped at the party once a rule
// was gone, and to pass again once it was back. If there is none, the error says why.
func (p Prover) Needed(ctx context.Context, removal Removal) (broken result.Cell, err error) {
	defer func() { err = errors.Join(err, p.Observer.Dismiss(ctx)) }()
	cells, err := p.cellsOnlyBy(ctx, removal)
	if err != nil {
		return broken, err
	}
	passes := func(cell result.Cell) bool { return cell.Verdict == result.Allowed }
	if cells, _, err = p.awaitAny(ctx, cells, passes); err != nil {
		return broken, fmt.Errorf("with the rule in place, %w", err)
	}
	stopped := func(cell result.Cell) bool {
		return cell.Verdict == result.Denied && (cell.Proof == result.PolicyDrop || cell.Proof == result.Reject)
	}
	if err = removal.TakeAway(ctx); err == nil {
		cells, broken, err = p.awaitAny(ctx, cells, stopped)
	}
	if err = errors.Join(err, removal.PutBack(ctx)); err != nil {
		return broken, fmt.Errorf("with the rule taken away, %w", err)
	}
	if _, _, err = p.awaitAny(ctx, cells[:1], passes); err != nil {
		return broken, fmt.Errorf("with the rule back, %w", err)
	}
	return broken, nil
}

// awaitAny probes until some cells end as wanted. It returns those, and the verdict of the first.
func (p Prover) awaitAny(ctx context.Context, cells []plan.Cell, wanted func(result.Cell) bool) (kept []plan.Cell, first result.Cell, err error) {
	// The probes get the caller's context, so that none is cut short.
	err = wait.For(ctx, wait.PolicyRealised, func(context.Context) error {
		seen := p.Observer.Observe(ctx, cells)
		for i := range seen {
			if wanted(seen[i]) {
				kept = append(kept, cells[i])
			}
		}
		if at := slices.IndexFunc(seen, wanted); at >= 0 {
			first = seen[at]
			return nil
		}
		return fmt.Errorf("%s -> %s %s was %s %s", seen[0].From.Name, seen[0].To.Name, seen[0].Port, seen[0].Verdict, seen[0].Reason)
	})
	return kept, first, err
}

// cellsOnlyBy plans connections that the contract allows, and that by the policies only one rule lets through.
func (p Prover) cellsOnlyBy(ctx context.Context, removal Removal) ([]plan.Cell, error) {
	world, policies, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	c := &claim{pod: world.Members[removal.Party][0], direction: removal.Direction}
	if cells := p.cellsOfRoles(c, world.Members, policies, removal.Without); len(cells) > 0 {
		return cells, nil
	}
	for _, grant := range world.Grants(c.pod) {
		if grant.Standing == result.Granted && grant.Direction == c.direction {
			c.traffic = c.traffic.Union(grant.Traffic)
		}
	}
	c.traffic = c.traffic.Intersect(policies.Open(c.pod.Endpoint, c.direction)).Minus(removal.Without.Open(c.pod.Endpoint, c.direction))
	if cells := p.cellsOf(c, policies, append(world.Members.Of(p.Contract.Expand(contract.Everyone)...), p.hosts()...)...); len(cells) > 0 {
		return cells, nil
	}
	like, whyNot := p.candidate(c, world, policies)
	if whyNot != nil {
		return nil, errors.New("no packet can try it: " + whyNot.Reason)
	}
	witness, err := p.Observer.Witness(ctx, like)
	if err != nil {
		return nil, fmt.Errorf("no witness could be made: %w", err)
	}
	if cells := p.cellsOf(c, policies, witness); len(cells) > 0 {
		return cells, nil
	}
	return nil, errors.New(witnessUnfit)
}

// cellsOfRoles plans the connections that a pod would lose with what plays a role in this very cluster.
func (p Prover) cellsOfRoles(c *claim, members party.Members, policies, without netpol.Policies) (cells []plan.Cell) {
	for _, leg := range opening.Legs(c.pod, plan.ResolveAll(p.Contract, p.Contract.Allow)...) {
		if leg.Direction != c.direction || leg.Far.Role == nil {
			continue
		}
		along := &claim{pod: c.pod, direction: c.direction, traffic: leg.With(netpol.Anyone())}
		peers := slices.DeleteFunc(members.Of(leg.Far.Parties...), func(peer *party.Member) bool { return !leg.Far.Names(peer) })
		cells = append(cells, p.cellsOf(along, policies, peers...)...)
	}
	return slices.DeleteFunc(cells, func(cell plan.Cell) bool { return decide(without, cell).Allowed })
}

// cellsOf plans a claim's connections with some peers. Only a drop at the claim's pod counts.
func (p Prover) cellsOf(c *claim, policies netpol.Policies, peers ...*party.Member) (cells []plan.Cell) {
	for _, cell := range p.connections(c, peers...) {
		cell.Guarded = strings.ToLower(string(c.direction))
		if decide(policies, cell).Allowed {
			cells = append(cells, cell)
		}
	}
	return cells[:min(len(cells), mostTries)]
}
