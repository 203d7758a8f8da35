package extra

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Subject is the pods that an extra policy may open, under the policies that they are meant to have.
type Subject struct {
	Namespace corev1.Namespace
	Pods      []corev1.Pod
	Specified []networkingv1.NetworkPolicySpec
}

// peer is a pod, or else a host outside the cluster.
type peer struct {
	labels, namespaceLabels labels.Set
	address                 netip.Addr
}

// port is a number with the name that the target declares for it, if any.
type port struct {
	number   int32
	protocol corev1.Protocol
	name     string
}

// Opens returns the rules of a policy, as in "ingress rule 0", that let something pass which the specified policies do not.
func (s Subject) Opens(policy Policy) (opening []string) {
	for direction, rules := range rulesOf(policy.Spec) {
		for index, one := range rules {
			if slices.ContainsFunc(s.Pods, func(pod corev1.Pod) bool {
				return selects(&policy.Spec.PodSelector, pod.Labels) && s.opensOn(pod, direction, one)
			}) {
				opening = append(opening, fmt.Sprintf("%s rule %d", direction, index))
			}
		}
	}
	slices.Sort(opening)
	return opening
}

func (s Subject) opensOn(pod corev1.Pod, direction string, extra rule) bool {
	var specified []rule
	for _, spec := range s.Specified {
		if selects(&spec.PodSelector, pod.Labels) {
			specified = append(specified, rulesOf(spec)[direction]...)
		}
	}
	ports := slices.DeleteFunc(portsAround(pod, direction, extra), func(one port) bool { return !extra.hasPort(one) })
	for _, other := range s.peersAround(extra) {
		if len(ports) == 0 || !s.hasPeer(extra, other) {
			continue
		}
		admitting := slices.DeleteFunc(slices.Clone(specified), func(one rule) bool { return !s.hasPeer(one, other) })
		for _, tried := range ports {
			// A host declares no port.
			possible := tried.name == "" || direction == "ingress" || !other.address.IsValid()
			if possible && !slices.ContainsFunc(admitting, func(one rule) bool { return one.hasPort(tried) }) {
				return true
			}
		}
	}
	return false
}

// selects asks Kubernetes' own matcher, which the arithmetic does not use. Every drawn selector is valid.
func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

func (s Subject) hasPeer(one rule, other peer) bool {
	return len(one.peers) == 0 || slices.ContainsFunc(one.peers, func(listed networkingv1.NetworkPolicyPeer) bool {
		holds := func(block string) bool { return netip.MustParsePrefix(block).Contains(other.address) }
		switch {
		case listed.IPBlock != nil:
			return holds(listed.IPBlock.CIDR) && !slices.ContainsFunc(listed.IPBlock.Except, holds)
		case other.address.IsValid() || (listed.PodSelector != nil && !selects(listed.PodSelector, other.labels)):
			return false
		case listed.NamespaceSelector == nil:
			return other.namespaceLabels[corev1.LabelMetadataName] == s.Namespace.Name
		default:
			return selects(listed.NamespaceSelector, other.namespaceLabels)
		}
	})
}

func (r rule) hasPort(tried port) bool {
	return len(r.ports) == 0 || slices.ContainsFunc(r.ports, func(listed networkingv1.NetworkPolicyPort) bool {
		switch {
		case ptr.Deref(listed.Protocol, corev1.ProtocolTCP) != tried.protocol:
			return false
		case listed.Port == nil:
			return true
		case listed.Port.Type == intstr.String:
			return listed.Port.StrVal == tried.name
		default:
			return listed.Port.IntVal <= tried.number && tried.number <= ptr.Deref(listed.EndPort, listed.Port.IntVal)
		}
	})
}

// portsAround returns the ends of a rule's ranges, one port that nothing names, and the ports that the target may declare.
func portsAround(pod corev1.Pod, direction string, one rule) (ports []port) {
	const unnamed = 7777
	numbers := []int32{unnamed}
	for _, listed := range one.ports {
		if listed.Port != nil && listed.Port.Type == intstr.Int {
			numbers = append(numbers, listed.Port.IntVal, ptr.Deref(listed.EndPort, listed.Port.IntVal))
		} else if listed.Port != nil && direction == "egress" {
			ports = append(ports, port{unnamed, ptr.Deref(listed.Protocol, corev1.ProtocolTCP), listed.Port.StrVal})
		}
	}
	var declared []port
	for _, container := range pod.Spec.Containers {
		for _, own := range container.Ports {
			if direction == "ingress" {
				declared = append(declared, port{own.ContainerPort, cmp.Or(own.Protocol, corev1.ProtocolTCP), own.Name})
			}
		}
	}
	for _, number := range numbers {
		for _, protocol := range slices.Compact(slices.Clone(protocols)) {
			if !slices.ContainsFunc(declared, func(own port) bool { return own.number == number && own.protocol == protocol }) {
				ports = append(ports, port{number: number, protocol: protocol})
			}
		}
	}
	return append(ports, declared...)
}

// peersAround returns some hosts, and a pod for every way to set the labels that a rule looks at.
func (s Subject) peersAround(one rule) (peers []peer) {
	for _, address := range []string{"10.1.2.3", "192.0.2.1", "192.0.2.200", "198.51.100.7", "203.0.113.1", "203.0.113.200", "2001:db8::1"} {
		peers = append(peers, peer{address: netip.MustParseAddr(address)})
	}
	for _, listed := range append(slices.Clone(one.peers), networkingv1.NetworkPolicyPeer{}) {
		for _, namespace := range labellings(listed.NamespaceSelector, corev1.LabelMetadataName, s.Namespace.Name) {
			if name := namespace[corev1.LabelMetadataName]; name == "" {
				continue
			} else if name == s.Namespace.Name {
				namespace = labels.Merge(namespace, s.Namespace.Labels)
			}
			for _, pod := range labellings(listed.PodSelector, "", "") {
				peers = append(peers, peer{labels: pod, namespaceLabels: namespace})
			}
		}
	}
	return peers
}

// labellings gives each key of a selector, and one more, each value that is named for it, another value, and none.
func labellings(selector *metav1.LabelSelector, moreKey, moreValue string) []labels.Set {
	values := map[string][]string{moreKey: {moreValue}}
	if selector != nil {
		for key, value := range selector.MatchLabels {
			values[key] = append(values[key], value)
		}
		for _, term := range selector.MatchExpressions {
			values[term.Key] = append(values[term.Key], term.Values...)
		}
	}
	delete(values, "")
	sets := []labels.Set{{}}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, without := range slices.Clone(sets) {
			for _, value := range append(values[key], "unheard-of") {
				sets = append(sets, labels.Merge(without, labels.Set{key: value}))
			}
		}
	}
	return sets
}
