package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// addFailuresOf draws the causes that a spec leads.
func (p *picture) addFailuresOf(spec *overview.Spec, causes []*overview.Entry) {
	for _, cause := range causes {
		if cause.Specs[0] != spec {
			continue
		}
		kind := flowKind{Tone: cause.Standing.Tone, Tag: cause.Standing.Name, Cause: cause.Anchor}
		for _, opening := range cause.Openings {
			if opening.Party == p.Party {
				p.addOpening(kind, opening, cause.Specs)
			}
		}
		if len(cause.Openings) == 0 {
			p.addCells(kind, cause.Cells, cause.Specs)
		}
		for _, failure := range cause.Failures {
			kind.Note = "this call was made, and the policies dropped it"
			for _, call := range failure.Dropped {
				p.addCells(kind, []result.Cell{call}, cause.Specs)
			}
		}
	}
	// A finding is worded without its cells.
	for _, cell := range spec.Evidence.Cells {
		if standing := spec.StandingOfCell(cell); len(spec.Evidence.Findings) > 0 && standing.Tone != "" && !p.showsAsAdvised(cell) {
			p.addCells(flowKind{Tone: standing.Tone, Tag: standing.Name, Cause: spec.Anchor}, []result.Cell{cell}, overview.Specs{spec})
		}
	}
}

func (p *picture) showsAsAdvised(cell result.Cell) bool {
	_, isAdvised := p.advised.on(cell.Rule, cell.Port)
	return isAdvised && slices.ContainsFunc(p.openings, func(opening result.Opening) bool {
		return opening.Standing == result.Tolerated && sameRule(opening.Rule, cell.Rule)
	})
}

// whileChanged is empty unless only specs that change the subject saw something.
func whileChanged(specs overview.Specs, saw func(result.Evidence) bool) string {
	seers := slices.DeleteFunc(slices.Clone(specs), func(spec *overview.Spec) bool { return !saw(spec.Evidence) })
	if len(seers) == 0 || len(asInstalled(seers)) > 0 {
		return ""
	}
	return "while " + seers[0].ID + " had changed the subject"
}

func (p *picture) addOpening(kind flowKind, opening result.Opening, specs overview.Specs) {
	brief := overview.Briefly(opening)
	kind.Direction, kind.Ports, kind.Note = brief.Direction, brief.PortsAndFamily(), overview.DescribeRule(brief)
	switch {
	case opening.Standing == result.Undecided:
		kind.Note = opening.Reason
	case opening.Proof == result.Computed:
		kind.Note += "\n" + overview.NotObserved
	default:
		kind.Note += "\nconfirmed by a packet"
	}
	kind.Note = prose.Join("\n", whileChanged(specs, func(evidence result.Evidence) bool {
		return slices.ContainsFunc(evidence.Openings, func(other result.Opening) bool {
			return other.Party == p.Party && other.Direction == brief.Direction && trafficOf(overview.Briefly(other)) == trafficOf(brief)
		})
	}), kind.Note)
	p.add(kind, brief.Peers, opening.Rule)
}

// way is a cell, whichever pods make up its ends.
type way struct {
	from, to, port string
	expected       result.Expectation
	verdict        result.Verdict
}

func wayOf(cell result.Cell) way {
	return way{cell.From.Party, cell.To.Party, cell.Port, cell.Expected, cell.Verdict}
}

// addCells marks what no opening shows, such as a path that must be open and is not.
func (p *picture) addCells(kind flowKind, cells []result.Cell, specs overview.Specs) {
	for _, direction := range []string{overview.Ingress, overview.Egress} {
		var own []result.Cell
		var ports, peers []string
		ways := map[way]bool{}
		for _, cell := range cells {
			self, peer := cell.To, cell.From
			if direction == overview.Egress {
				self, peer = peer, self
			}
			if self.Party == p.Party && (cell.Drop == nil || strings.EqualFold(cell.Drop.Direction, direction)) {
				own, ports, peers = append(own, cell), append(ports, cell.Port), append(peers, partyOf(peer))
				ways[wayOf(cell)] = true
			}
		}
		if len(own) == 0 {
			continue
		}
		first, drawn := own[0], kind
		drawn.Direction, drawn.Ports = direction, prose.Few(prose.SortedPorts(ports), portsPerMark)
		drawn.Blocked = first.Verdict == result.Denied || first.Verdict == result.NotListening
		drawn.Note = prose.Join("\n", whileChanged(specs, func(evidence result.Evidence) bool {
			return slices.ContainsFunc(evidence.Cells, func(cell result.Cell) bool { return ways[wayOf(cell)] })
		}), cmp.Or(kind.Note, describeCell(first)))
		p.add(drawn, prose.Few(peers, 6), first.Rule)
	}
}

func describeCell(cell result.Cell) string {
	if cell.Verdict == result.Inconclusive {
		return cell.Reason
	}
	text := "must be " + string(cell.Expected) + ", but is " + string(cell.Verdict)
	if cell.Proof == result.Computed {
		text += "\n" + overview.NotObserved
	}
	return text
}
