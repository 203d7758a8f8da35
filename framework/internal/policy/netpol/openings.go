package netpol

import (
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Opening is what one peer of one rule lets through, less what denials and higher tiers take.
type Opening struct {
	Direction networkingv1.PolicyType
	// Rule is nil for what passes because nothing isolates the pod.
	Rule    *result.Rule
	Traffic Traffic
	// Unlisted are the pods that it selects, and that may be on the host network unseen. It would then let IfOnHost through too.
	Unlisted Peers
	IfOnHost Traffic
}

// Openings lists all that the policies of one pod let it send and receive. None is empty, and they may overlap.
// They are the whole truth only if nothing is unread.
func (p Policies) Openings(pod Endpoint) ([]Opening, []Unread) {
	var openings []Opening
	var unread []Unread
	for _, direction := range Directions {
		g := p.guard(pod, direction)
		found, more := g.openings()
		openings, unread = append(openings, found...), append(append(unread, g.unread...), more...)
	}
	return openings, prose.Distinct(unread)
}

// Open is all that a pod's policies let through in one direction.
func (p Policies) Open(pod Endpoint, direction networkingv1.PolicyType) Traffic {
	openings, _ := p.guard(pod, direction).openings()
	return Through(openings, direction)
}

// Through is all that some openings let through in one direction.
func Through(openings []Opening, direction networkingv1.PolicyType) (all Traffic) {
	for _, opening := range openings {
		if opening.Direction == direction {
			all.set.regions = append(all.set.regions, opening.Traffic.set.regions...)
		}
	}
	return all
}

func (g guard) openings() (openings []Opening, unread []Unread) {
	var w solver
	// decided is what earlier entries have settled, and passed what they have sent on to the next tier.
	var decided, passed set
	matched := make([]set, len(g.entries))
	for i, e := range g.entries {
		if i > 0 && e.policy.tier != g.entries[i-1].policy.tier {
			passed = set{}
		}
		ports := e.resolved(g.subject).ports
		if g.direction == ingress {
			ports = ports.On(g.subject)
		}
		matched[i] = Between(e.peersOf(g.subject), ports).set
		for j := i - 1; j >= 0 && e.policy.tier != namespaceTier && g.entries[j].policy.priority == e.policy.priority; j-- {
			w.steps++
			if e.ties(g.entries[j]) && !w.intersect(matched[i], matched[j]).empty() {
				unread = append(unread, e.tie(g.entries[j]))
			}
		}
		reached := w.minus(matched[i], passed)
		// A pod accepts its own node whatever its policies say.
		if e.action == allow && (g.direction == egress || e.ownNode == nil || !*e.ownNode) {
			if left := w.minus(reached, decided); len(left.regions) > 0 && !left.gaveUp {
				openings = append(openings, Opening{Direction: g.direction, Rule: new(e.rule), Traffic: Traffic{left}})
				if last := &openings[len(openings)-1]; !e.unlisted.Empty() {
					last.Unlisted, last.IfOnHost = e.unlisted, Between(AllNodes(), ports)
				}
			}
		}
		switch {
		case w.exhausted():
			return openings, append(unread, Unread{e.policy.object, errTooComplex.Error()})
		case e.action == pass:
			passed.regions = append(passed.regions, matched[i].regions...)
		case e.action == deny || e.policy.tier != namespaceTier:
			decided.regions = append(decided.regions, reached.regions...)
		}
	}
	if len(g.isolating) > 0 {
		return openings, unread
	}
	if left := w.minus(Between(Anyone(), AllPorts()).set, decided); w.exhausted() {
		unread = append(unread, Unread{g.entries[len(g.entries)-1].policy.object, errTooComplex.Error()})
	} else if !left.empty() {
		openings = append(openings, Opening{Direction: g.direction, Traffic: Traffic{left}})
	}
	return openings, unread
}
