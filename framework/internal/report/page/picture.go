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
	// Bridge is set if wireproof's own policy opens some of it.
	Bridge string
	// Unlisted is set if no spec listed its openings as it was installed, so that only failures are drawn.
	Unlisted bool
	// Drawings has one for a wide screen and one for a phone: text in SVG does not wrap.
	Drawings []drawing

	// openings are the party's as it was installed.
	openings []result.Opening
	advised  advices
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
	// Cause is the anchor of the entry or spec that explains a failure.
	Cause string
	// Blocked is set for traffic that must pass and does not.
	Blocked bool
}

// pictures draws each party as it was installed, with the failures of all specs.
func pictures(o overview.Overview, suite overview.Suite) []picture {
	var all []picture
	for _, party := range restrictedParties(suite.Specs) {
		p := picture{Suite: suite.Name, Party: party, Tone: overview.Good, advised: advicesOf(asInstalled(suite.Specs))}
		for _, spec := range asInstalled(suite.Specs) {
			for _, opening := range spec.Evidence.Openings {
				if opening.Party == party {
					p.openings = append(p.openings, opening)
				}
			}
		}
		for _, spec := range suite.Specs {
			p.addFailuresOf(spec, o.Causes)
		}
		p.addAccepted()
		if len(p.bridgedPorts()) > 0 {
			p.Bridge = o.Run.Bridge
		}
		if len(p.Flows) > 0 {
			p.finish(o.Anchors)
			all = append(all, p)
		}
	}
	return all
}

// restrictedParties are known by their openings, or by a call that their policies dropped.
func restrictedParties(specs overview.Specs) (parties []string) {
	for _, spec := range specs {
		for _, opening := range spec.Evidence.Openings {
			parties = append(parties, opening.Party)
		}
		for _, failure := range spec.Evidence.Failures {
			for _, call := range failure.Dropped {
				parties = append(parties, droppedAt(call).Party)
			}
		}
	}
	return prose.Distinct(parties)
}

func droppedAt(call result.Cell) result.End {
	if call.Drop != nil && call.Drop.Direction == overview.Ingress {
		return call.To
	}
	return call.From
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
func (p *picture) addAccepted() {
	var order []string
	byRule := map[string][]result.Opening{}
	for i, opening := range p.openings {
		key := fmt.Sprint(opening.Direction, opening.Rule, overview.OfAnyReplica(opening).Whole)
		if opening.Whole == (result.Traffic{}) {
			key = fmt.Sprint(i)
		}
		order, byRule[key] = append(order, key), append(byRule[key], opening)
	}
	for _, key := range prose.Distinct(order) {
		parts := byRule[key]
		accepted := slices.DeleteFunc(slices.Clone(parts), isFailure)
		switch {
		case len(accepted) == len(parts):
			p.addRule(cmp.Or(overview.OfAnyReplica(parts[0]).Whole, trafficOf(parts[0])), parts)
		case slices.ContainsFunc(parts, func(part result.Opening) bool {
			brief := overview.Briefly(part)
			return isFailure(part) && trafficOf(brief) == brief.Whole
		}):
			// The failure shows the whole rule.
		default:
			for _, part := range accepted {
				p.addRule(trafficOf(overview.OfAnyReplica(part)), []result.Opening{part})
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
	rule := parts[0].Rule
	isBridged := func(port string) bool { return slices.Contains(p.bridgedPorts(), port) }
	switch against, isAdvised := p.advised.on(rule, ""); {
	case isAdvised && len(reasons) > 0:
		kind.Tone, kind.Tag, kind.Cause = against.tone(), against.Spec.Standing.Name, against.Spec.Anchor
		kind.Note = "the contract does not judge it, but this does not hold:\n" + against.Spec.Name
	case isBridge(rule):
		kind.Tag, kind.Note = "our bridge", "wireproof added this, to let the API server in"
	case kind.Tone == overview.Good && kind.Direction == overview.Ingress && slices.ContainsFunc(portsIn(traffic.Ports), isBridged):
		kind.Tone, kind.Tag = overview.Mild, "bridged"
		kind.Note = "allowed, but no proof that the real API server gets in: here it comes by our bridge"
	}
	p.add(kind, traffic.Peers, rule)
}

func isBridge(rule *result.Rule) bool { return rule != nil && rule.Policy.Name == result.BridgePolicy }

func portsIn(list string) []string { return strings.Split(list, ", ") }

func (p *picture) bridgedPorts() (ports []string) {
	for _, opening := range p.openings {
		if isBridge(opening.Rule) {
			ports = append(ports, portsIn(opening.Ports)...)
		}
	}
	return ports
}

func (p *picture) finish(anchors overview.Anchors) {
	slices.SortStableFunc(p.Flows, func(a, b *flow) int { return a.Tone.Compare(b.Tone) })
	p.Anchor = anchors.New(p.Suite, p.Party)
	var in, out []*flow
	for _, f := range p.Flows {
		f.Anchor = anchors.New(p.Suite, p.Party, f.Direction, overview.Fingerprint(f.Ports, f.Tag, f.Note))
		f.Peers, f.Rules = prose.Distinct(f.Peers), prose.Distinct(f.Rules)
		p.Tone = worse(p.Tone, f.Tone)
		if f.Direction == overview.Egress {
			out = append(out, f)
		} else {
			in = append(in, f)
		}
	}
	// A pod's own node can always come in. So a party has some opening if both directions were listed.
	noneOut := "nothing"
	p.Unlisted = len(p.openings) == 0
	if p.Unlisted {
		noneOut = notListed
	}
	p.Flows, p.Drawings = slices.Concat(in, out), []drawing{drawWide(p.Party, in, out, noneOut), drawNarrow(p.Party, in, out, noneOut)}
}
