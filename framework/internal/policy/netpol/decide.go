package netpol

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Decision is the fate of one connection, with the reason.
type Decision struct {
	Allowed bool
	// Egress is what the source's policies say, and Ingress the destination's.
	Egress, Ingress End
	// Unread are the policies that could change the answer.
	Unread []Unread
	// Notes are the things that had to be assumed.
	Notes []string
	// Doubt is the one of them, if any, by which a connection that counts as allowed may well not be.
	Doubt  string
	reason string
}

// End is what the policies of one end say of a connection.
type End struct {
	Allowed bool
	// Rule is nil where none matches: then the end is allowed unless it is isolated.
	Rule *result.Rule
}

// String is one line whose first word is "allowed" or "denied".
func (d Decision) String() string {
	if d.Allowed {
		return "allowed " + d.reason
	}
	return "denied " + d.reason
}

// Decide tells whether the policies let from open a connection to a port of to.
func (p Policies) Decide(from, to Endpoint, port int32, protocol corev1.Protocol) Decision {
	if from.class() == podClass && from.Name != "" && from.Namespace == to.Namespace && from.Name == to.Name {
		return Decision{Allowed: true, Egress: End{Allowed: true}, Ingress: End{Allowed: true}, reason: "because no policy can cut a pod off from itself"}
	}
	var d Decision
	var allowances, denials []string
	judge := func(direction networkingv1.PolicyType, subject, peer Endpoint) End {
		end, reason := p.guard(subject, direction).facing(peer).on(port, protocol).decide(to, &d)
		if !end.Allowed {
			denials = append(denials, reason)
		} else if reason != "" {
			allowances = append(allowances, reason)
		}
		return end
	}
	d.Egress = judge(egress, from, to)
	d.Ingress = judge(ingress, to, from)
	d.Allowed, d.Unread, d.Notes = len(denials) == 0, prose.Distinct(d.Unread), prose.Distinct(d.Notes)
	switch {
	case len(denials) > 0:
		d.reason = strings.Join(denials, "; and ")
	case len(allowances) > 0:
		d.reason = strings.Join(allowances, ", and ")
	default:
		d.reason = fmt.Sprintf("because no policy isolates %s for egress or %s for ingress", from, to)
	}
	return d
}

// side is a connection as the policies of one end see it.
type side struct {
	guard
	peer     Endpoint
	port     int32
	protocol corev1.Protocol
}

func (s side) on(port int32, protocol corev1.Protocol) side {
	s.port, s.protocol = port, protocol
	return s
}

// decide adds to the decision's Unread and Notes.
func (s side) decide(destination Endpoint, d *Decision) (end End, reason string) {
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return !e.ports.On(destination).Has(s.port, s.protocol) })
	d.Unread = append(d.Unread, s.unread...)
	var matching []*entry
	for _, e := range s.entries {
		if e.peersOf(s.subject).Contains(s.peer) || s.matchesByAddress(e) || e.selectsOnHost(s.peer) || e.hostedAPIServer && s.peer.APIServer {
			matching = append(matching, e)
		}
	}
	var deciding *entry
	for len(matching) > 0 && deciding == nil {
		first := matching[0]
		if i := slices.IndexFunc(matching, first.ties); i >= 0 {
			d.Unread = append(d.Unread, matching[i].tie(first))
		}
		if first.action != pass {
			deciding = s.surest(matching)
		}
		matching = slices.DeleteFunc(matching, func(e *entry) bool { return e.policy.tier == first.policy.tier })
	}
	d.Notes = append(d.Notes, s.notes(deciding)...)
	if deciding != nil && len(s.isolating) > 0 && s.doubt(deciding) != "" {
		d.Doubt = s.doubt(deciding)
		d.Notes = append(d.Notes, d.Doubt)
	}
	switch {
	case deciding != nil && deciding.action == allow:
		return End{true, new(deciding.rule)}, s.by(deciding)
	case deciding != nil:
		return End{false, new(deciding.rule)}, fmt.Sprintf("on %s %s", lower(s.direction), s.by(deciding))
	case len(s.isolating) > 0:
		d.Unread = append(d.Unread, s.mayBeNamed()...)
		return End{}, s.isolation()
	default:
		return End{Allowed: true}, ""
	}
}

