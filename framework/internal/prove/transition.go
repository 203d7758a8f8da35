package prove

import (
	"context"
	"maps"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Round is one look at a subject that is changing: packets for the selected cells, and the arithmetic of its openings.
// It starts no witness, which could take longer than the state that it is to confirm.
func (p Prover) Round(ctx context.Context, selections ...plan.Selection) (Result, error) {
	computing := p
	computing.Observer = noWitness{live: p.Observer}
	openings, err := computing.Openings(ctx)
	if err != nil {
		return Result{}, err
	}
	cells, err := p.Probe(ctx, selections...)
	return openings.And(cells), err
}

type noWitness struct {
	Dump
	live Observer
}

func (n noWitness) Members(ctx context.Context, parties []string) (party.Members, error) {
	return n.live.Members(ctx, parties)
}

// WithOthers adds none: while a build is applied, a template may be ahead of its policy for a moment in which it has no pod.
func (noWitness) WithOthers(_ context.Context, members party.Members) (party.Members, error) {
	return members, nil
}

func (noWitness) WhyNoPackets() string { return "no witness is started while the subject changes" }

// route is a cell, or the openings of one direction of a party, whichever pods make up its ends.
type route struct{ from, to, service, port string }

// Transition finds what went wrong on the way from one build to another. The earlier build is not held to the contract:
// a route counts from the first round in which it is as the contract says.
type Transition struct {
	// Lapses holds the first cell, or the first openings, with which each route went against the contract.
	Lapses Result
	// Rounds counts the rounds, and Silent those in which no replica answered an allowed path, though none was seen denied.
	Rounds int
	Silent map[string]int

	right, lapsed map[route]bool
}

// Add takes the next round.
func (t *Transition) Add(round Result) {
	t.Rounds++
	if t.Rounds == 1 {
		t.right, t.lapsed, t.Silent = map[route]bool{}, map[route]bool{}, map[string]int{}
	}
	// A pod that is starting or ending gives no firm verdict.
	right, wrong, allowed := map[route]bool{}, map[route]bool{}, map[route]bool{}
	for _, cell := range round.Cells {
		of := route{cell.From.Party, cell.To.Party, cell.Service, cell.PortAndFamily()}
		allowed[of] = allowed[of] || cell.Expected == result.Open
		switch {
		case cell.Verdict != result.Allowed && cell.Verdict != result.Denied:
		case !cell.Surprising():
			right[of] = true
		case t.right[of] && !t.lapsed[of] && !wrong[of]:
			t.Lapses.Cells = append(t.Lapses.Cells, cell)
			fallthrough
		default:
			wrong[of] = true
		}
	}
	for _, opening := range round.Openings {
		// A party with no opening in a direction has no entry for it, and is right there too.
		right[route{from: opening.Party, port: "ingress"}], right[route{from: opening.Party, port: "egress"}] = true, true
		of := route{from: opening.Party, port: opening.Direction}
		if opening.Standing == result.Excess {
			wrong[of] = true
			if t.right[of] && !t.lapsed[of] {
				t.Lapses.Openings = append(t.Lapses.Openings, opening)
			}
		}
	}
	for of := range t.right {
		t.lapsed[of] = t.lapsed[of] || wrong[of]
		if allowed[of] && !right[of] && !wrong[of] {
			t.Silent[of.from+" -> "+of.to+" "+of.port+of.through()]++
		}
	}
	maps.DeleteFunc(right, func(of route, _ bool) bool { return wrong[of] })
	maps.Copy(t.right, right)
}

func (r route) through() string {
	if r.service == "" {
		return ""
	}
	return " through the Service " + r.service
}

// Watched reports whether any packet showed a route to be right, without which no lapse of one could be seen.
func (t *Transition) Watched() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.right)), func(of route) bool { return of.to != "" })
}
