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

// picture is one restricted party, with what may come in and go out.
type picture struct {
	Anchor, Suite, Party string
	Tone                 overview.Tone
	Flows                []*flow
	// Drawings has one for a wide screen and one for a phone: text in SVG does not wrap.
	Drawings []drawing
}

// flow is the traffic of one direction that has the same ports and the same standing, for the same reason.
type flow struct {
	flowKind
	Anchor       string
	Peers, Rules []string
}

type flowKind struct {
	Direction, Ports string
	Tone             overview.Tone
	Tag, Note        string
	// Cause is the anchor of the entry that explains a failure.
	Cause string
	// Blocked is set for traffic that must pass and does not.
	Blocked bool
}

// pictures draws the openings of the first spec that has any for a party, since later specs may change its policies.
// The failures are those of all specs.
func pictures(o overview.Overview, suite overview.Suite) []picture {
	var all []picture
	for _, spec := range suite.Specs {
		for _, opening := range spec.Evidence.Openings {
			if slices.ContainsFunc(all, func(p picture) bool { return p.Party == opening.Party }) {
				continue
			}
			p := picture{Anchor: o.Anchors.New(suite.Name, opening.Party), Suite: suite.Name, Party: opening.Party, Tone: overview.Good}
			for _, cause := range o.Causes {
				if slices.Contains(suite.Specs, cause.Specs[0]) {
					p.addFailures(cause)
				}
			}
			p.addAccepted(spec.Evidence.Openings)
			p.finish(o.Anchors)
			all = append(all, p)
		}
	}
	return all
}

func (p *picture) add(kind flowKind, peers string, rule *result.Rule) {
	i := slices.IndexFunc(p.Flows, func(f *flow) bool { return f.flowKind == kind })
	if i < 0 {
		i, p.Flows = len(p.Flows), append(p.Flows, &flow{flowKind: kind})
	}
	p.Flows[i].Peers = append(p.Flows[i].Peers, peers)
	if rule != nil {
		p.Flows[i].Rules = append(p.Flows[i].Rules, rule.String()+prose.Prefixed(" at ", overview.DescribeLocation(rule.Policy.Location)))
	}
}

// addAccepted draws a rule as it is written, not as the many parts into which the contract divides it.
func (p *picture) addAccepted(openings []result.Opening) {
	var order []string
	byRule := map[string][]result.Opening{}
	for i, opening := range openings {
		key := fmt.Sprint(opening.Direction, opening.Rule, opening.Whole)
		if opening.Whole == (result.Traffic{}) {
			key = fmt.Sprint(i)
		}
		if opening.Party == p.Party {
			order, byRule[key] = append(order, key), append(byRule[key], opening)
		}
	}
	for _, key := range prose.Distinct(order) {
		parts := byRule[key]
		accepted := slices.DeleteFunc(slices.Clone(parts), isFailure)
		switch {
		case len(accepted) == len(parts):
			p.addRule(cmp.Or(parts[0].Whole, trafficOf(parts[0])), parts)
		case slices.ContainsFunc(parts, func(part result.Opening) bool {
			return isFailure(part) && trafficOf(overview.Briefly(part)) == part.Whole
		}):
			// The failure shows the whole rule.
		default:
			for _, part := range accepted {
				p.addRule(trafficOf(part), []result.Opening{part})
			}
		}
	}
}

func isFailure(opening result.Opening) bool {
	return opening.Standing == result.Excess || opening.Standing == result.Undecided
}

func trafficOf(opening result.Opening) result.Traffic {
	return result.Traffic{Peers: opening.Peers, Ports: opening.PortsAndFamily()}
}

func (p *picture) addRule(traffic result.Traffic, parts []result.Opening) {
	kind := flowKind{Direction: parts[0].Direction, Ports: traffic.Ports, Tone: overview.Good, Tag: "allowed"}
	var reasons []string
	for _, part := range parts {
		if part.Standing == result.Tolerated {
			kind.Tone, kind.Tag, reasons = overview.Quiet, "unjudged", append(reasons, part.Reason)
		}
	}
	if len(reasons) > 0 && len(reasons) < len(parts) {
		kind.Tag = "partly unjudged"
	}
	kind.Note = strings.Join(prose.Distinct(reasons), "\n")
	p.add(kind, traffic.Peers, parts[0].Rule)
}

func (p *picture) addFailures(cause *overview.Entry) {
	failure := flowKind{Tone: cause.Standing.Tone, Tag: cause.Standing.Name, Cause: cause.Anchor}
	for _, opening := range cause.Openings {
		if opening.Party != p.Party {
			continue
		}
		kind, opening := failure, overview.Briefly(opening)
		kind.Direction, kind.Ports, kind.Note = opening.Direction, opening.PortsAndFamily(), overview.DescribeRule(opening)
		switch {
		case opening.Standing == result.Undecided:
			kind.Note = opening.Reason
		case opening.Proof == result.Computed:
			kind.Note += "\n" + overview.NotObserved
		default:
			kind.Note += "\nconfirmed by a packet"
		}
		p.add(kind, opening.Peers, opening.Rule)
	}
	if len(cause.Openings) == 0 {
		p.addCells(failure, overview.Ingress, cause.Cells)
		p.addCells(failure, overview.Egress, cause.Cells)
	}
}

// addCells marks what no opening shows, such as a path that must be open and is not.
func (p *picture) addCells(kind flowKind, direction string, cells []result.Cell) {
	var own []result.Cell
	var ports, peers []string
	for _, cell := range cells {
		self, peer := cell.To, cell.From
		if direction == overview.Egress {
			self, peer = peer, self
		}
		if self.Party == p.Party && (cell.Drop == nil || strings.EqualFold(cell.Drop.Direction, direction)) {
			own, ports, peers = append(own, cell), append(ports, cell.Port), append(peers, partyOf(peer))
		}
	}
	if len(own) == 0 {
		return
	}
	kind.Direction, kind.Ports = direction, prose.Few(prose.SortedPorts(ports), portsPerMark)
	kind.Blocked = own[0].Verdict == result.Denied || own[0].Verdict == result.NotListening
	kind.Note = "must be " + string(own[0].Expected) + ", but is " + string(own[0].Verdict)
	switch {
	case own[0].Verdict == result.Inconclusive:
		kind.Note = own[0].Reason
	case own[0].Proof == result.Computed:
		kind.Note += "\n" + overview.NotObserved
	}
	p.add(kind, prose.Few(peers, 6), own[0].Rule)
}

func (p *picture) finish(anchors overview.Anchors) {
	slices.SortStableFunc(p.Flows, func(a, b *flow) int { return a.Tone.Compare(b.Tone) })
	var in, out []*flow
	for _, f := range p.Flows {
		f.Anchor = anchors.New(p.Suite, p.Party, f.Direction, overview.Fingerprint(f.Ports, f.Tag, f.Note))
		f.Peers, f.Rules = prose.Distinct(f.Peers), prose.Distinct(f.Rules)
		if f.Tone.Compare(p.Tone) < 0 {
			p.Tone = f.Tone
		}
		if f.Direction == overview.Egress {
			out = append(out, f)
		} else {
			in = append(in, f)
		}
	}
	p.Flows, p.Drawings = slices.Concat(in, out), []drawing{drawWide(p.Party, in, out), drawNarrow(p.Party, in, out)}
}
