package netpol

import (
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Differences lists, one to a line, how got departs from want in meaning.
// Order, grouping, repetition and spelled-out defaults make no difference.
func Differences(want, got networkingv1.NetworkPolicySpec) []string {
	var lines []string
	wantPods, gotPods := Pods(nil, &want.PodSelector), Pods(nil, &got.PodSelector)
	if !wantPods.Minus(gotPods).Empty() || !gotPods.Minus(wantPods).Empty() {
		lines = append(lines, fmt.Sprintf("selects %s, want %s", describe("pods", &got.PodSelector), describe("pods", &want.PodSelector)))
	}
	for _, direction := range directions {
		switch wanted, has := Isolates(&want, direction), Isolates(&got, direction); {
		case wanted && !has:
			lines = append(lines, fmt.Sprintf("lacks the policy type %s", direction))
		case has && !wanted:
			lines = append(lines, fmt.Sprintf("has the extra policy type %s", direction))
		}
		wantGrants, gotGrants := grants(Rules(&want), direction), grants(Rules(&got), direction)
		lines = append(lines, uncovered("does not allow", direction, wantGrants, gotGrants)...)
		lines = append(lines, uncovered("also allows", direction, gotGrants, wantGrants)...)
	}
	return lines
}

func uncovered(verb string, direction networkingv1.PolicyType, these, others []grant) []string {
	var lines []string
	for _, g := range these {
		if !g.within(others) {
			lines = append(lines, fmt.Sprintf("%s %s %s %s on %s",
				verb, lower(direction), Preposition(direction), describePeer(g.peer), describePort(g.port)))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func describePeer(peer *networkingv1.NetworkPolicyPeer) string {
	switch {
	case peer == nil:
		return "anywhere"
	case peer.IPBlock != nil && len(peer.IPBlock.Except) > 0:
		return peer.IPBlock.CIDR + " except " + strings.Join(peer.IPBlock.Except, ", ")
	case peer.IPBlock != nil:
		return peer.IPBlock.CIDR
	case peer.NamespaceSelector == nil:
		return describe("pods", peer.PodSelector) + " in its own namespace"
	default:
		return describe("pods", peer.PodSelector) + " in " + describe("namespaces", peer.NamespaceSelector)
	}
}

func describe(plural string, selector *metav1.LabelSelector) string {
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return "all " + plural
	}
	return plural + " with " + metav1.FormatLabelSelector(selector)
}

func describePort(port *networkingv1.NetworkPolicyPort) string {
	switch {
	case port == nil:
		return "every port"
	case port.Port == nil:
		return fmt.Sprintf("every %s port", Protocol(*port))
	case port.EndPort != nil:
		return fmt.Sprintf("%s-%d/%s", port.Port, *port.EndPort, Protocol(*port))
	default:
		return fmt.Sprintf("%s/%s", port.Port, Protocol(*port))
	}
}
