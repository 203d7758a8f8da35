package prove

import (
	"context"
	"errors"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// observeEnforced observes cells. On a plugin that enforces late, it waits until the wire does as the policies say.
// The contract has no part in that: what the policies let through is never sent again, and what outlasts the wait stands.
func (p Prover) observeEnforced(ctx context.Context, planned []plan.Cell, read func() (netpol.Policies, error)) (Result, error) {
	seen := Result{Cells: p.Observer.Observe(ctx, planned)}
	if !p.Plugin.EnforcesLate || p.Observer.WhyNoPackets() != "" {
		return seen, nil
	}
	policies, err := read()
	if err != nil {
		return Result{}, err
	}
	isBehind := func(i int) bool { return contradicts(seen.Cells[i], planned[i], policies) }
	var leaked []int
	for i, cell := range seen.Cells {
		if cell.Verdict == result.Allowed && isBehind(i) {
			leaked = append(leaked, i)
		}
	}
	p.observeWhile(ctx, planned, seen.Cells, isBehind, "the policies are not in force")
	if leaked = slices.DeleteFunc(leaked, func(i int) bool { return seen.Cells[i].Verdict == result.Allowed }); len(leaked) > 0 {
		seen.Notes = append(seen.Notes, prose.Counted(len(leaked), "connection")+" got through before "+p.Plugin.Name+
			" enforced the policies, such as "+seen.Cells[leaked[0]].Route())
	}
	return seen, nil
}

// observeWhile observes each cell anew, into seen, for as long as it is pending. One that outlasts the wait keeps its last verdict.
func (p Prover) observeWhile(ctx context.Context, planned []plan.Cell, seen []result.Cell, isPending func(i int) bool, why string) {
	// The probes get the spec's context, so that none is cut short.
	_ = wait.For(ctx, wait.PolicyOnTheWire, func(context.Context) error {
		var pending []int
		var again []plan.Cell
		for i, cell := range planned {
			if isPending(i) {
				pending, again = append(pending, i), append(again, cell)
			}
		}
		if len(again) == 0 {
			return nil
		}
		for i, cell := range p.Observer.Observe(ctx, again) {
			seen[pending[i]] = cell
		}
		if slices.ContainsFunc(pending, isPending) {
			return errors.New(why)
		}
		return nil
	})
}

func contradicts(cell result.Cell, planned plan.Cell, policies netpol.Policies) bool {
	if cell.Verdict != result.Allowed && cell.Verdict != result.Denied {
		return false
	}
	decision := decide(policies, planned)
	return len(decision.Unread) == 0 && decision.Allowed != (cell.Verdict == result.Allowed)
}

// awaitIsolation waits until the callers of some cells through nodes are kept from the pods' own addresses.
func (p Prover) awaitIsolation(ctx context.Context, throughNodes []plan.Cell, policies netpol.Policies) error {
	if !p.Plugin.EnforcesLate {
		return nil
	}
	var direct []plan.Cell
	for _, cell := range throughNodes {
		for _, backend := range cell.To {
			direct = append(direct, plan.Cell{From: cell.From, To: []*party.Member{backend}, Port: cell.Port, Expected: result.Closed})
		}
	}
	_, err := p.observeEnforced(ctx, direct, func() (netpol.Policies, error) { return policies, nil })
	return err
}
