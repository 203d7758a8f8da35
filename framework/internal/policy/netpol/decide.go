package netpol

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// Decision is the fate of one connection, with the reason.
type Decision struct {
	Allowed bool
	reason  string
}

// String is one line whose first word is "allowed" or "denied".
func (d Decision) String() string {
	if d.Allowed {
		return "allowed " + d.reason
	}
	return "denied " + d.reason
}

// Decide tells whether the policies, which may be of any namespaces and in any
// order, let from open a connection to a port of to.
func Decide(policies []networkingv1.NetworkPolicy, from, to Endpoint, port int32, protocol corev1.Protocol) Decision {
	if from.onPodNetwork() && from.Name != "" && from.Namespace == to.Namespace && from.Name == to.Name {
		return Decision{Allowed: true, reason: "because no policy can cut a pod off from itself"}
	}
	c := connection{from, to, port, protocol}
	var allowances, denials []string
	for _, direction := range []networkingv1.PolicyType{networkingv1.PolicyTypeEgress, networkingv1.PolicyTypeIngress} {
		isolating := c.isolating(policies, direction)
		if len(isolating) == 0 {
			continue
		}
		if allowance, found := c.allowance(isolating, direction); found {
			allowances = append(allowances, allowance)
		} else {
			denials = append(denials, c.denial(isolating, direction))
		}
	}
	switch {
	case len(denials) > 0:
		return Decision{reason: strings.Join(denials, "; and ")}
	case len(allowances) > 0:
		return Decision{Allowed: true, reason: strings.Join(allowances, ", and ")}
	default:
		return Decision{Allowed: true, reason: fmt.Sprintf("because no policy isolates %s for egress or %s for ingress", from, to)}
	}
}

type connection struct {
	from, to Endpoint
	port     int32
	protocol corev1.Protocol
}

// ends returns the end whose policies count in a direction, then the other.
func (c connection) ends(direction networkingv1.PolicyType) (subject, peer Endpoint) {
	if direction == networkingv1.PolicyTypeIngress {
		return c.to, c.from
	}
	return c.from, c.to
}

func (c connection) isolating(policies []networkingv1.NetworkPolicy, direction networkingv1.PolicyType) []*networkingv1.NetworkPolicy {
	subject, _ := c.ends(direction)
	if !subject.onPodNetwork() {
		return nil
	}
	var isolating []*networkingv1.NetworkPolicy
	for i := range policies {
		p := &policies[i]
		if p.Namespace == subject.Namespace && Isolates(&p.Spec, direction) && Selects(&p.Spec.PodSelector, subject.Labels) {
			isolating = append(isolating, p)
		}
	}
	slices.SortFunc(isolating, func(a, b *networkingv1.NetworkPolicy) int { return strings.Compare(a.Name, b.Name) })
	return isolating
}

// allowance names the first rule that admits the connection. An ipBlock that
// matches inside the cluster comes last, because not every plugin honours it.
func (c connection) allowance(isolating []*networkingv1.NetworkPolicy, direction networkingv1.PolicyType) (text string, found bool) {
	_, other := c.ends(direction)
	for _, policy := range isolating {
		for _, rule := range Rules(&policy.Spec) {
			if rule.Direction != direction || !c.portAdmitted(rule) {
				continue
			}
			if len(rule.Peers) == 0 {
				return fmt.Sprintf("by %s, %s, any peer", policy.Name, rule), true
			}
			for i, peer := range rule.Peers {
				if !peerMatches(peer, policy.Namespace, other) {
					continue
				}
				by := fmt.Sprintf("by %s, %s, peer %d", policy.Name, rule, i)
				if peer.IPBlock == nil || other.External {
					return by, true
				}
				if text == "" {
					text = by + " (an ipBlock, which some network plugins never match to a pod)"
				}
			}
		}
	}
	return text, text != ""
}

func (c connection) portAdmitted(rule Rule) bool {
	var declared []corev1.ContainerPort
	if c.to.onPodNetwork() {
		declared = c.to.Ports
	}
	return len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool {
		return PortMatches(p, declared, c.port, c.protocol)
	})
}

func (c connection) denial(isolating []*networkingv1.NetworkPolicy, direction networkingv1.PolicyType) string {
	subject, other := c.ends(direction)
	names := make([]string, len(isolating))
	for i, policy := range isolating {
		names[i] = policy.Name
	}
	text := fmt.Sprintf("on %s: %s is isolated by %s, and no rule admits %d/%s %s %s",
		lower(direction), subject, strings.Join(names, ", "), c.port, c.protocol, preposition(direction), other)
	if other.HostNetwork {
		text += " (on the host network, so no selector matches it)"
	}
	return text
}
