package page

import (
	"cmp"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// grid shows who reached what: one row per dialling party and one column per target.
type grid struct {
	// Suite is set for the grid of a whole suite.
	Suite string
	// Changed is set if it is of the specs that change the subject.
	Changed bool
	Tone    overview.Tone
	Columns []string
	Rows    []gridRow
	Cells   int
	// Surprises and Inconclusive count cells.
	Surprises, Inconclusive int
	// Untried counts what is wrong and has no cell: openings with no witness, and dropped calls.
	Untried  int
	Computed bool
	// Unjudged says why traffic that passes is left so.
	Unjudged []unjudgedTraffic
}

type gridRow struct {
	Party string
	// Squares has nil where the two parties have no cell.
	Squares []*square
}

type unjudgedTraffic struct {
	Reason, Ports, From, To string
	Tone                    overview.Tone
}

func partyOf(end result.End) string { return cmp.Or(end.Party, end.Name) }

// cellsOf includes the witnesses: one may be the only cell that shows a failure.
func cellsOf(spec *overview.Spec) []result.Cell {
	cells := slices.Clip(spec.Evidence.Cells)
	for _, opening := range spec.Evidence.Openings {
		if opening.Witness == nil {
			continue
		}
		witness := *opening.Witness
		witness.Known = cmp.Or(witness.Known, opening.Known)
		if opening.Standing == result.Undecided {
			// Its denial clears nothing.
			witness.Verdict, witness.Reason = result.Inconclusive, opening.Reason
		}
		cells = append(cells, witness)
	}
	return cells
}

func newGrid(specs overview.Specs, anchor func(from, to string) string) grid {
	g, advised := grid{Tone: overview.Good}, advicesOf(specs)
	squares := map[[2]string]*square{}
	sources, targets := map[string]int{}, map[string]int{}
	var passing []result.Cell
	for _, spec := range specs {
		for _, opening := range spec.Evidence.Openings {
			if isFailure(opening) && opening.Witness == nil {
				g.Untried++
			}
		}
		for _, failure := range spec.Evidence.Failures {
			g.Untried += len(failure.Dropped)
		}
		for _, cell := range cellsOf(spec) {
			g.count(cell)
			from, to := partyOf(cell.From), partyOf(cell.To)
			pair := [2]string{from, to}
			if squares[pair] == nil {
				squares[pair] = &square{Anchor: anchor(from, to), From: from, To: to, rows: map[observation]*evidenceRow{}}
				sources[from]++
				targets[to]++
			}
			squares[pair].add(observe(spec, cell, advised), cell)
			if cell.Expected == result.Unjudged && cell.Passes {
				passing = append(passing, cell)
			}
		}
	}
	for _, each := range squares {
		each.summarise()
		g.Tone = worse(g.Tone, each.Tone)
		if each.Tone.Red() {
			sources[each.From] += len(squares)
			targets[each.To] += len(squares)
		}
	}
	// A wide grid scrolls. So what keeps the run from passing comes first, and then the parties under test, which have the most squares.
	g.Columns, g.Unjudged = overview.CommonestFirst(targets), byReason(passing, advised)
	for _, from := range overview.CommonestFirst(sources) {
		row := gridRow{Party: from}
		for _, to := range g.Columns {
			row.Squares = append(row.Squares, squares[[2]string{from, to}])
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func worse(a, b overview.Tone) overview.Tone {
	return slices.MinFunc([]overview.Tone{a, b}, overview.Tone.Compare)
}

func (g *grid) count(cell result.Cell) {
	g.Cells++
	if cell.Surprising() {
		g.Surprises++
	}
	if cell.Verdict == result.Inconclusive {
		g.Inconclusive++
	}
	g.Computed = g.Computed || cell.Proof == result.Computed
}

// byReason puts the contract's own reasons first.
func byReason(cells []result.Cell, advised advices) []unjudgedTraffic {
	slices.SortStableFunc(cells, func(a, b result.Cell) int {
		return cmp.Or(cmp.Compare(a.Limit, b.Limit), cmp.Compare(a.Reason, b.Reason))
	})
	var all []unjudgedTraffic
	var ports, from, to []string
	for i, cell := range cells {
		ports, from, to = append(ports, cell.Port), append(from, partyOf(cell.From)), append(to, partyOf(cell.To))
		if i+1 < len(cells) && cells[i+1].Reason == cell.Reason {
			continue
		}
		traffic := unjudgedTraffic{
			Reason: cmp.Or(cell.Reason, string(cell.Limit)), Ports: briefPorts(prose.SortedPorts(ports)),
			From: prose.Few(from, 4), To: prose.Few(to, 4), Tone: overview.Quiet,
		}
		if against, found := advised.on(cell.Rule, cell.Port); found {
			traffic.Tone = against.tone()
		}
		if cell.Limit == result.BeyondPolicy {
			traffic.Ports = "any port"
		}
		all, ports, from, to = append(all, traffic), nil, nil, nil
	}
	return all
}
