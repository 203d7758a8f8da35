package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// portsPerMark is how many ports a square names before it only counts them.
const portsPerMark = 3

// grid shows who reached what: one row per dialling party and one column per target.
type grid struct {
	Title   string
	Columns []string
	Rows    []gridRow
	Cells   int
	// Surprises and Inconclusive count cells.
	Surprises, Inconclusive int
	Computed                bool
}

type gridRow struct {
	Party string
	// Squares has nil where the two parties have no cell.
	Squares []*square
}

// square holds every cell between two parties: all their pods, ports and specs.
type square struct {
	ID       string
	From, To string
	Tone     tone
	Marks    []string
	Computed bool
	Evidence []*evidenceRow
}

// evidenceRow is the cells of one spec that differ only in port and time. It keeps the page small.
type evidenceRow struct {
	observation
	Ports            []string
	fastest, slowest float64
}

type observation struct {
	SpecID, SpecName string
	Tone             tone
	// Cell has no port, time or drop.
	Cell result.Cell
	Drop result.Drop
}

// newGrid lays out the specs' cells. Its squares have IDs that start with id.
func newGrid(id, title string, specs judgedSpecs) grid {
	g := grid{Title: title}
	squares := map[[2]string]*square{}
	rows := map[observation]*evidenceRow{}
	sources, targets := map[string]int{}, map[string]int{}
	for _, spec := range specs {
		for _, cell := range spec.Evidence.Cells {
			g.count(cell)
			from, to := cmp.Or(cell.From.Party, cell.From.Name), cmp.Or(cell.To.Party, cell.To.Name)
			pair := [2]string{from, to}
			if squares[pair] == nil {
				squares[pair] = &square{ID: fmt.Sprintf("%s-%d", id, len(squares)), From: from, To: to}
				sources[from]++
				targets[to]++
			}
			seen := observe(spec, cell)
			if rows[seen] == nil {
				rows[seen] = &evidenceRow{observation: seen, fastest: cell.Millis}
				squares[pair].Evidence = append(squares[pair].Evidence, rows[seen])
			}
			row := rows[seen]
			row.Ports = append(row.Ports, cell.Port)
			row.fastest, row.slowest = min(row.fastest, cell.Millis), max(row.slowest, cell.Millis)
		}
	}
	for _, each := range squares {
		if each.summarise(); each.Tone != good && each.Tone != quiet {
			sources[each.From] += len(squares)
			targets[each.To] += len(squares)
		}
	}
	// A wide grid scrolls. So what needs a look comes first, and then the parties under test, which have the most squares.
	g.Columns = commonestFirst(targets)
	for _, from := range commonestFirst(sources) {
		row := gridRow{Party: from}
		for _, to := range g.Columns {
			row.Squares = append(row.Squares, squares[[2]string{from, to}])
		}
		g.Rows = append(g.Rows, row)
	}
	return g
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

func observe(spec judgedSpec, cell result.Cell) observation {
	seen := observation{SpecID: spec.ID, SpecName: spec.Name, Tone: quiet}
	switch {
	case cell.Surprising() && (spec.Standing == missed || spec.Standing == inconclusive):
		seen.Tone = bad
	case cell.Surprising():
		seen.Tone = mild
	case cell.Verdict == result.Inconclusive:
		seen.Tone = unsure
	case cell.Verdict == result.Allowed:
		seen.Tone = good
	}
	if cell.Drop != nil {
		seen.Drop = *cell.Drop
	}
	cell.Port, cell.Millis, cell.Drop = "", 0, nil
	seen.Cell = cell
	return seen
}

// summarise puts the gravest evidence first, and words what the square shows.
func (s *square) summarise() {
	gravity := []tone{bad, unsure, mild, good, quiet}
	slices.SortStableFunc(s.Evidence, func(a, b *evidenceRow) int {
		return slices.Index(gravity, a.Tone) - slices.Index(gravity, b.Tone)
	})
	s.Tone = s.Evidence[0].Tone
	for _, row := range s.Evidence {
		row.Ports = sortedPorts(row.Ports)
		s.Computed = s.Computed || row.Cell.Proof == result.Computed
	}
	mark := func(before string, ports []string, after string) {
		if len(ports) > 0 {
			s.Marks = append(s.Marks, before+briefPorts(ports)+after)
		}
	}
	for _, t := range []tone{bad, mild} {
		for _, verdict := range []result.Verdict{result.Allowed, result.Denied, result.NotListening} {
			mark(t.Mark()+" ", s.ports(t, verdict), " "+string(verdict))
		}
	}
	mark(unsure.Mark()+" ", s.ports(unsure, result.Inconclusive), "")

	denied := s.ports(quiet, result.Denied)
	var always, sometimes []string
	for _, port := range s.ports(good, result.Allowed) {
		if slices.Contains(denied, port) {
			sometimes = append(sometimes, port)
		} else {
			always = append(always, port)
		}
	}
	mark("", always, "")
	mark("~", sometimes, "")
	switch {
	case len(s.Marks) > 0:
	case len(denied) > 0:
		s.Marks = []string{"–"}
	default:
		s.Marks = []string{quiet.Mark()}
	}
}

func (s *square) ports(t tone, verdict result.Verdict) []string {
	var ports []string
	for _, row := range s.Evidence {
		if row.Tone == t && row.Cell.Verdict == verdict {
			ports = append(ports, row.Ports...)
		}
	}
	return sortedPorts(ports)
}

// sortedPorts orders ports such as "53/UDP" by number, each once.
func sortedPorts(ports []string) []string {
	slices.SortFunc(ports, func(a, b string) int {
		return cmp.Or(strings.Index(a, "/")-strings.Index(b, "/"), cmp.Compare(a, b))
	})
	return slices.Compact(ports)
}

func briefPorts(ports []string) string {
	shown := min(len(ports), portsPerMark)
	text := strings.ReplaceAll(strings.Join(ports[:shown], " "), "/TCP", "")
	if shown < len(ports) {
		text += fmt.Sprintf(" +%d", len(ports)-shown)
	}
	return text
}

// Time is how long the row's probes took. It is empty when none was sent.
func (r *evidenceRow) Time() string {
	if r.slowest == 0 {
		return ""
	}
	return strings.Join(slices.Compact([]string{duration(r.fastest / 1000), duration(r.slowest / 1000)}), " to ")
}
