package netpol

import (
	"slices"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Reachable is the ports on which Decide allows from to connect to to, with the policies that could change that.
func (p Policies) Reachable(from, to Endpoint) (Ports, []Unread) {
	// Nothing changes between the places where a protocol's or a rule's ports start or end.
	ranges := slices.Clone(allPortNumbers)
	for _, e := range slices.Concat(p.guard(from, egress).facing(to).entries, p.guard(to, ingress).facing(from).entries) {
		ranges = append(ranges, e.ports.On(to).numbers...)
	}
	var edges []portNumber
	for _, s := range ranges {
		edges = append(edges, s.first, s.last.Next())
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	var open portNumbers
	var unread []Unread
	for i, first := range edges[:len(edges)-1] {
		if !allPortNumbers.contains(first) {
			continue
		}
		decision := p.Decide(from, to, first.number(), first.protocol())
		unread = prose.Distinct(append(unread, decision.Unread...))
		if decision.Allowed {
			open = append(open, span[portNumber]{first, edges[i+1].Prev()})
		}
	}
	return Ports{numbers: open.union()}, unread
}
