package maas

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/suite"
)

// policyCheck judges what the wire cannot show, because allow-all hides it.
type policyCheck func(networkingv1.NetworkPolicySpec) error

func policyMeets(check policyCheck) suite.Check {
	of := egressPolicy()
	return suite.Meets(of.name, &networkingv1.NetworkPolicy{}, func(policy *networkingv1.NetworkPolicy) error {
		return of.blame(check(policy.Spec))
	})
}

func asJSON(value any) string {
	// Whatever is shown here came from JSON or is sent as JSON.
	text, _ := json.Marshal(value)
	return string(text)
}

func sameRule(a, b rule) bool { return equality.Semantic.DeepEqual(a, b) }

func endsWith(last ...rule) policyCheck {
	return func(policy networkingv1.NetworkPolicySpec) error {
		if base := len(policy.Egress) - len(last); base < 1 || !slices.EqualFunc(policy.Egress[base:], last, sameRule) {
			return fmt.Errorf("has the rules %s, expected a base and then %s", asJSON(policy.Egress), asJSON(last))
		}
		return nil
	}
}

func holds(times int, wanted rule) policyCheck {
	return func(policy networkingv1.NetworkPolicySpec) error {
		copies := slices.DeleteFunc(slices.Clone(policy.Egress), func(other rule) bool { return !sameRule(other, wanted) })
		if len(copies) != times {
			return fmt.Errorf("has %d of the rule %s, expected %d", len(copies), asJSON(wanted), times)
		}
		return nil
	}
}

func selectsBy(wanted labels.Set) policyCheck {
	return func(policy networkingv1.NetworkPolicySpec) error {
		if got, err := metav1.LabelSelectorAsMap(&policy.PodSelector); err != nil || !maps.Equal(got, wanted) {
			return fmt.Errorf("selects %s, expected %s", metav1.FormatLabelSelector(&policy.PodSelector), wanted)
		}
		return nil
	}
}

func governsEgress(policy networkingv1.NetworkPolicySpec) error {
	if !slices.Contains(policy.PolicyTypes, networkingv1.PolicyTypeEgress) {
		return fmt.Errorf("has the policy types %v, expected Egress", policy.PolicyTypes)
	}
	return nil
}

// hasDefaultRules goes port by port, since revisions of the controller group them in different rules.
func hasDefaultRules(policy networkingv1.NetworkPolicySpec) (failures error) {
	lists := func(port networkingv1.NetworkPolicyPort, to func(peers) bool) bool {
		return slices.ContainsFunc(policy.Egress, func(given rule) bool {
			return to(given.To) && slices.ContainsFunc(given.Ports, func(listed networkingv1.NetworkPolicyPort) bool {
				return equality.Semantic.DeepEqual(listed, port)
			})
		})
	}
	for _, port := range numbered(tcp(53), udp(53), tcp(5353), udp(5353)) {
		if !lists(port, func(to peers) bool { return slices.ContainsFunc(to, selectsDNS) }) {
			failures = errors.Join(failures, fmt.Errorf("has no rule for %s/%s to the openshift-dns pods", port.Port, *port.Protocol))
		}
	}
	for _, port := range toAPIServer.Ports {
		if !lists(port, func(to peers) bool { return len(to) == 0 }) {
			failures = errors.Join(failures, fmt.Errorf("has no rule for %s/%s to anywhere", port.Port, *port.Protocol))
		}
	}
	if !slices.ContainsFunc(policy.Egress, func(given rule) bool { return sameRule(given, rule{}) }) {
		failures = errors.Join(failures, errors.New("has no rule that allows all"))
	}
	return failures
}

func selectsDNS(peer networkingv1.NetworkPolicyPeer) bool {
	matches := func(selector *metav1.LabelSelector, set labels.Set) bool {
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		return err == nil && parsed.Matches(set)
	}
	return matches(peer.NamespaceSelector, dnsNamespaceLabels) && (peer.PodSelector == nil || matches(peer.PodSelector, dnsPodLabels))
}
