package hazard

import (
	"context"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// exception is what a peer leaves out, as a peer that takes it in.
type exception struct {
	text string
	peer networkingv1.NetworkPolicyPeer
}

func exceptionsOf(peer networkingv1.NetworkPolicyPeer) (all []exception) {
	if peer.IPBlock != nil {
		for _, block := range peer.IPBlock.Except {
			all = append(all, exception{block, networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: block}}})
		}
		return all
	}
	whole, leftOut := peer.DeepCopy(), metav1.LabelSelector{}
	for _, selector := range []*metav1.LabelSelector{whole.NamespaceSelector, whole.PodSelector} {
		if selector == nil {
			continue
		}
		selector.MatchExpressions = slices.DeleteFunc(selector.MatchExpressions, func(term metav1.LabelSelectorRequirement) bool {
			excludes := term.Operator == metav1.LabelSelectorOpNotIn || term.Operator == metav1.LabelSelectorOpDoesNotExist
			if excludes {
				leftOut.MatchExpressions = append(leftOut.MatchExpressions, term)
			}
			return excludes
		})
	}
	if len(leftOut.MatchExpressions) == 0 {
		return nil
	}
	return []exception{{"(" + metav1.FormatLabelSelector(&leftOut) + ")", *whole}}
}

// opener is a rule with one of its peers at most.
type opener struct {
	policy *networkingv1.NetworkPolicy
	netpol.Rule
	place, field string
}

// openers returns the rules of a namespace that may be open on a port's name or number, or on any if that is empty.
func (s *survey) openers(namespace, port string) []opener {
	byPort, _ := s.openersByPort.Get(namespace, func() (map[string][]opener, error) {
		byPort := map[string][]opener{}
		for _, policy := range s.policies[namespace] {
			for _, rule := range netpol.Rules(&policy.Spec) {
				for _, key := range portKeys(rule) {
					byPort[key] = append(byPort[key], openersOf(policy, rule)...)
				}
			}
		}
		return byPort, nil
	})
	return slices.Concat(byPort[""], byPort[port])
}

// portKeys has an empty one for a range, and for every port.
func portKeys(rule netpol.Rule) (keys []string) {
	for _, port := range rule.Ports {
		if port.Port == nil || port.EndPort != nil {
			return []string{""}
		}
		keys = append(keys, port.Port.String())
	}
	if len(keys) == 0 {
		return []string{""}
	}
	return keys
}

// openersOf leaves out a rule that opens all, which overriddenRules reports.
func openersOf(policy *networkingv1.NetworkPolicy, rule netpol.Rule) (all []opener) {
	if len(rule.Peers) == 0 && len(rule.Ports) > 0 {
		return []opener{{policy, rule, rule.String(), ruleField(rule)}}
	}
	for i := range rule.Peers {
		one := rule
		one.Peers = rule.Peers[i : i+1]
		all = append(all, opener{policy, one, fmt.Sprintf("%s peer %d", rule, i), peerField(rule, i)})
	}
	return all
}

// voidExceptions finds what a peer leaves out and a wider one lets in. A peer for just that block is there on purpose.
func voidExceptions(_ context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	own := netpol.Pods(nil, &policy.Spec.PodSelector)
	for _, rule := range netpol.Rules(&policy.Spec) {
		for i, peer := range rule.Peers {
			for _, left := range exceptionsOf(peer) {
				hole := netpol.Rule{Direction: rule.Direction, Peers: []networkingv1.NetworkPolicyPeer{left.peer}, Ports: rule.Ports}
				candidates := s.openers(policy.Namespace, portKeys(rule)[0])
				at := slices.IndexFunc(candidates, func(other opener) bool {
					isForIt := len(other.Peers) > 0 && other.Peers[0].IPBlock != nil && other.Peers[0].IPBlock.CIDR == left.text
					return !isForIt && hole.Within([]netpol.Rule{other.Rule}) && own.Minus(netpol.Pods(nil, &other.policy.Spec.PodSelector)).Empty()
				})
				// An obfuscated block holds nothing, and so is within any.
				if at >= 0 && !hole.Within(nil) {
					wide := candidates[at]
					s.reportIn(wide.policy, wide.field,
						fmt.Sprintf("%s opens what %s peer %d of %s leaves out, so its exception %s has no effect.",
							wide.place, rule, i, policy.Name, left.text),
						"Rules only add up: give the wider one the same exception, or remove it.", policyObject(policy))
				}
			}
		}
	}
}
