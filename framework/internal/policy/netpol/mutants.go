package netpol

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Mutant is a policy with one mistake in it.
type Mutant struct {
	// Name says what was changed, as in "drop ingress rule 0 peer 1". It is
	// unique among the mutants of one policy.
	Name string
	Spec networkingv1.NetworkPolicySpec
}

// Mutants drops each rule, peer, port, selector term and ipBlock exception,
// changes each port and protocol, and splits each peer that has two selectors.
// Dropping a rule's only peer or port opens it to all, as the same slip would.
// The mutants of a valid policy are valid, and always come in the same order.
func Mutants(spec networkingv1.NetworkPolicySpec) []Mutant {
	// Left to the default, dropping the last egress rule would lift isolation too.
	spec.PolicyTypes = policyTypes(&spec)
	var mutants []Mutant
	add := func(name string, changed networkingv1.NetworkPolicySpec) {
		mutants = append(mutants, Mutant{Name: name, Spec: *changed.DeepCopy()})
	}
	for _, m := range selectorMutations("podSelector", &spec.PodSelector) {
		changed := spec
		changed.PodSelector = *m.value
		add(m.name, changed)
	}
	for _, rule := range Rules(&spec) {
		add("drop "+rule.String(), withRule(spec, rule))
		for i, peer := range rule.Peers {
			for _, m := range peerMutations(fmt.Sprintf("%s peer %d", rule, i), peer) {
				add(m.name, withRule(spec, rule, Rule{Peers: replaced(rule.Peers, i, m.value...), Ports: rule.Ports}))
			}
		}
		for i, port := range rule.Ports {
			for _, m := range portMutations(fmt.Sprintf("%s port %d", rule, i), port) {
				add(m.name, withRule(spec, rule, Rule{Peers: rule.Peers, Ports: replaced(rule.Ports, i, m.value...)}))
			}
		}
	}
	return mutants
}

// mutation is a named replacement for one part of a policy.
type mutation[T any] struct {
	name  string
	value T
}

func selectorMutations(place string, selector *metav1.LabelSelector) []mutation[*metav1.LabelSelector] {
	if selector == nil {
		return nil
	}
	var all []mutation[*metav1.LabelSelector]
	add := func(term string) *metav1.LabelSelector {
		changed := selector.DeepCopy()
		all = append(all, mutation[*metav1.LabelSelector]{"drop " + place + " " + term, changed})
		return changed
	}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		delete(add("label "+key).MatchLabels, key)
	}
	for i := range selector.MatchExpressions {
		add(fmt.Sprintf("expression %d", i)).MatchExpressions = replaced(selector.MatchExpressions, i)
	}
	return all
}

func peerMutations(place string, peer networkingv1.NetworkPolicyPeer) []mutation[[]networkingv1.NetworkPolicyPeer] {
	var all []mutation[[]networkingv1.NetworkPolicyPeer]
	add := func(name string, peers ...networkingv1.NetworkPolicyPeer) {
		all = append(all, mutation[[]networkingv1.NetworkPolicyPeer]{name, peers})
	}
	add("drop " + place)
	for _, m := range selectorMutations(place+" namespaceSelector", peer.NamespaceSelector) {
		add(m.name, networkingv1.NetworkPolicyPeer{NamespaceSelector: m.value, PodSelector: peer.PodSelector})
	}
	for _, m := range selectorMutations(place+" podSelector", peer.PodSelector) {
		add(m.name, networkingv1.NetworkPolicyPeer{NamespaceSelector: peer.NamespaceSelector, PodSelector: m.value})
	}
	if peer.NamespaceSelector != nil && peer.PodSelector != nil {
		add("split "+place,
			networkingv1.NetworkPolicyPeer{NamespaceSelector: peer.NamespaceSelector},
			networkingv1.NetworkPolicyPeer{PodSelector: peer.PodSelector})
	}
	if block := peer.IPBlock; block != nil {
		for i := range block.Except {
			add(fmt.Sprintf("drop %s except %d", place, i),
				networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: block.CIDR, Except: replaced(block.Except, i)}})
		}
	}
	return all
}

func portMutations(place string, port networkingv1.NetworkPolicyPort) []mutation[[]networkingv1.NetworkPolicyPort] {
	all := []mutation[[]networkingv1.NetworkPolicyPort]{{name: "drop " + place}}
	add := func(changed networkingv1.NetworkPolicyPort) {
		name := fmt.Sprintf("change %s to %s", place, describePort(&changed))
		all = append(all, mutation[[]networkingv1.NetworkPolicyPort]{name, []networkingv1.NetworkPolicyPort{changed}})
	}
	if port.Port != nil {
		add(anotherPort(port))
	}
	if Protocol(port) == corev1.ProtocolTCP {
		port.Protocol = new(corev1.ProtocolUDP)
	} else {
		port.Protocol = new(corev1.ProtocolTCP)
	}
	add(port)
	return all
}

func anotherPort(port networkingv1.NetworkPolicyPort) networkingv1.NetworkPolicyPort {
	name, named := PortName(port)
	first, last := portRange(port)
	switch {
	case name == "misnamed":
		port.Port = new(intstr.FromString("renamed"))
	case named:
		port.Port = new(intstr.FromString("misnamed"))
	case first < last:
		port.Port = new(intstr.FromInt32(first + 1))
	default:
		port.Port, port.EndPort = new(intstr.FromInt32(first%maxPort+1)), nil
	}
	return port
}

// withRule returns spec with the replacements, if any, in the place of old.
func withRule(spec networkingv1.NetworkPolicySpec, old Rule, replacements ...Rule) networkingv1.NetworkPolicySpec {
	var ingress []networkingv1.NetworkPolicyIngressRule
	var egress []networkingv1.NetworkPolicyEgressRule
	for _, rule := range replacements {
		ingress = append(ingress, networkingv1.NetworkPolicyIngressRule{From: rule.Peers, Ports: rule.Ports})
		egress = append(egress, networkingv1.NetworkPolicyEgressRule{To: rule.Peers, Ports: rule.Ports})
	}
	if old.Direction == networkingv1.PolicyTypeIngress {
		spec.Ingress = replaced(spec.Ingress, old.Index, ingress...)
	} else {
		spec.Egress = replaced(spec.Egress, old.Index, egress...)
	}
	return spec
}

func replaced[T any](items []T, i int, replacements ...T) []T {
	return slices.Concat(items[:i], replacements, items[i+1:])
}