func (s side) matchesByAddress(e *entry) bool {
	return s.peer.class() == podClass && len(e.podsAt) > 0 && (s.peer.IP.IsValid() && e.podsAt.contains(s.peer.IP) || e.peers.Contains(s.peer))
}

func (s side) doubt(e *entry) string {
	if s.peer.class() != nodeClass {
		return ""
	}
	return e.nodeDoubt
}

// surest is the first of the matching entries, or a later one that says the same with less doubt, or on every plugin.
func (s side) surest(matching []*entry) *entry {
	surest := matching[0]
	for _, e := range matching {
		switch {
		case e.policy.tier != namespaceTier || surest.policy.tier != namespaceTier || e.action != surest.action || s.doubt(e) != "":
		case e.note == "" && !s.matchesByAddress(e):
			return e
		case s.doubt(surest) != "":
			surest = e
		}
	}
	return surest
}

func (s side) by(e *entry) string {
	text := fmt.Sprintf("by %s, %s", nameOf(e.rule.Policy), e.rule.Place)
	if s.matchesByAddress(e) && e.policy.tier == namespaceTier {
		text += " (an ipBlock, which some network plugins never match to a pod)"
	}
	return text
}

func nameOf(policy result.Object) string {
	if policy.Kind == networkPolicyKind {
		return policy.Name
	}
	return policy.Kind + " " + policy.Name
}

func (s side) isolation() string {
	const mostNames = 12
	var names []string
	for _, policy := range s.isolating[:min(len(s.isolating), mostNames)] {
		names = append(names, nameOf(policy))
	}
	if more := len(s.isolating) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %s more", prose.Number(more)))
	}
	text := fmt.Sprintf("on %s: %s is isolated by %s, and no rule admits %d/%s %s %s",
		lower(s.direction), s.subject, strings.Join(names, ", "), s.port, s.protocol, Preposition(s.direction), s.peer)
	if s.peer.HostNetwork {
		text += " (on the host network, so it counts as its node)"
	}
	return text
}

// notes say what is not known of the two ends, and could have made an entry match that would change the answer.
func (s side) notes(deciding *entry) []string {
	var notes []string
	outcome := allow
	if deciding != nil {
		outcome = deciding.action
		if deciding.note != "" {
			notes = append(notes, deciding.note)
		}
	} else if len(s.isolating) > 0 {
		outcome = deny
	}
	for _, e := range s.entries {
		if e == deciding {
			break
		}
		if unknown := s.unknownTo(e); unknown != "" && e.action != outcome {
			notes = append(notes, fmt.Sprintf("%s is not known, so %s, %s is taken not to match", unknown, nameOf(e.rule.Policy), e.rule.Place))
		}
	}
	return notes
}

func (s side) unknownTo(e *entry) string {
	class := s.peer.class()
	if class == podClass && e.podsAt.overlaps(wholeFamily(s.peer.Family())) && !s.peer.IP.IsValid() {
		return "the address of " + s.peer.String()
	}
	for _, r := range e.peers.set.regions {
		switch {
		case r.class != class:
		case !s.peer.IP.IsValid() && !wholeFamily(s.peer.Family()).within(r.addresses) && wholeFamily(s.peer.Family()).overlaps(r.addresses):
			return "the address of " + s.peer.String()
		case e.ownNode != nil && s.subject.NodeName == "":
			return "the node of " + s.subject.String()
		case (s.peer.HostNetwork || s.peer.Labels == nil) && slices.ContainsFunc(r.terms, func(t term) bool { return t.of == nodeLabel }):
			return "how the node of " + s.peer.String() + " is labelled"
		}
	}
	return ""
}
