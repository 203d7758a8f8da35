package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const (
	// portsPerMark is how many ports a square names before it only counts them.
	portsPerMark = 3
	// rowsPerSquare keeps the page small when thousands of cells each have a reason of their own.
	rowsPerSquare = 40

	// unbroken keeps a mark on the row of its first port.
	unbroken = "\u00a0"
)

// square holds every cell between two parties: all their pods, ports and specs.
type square struct {
	Anchor   string
	From, To string
	Tone     overview.Tone
	Marks    []string
	// Open is set if anything passes unjudged.
	Open     bool
	Computed bool
	Evidence []*evidenceRow
	// CellsLeftOut counts those of the rows that do not fit.
	CellsLeftOut int

	rows map[observation]*evidenceRow
}

// evidenceRow is the cells of one spec that differ only in port and time. It keeps the page small.
type evidenceRow struct {
	observation
	Ports            []string
	fastest, slowest float64
}

type observation struct {
	Spec *overview.Spec
	Tone overview.Tone
	// Cell has no port, time, drop or rule.
	Cell result.Cell
	Drop result.Drop
	Rule string
	// Advisory is the spec that objects to this traffic, whether or not it tried this cell.
	Advisory *overview.Spec
}

func (s *square) add(seen observation, cell result.Cell) {
	row := s.rows[seen]
	if row == nil {
		row = &evidenceRow{observation: seen, fastest: cell.Millis}
		s.rows[seen], s.Evidence = row, append(s.Evidence, row)
	}
	row.Ports = append(row.Ports, cell.Port)
	row.fastest, row.slowest = min(row.fastest, cell.Millis), max(row.slowest, cell.Millis)
}

// toneOf is what a cell means for the verdict: one is red only if it keeps the run from passing.
func toneOf(spec *overview.Spec, cell result.Cell) overview.Tone {
	switch {
	case cell.Surprising() || cell.Verdict == result.Inconclusive:
		return cmp.Or(spec.StandingOfCell(cell).Tone, overview.Mild)
	case cell.Verdict == result.Allowed:
		return overview.Good
	default:
		return overview.Quiet
	}
}

func observe(spec *overview.Spec, cell result.Cell, advised advices) observation {
	seen := observation{Spec: spec, Tone: toneOf(spec, cell)}
	if against, found := advised.on(cell.Rule, cell.Port); found && cell.Passes && cell.Limit == "" {
		seen.Tone, seen.Advisory = against.tone(), against.Spec
	} else if found && spec == against.Spec && cell.Surprising() {
		seen.Advisory = spec
	}
	if cell.Drop != nil {
		seen.Drop = *cell.Drop
	}
	if cell.Rule != nil && (cell.Reason == "" || !cell.Surprising()) {
		seen.Rule = cell.Rule.String()
	}
	cell.Port, cell.Millis, cell.Drop, cell.Rule = "", 0, nil, nil
	seen.Cell = cell
	return seen
}

// summarise puts the worst evidence first, then what the contract lets pass, and words what the square shows.
func (s *square) summarise() {
	rank := func(row *evidenceRow) overview.Tone {
		if row.Cell.Passes && row.Cell.Limit == "" && row.Tone == overview.Quiet {
			return overview.Good
		}
		return row.Tone
	}
	slices.SortStableFunc(s.Evidence, func(a, b *evidenceRow) int { return rank(a).Compare(rank(b)) })
	s.Tone = overview.Quiet
	for _, row := range s.Evidence {
		if row.Tone.Compare(s.Tone) < 0 {
			s.Tone = row.Tone
		}
		row.Ports = prose.SortedPorts(row.Ports)
		s.Open = s.Open || row.Cell.Passes && !row.isToItself()
		s.Computed = s.Computed || row.Cell.Proof == result.Computed
	}
	s.mark()
	shown := min(len(s.Evidence), rowsPerSquare)
	for _, row := range s.Evidence[shown:] {
		s.CellsLeftOut += len(row.Ports)
	}
	s.Evidence = s.Evidence[:shown]
}

func (s *square) mark() {
	mark := func(before string, ports []string, after string) {
		if len(ports) > 0 {
			s.Marks = append(s.Marks, before+briefPorts(ports)+after)
		}
	}
	judged := func(tone overview.Tone, verdict result.Verdict) []string {
		return s.ports(func(row *evidenceRow) bool {
			return row.Tone == tone && row.Cell.Verdict == verdict && row.Advisory == nil
		})
	}
	for _, tone := range []overview.Tone{overview.Bad, overview.Unsure, overview.Mild} {
		for _, verdict := range []result.Verdict{result.Allowed, result.Denied, result.NotListening, result.Inconclusive} {
			word := " " + string(verdict)
			if tone == overview.Unsure && verdict == result.Inconclusive {
				word = ""
			}
			mark(tone.Mark()+unbroken, judged(tone, verdict), word)
		}
		mark(tone.Mark()+unbroken, s.ports(func(row *evidenceRow) bool { return row.Tone == tone && row.Advisory != nil }), "")
	}

	denied := judged(overview.Quiet, result.Denied)
	passing := func(before string, ports []string) {
		isDenied := func(port string) bool { return slices.Contains(denied, port) }
		mark(before, slices.DeleteFunc(slices.Clone(ports), isDenied), "")
		mark(before+"~", slices.DeleteFunc(ports, func(port string) bool { return !isDenied(port) }), "")
	}
	unjudged := overview.Quiet.Mark() + unbroken
	passing("", judged(overview.Good, result.Allowed))
	passing(unjudged, s.ports(func(row *evidenceRow) bool { return row.Cell.Passes && row.Advisory == nil && !row.isBeyondPolicy() }))

	// These hold on every port, but only for one pair of the square's pods and nodes.
	if slices.ContainsFunc(s.Evidence, func(row *evidenceRow) bool { return row.isBeyondPolicy() && !row.isToItself() }) {
		s.Marks = append(s.Marks, unjudged+"own node")
	}
	switch {
	case len(s.Marks) > 0:
	case len(denied) > 0:
		s.Marks = []string{"–"}
	default:
		s.Marks = []string{"·"}
	}
}

func (r *evidenceRow) isBeyondPolicy() bool { return r.Cell.Limit == result.BeyondPolicy }

func (r *evidenceRow) isToItself() bool { return r.Cell.From.Name == r.Cell.To.Name }

func (s *square) ports(wanted func(*evidenceRow) bool) []string {
	var ports []string
	for _, row := range s.Evidence {
		if wanted(row) {
			ports = append(ports, row.Ports...)
		}
	}
	return prose.SortedPorts(ports)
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
	return strings.Join(slices.Compact([]string{prose.Duration(r.fastest / 1000), prose.Duration(r.slowest / 1000)}), " to ")
}
