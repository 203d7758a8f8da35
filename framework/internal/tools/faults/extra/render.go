package extra

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

type tree = map[string]any

const (
	ciliumNamespace      = "k8s:io.kubernetes.pod.namespace"
	ciliumNamespaceLabel = "k8s:io.cilium.k8s.namespace.labels."
)

// rulesOf returns a policy's rules by direction.
func rulesOf(spec networkingv1.NetworkPolicySpec) map[string][]rule {
	rules := map[string][]rule{}
	for _, one := range spec.Ingress {
		rules["ingress"] = append(rules["ingress"], rule{one.From, one.Ports})
	}
	for _, one := range spec.Egress {
		rules["egress"] = append(rules["egress"], rule{one.To, one.Ports})
	}
	return rules
}

// fitsCilium leaves out what Cilium's kinds refuse: a policy with no rule, and a rule with peers of several kinds.
func fitsCilium(spec networkingv1.NetworkPolicySpec) bool {
	all := slices.Concat(rulesOf(spec)["ingress"], rulesOf(spec)["egress"])
	return len(all) > 0 && !slices.ContainsFunc(all, func(one rule) bool { return len(one.peers) > 1 })
}

// Object returns the policy as it is to be created, for the pods of a namespace.
func (p Policy) Object(namespace string) (*unstructured.Unstructured, error) {
	metadata := tree{"name": p.Name, "namespace": namespace}
	object := tree{"apiVersion": "networking.k8s.io/v1", "kind": p.Kind, "metadata": metadata, "spec": p.Spec}
	if p.Kind != "NetworkPolicy" {
		spec := tree{"endpointSelector": ciliumSelector(networkingv1.NetworkPolicyPeer{PodSelector: &p.Spec.PodSelector}, namespace)}
		for direction, rules := range rulesOf(p.Spec) {
			var said []tree
			for _, one := range rules {
				said = append(said, ciliumRule(map[string]string{"ingress": "from", "egress": "to"}[direction], one, namespace))
			}
			spec[direction] = said
		}
		object["apiVersion"], object["spec"] = "cilium.io/v2", spec
	}
	if p.Kind == "CiliumClusterwideNetworkPolicy" {
		delete(metadata, "namespace")
	}
	plain, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&object)
	return &unstructured.Unstructured{Object: plain}, err
}

func ciliumRule(way string, one rule, namespace string) tree {
	said := tree{}
	switch {
	case len(one.peers) == 0:
		said[way+"Entities"] = []string{"all"}
	case one.peers[0].IPBlock != nil:
		said[way+"CIDRSet"] = []any{one.peers[0].IPBlock}
	default:
		said[way+"Endpoints"] = []any{ciliumSelector(one.peers[0], namespace)}
	}
	var ports []tree
	for _, port := range one.ports {
		entry := tree{"port": "0", "protocol": ptr.Deref(port.Protocol, corev1.ProtocolTCP)}
		if port.Port != nil {
			entry["port"] = fmt.Sprint(port.Port)
		}
		if port.EndPort != nil {
			entry["endPort"] = *port.EndPort
		}
		ports = append(ports, entry)
	}
	if len(ports) > 0 {
		said["toPorts"] = []tree{{"ports": ports}}
	}
	return said
}

func ciliumSelector(peer networkingv1.NetworkPolicyPeer, own string) metav1.LabelSelector {
	selector := *cmp.Or(peer.PodSelector, &metav1.LabelSelector{}).DeepCopy()
	require := func(key string, operator metav1.LabelSelectorOperator, values ...string) {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: values})
	}
	if peer.NamespaceSelector == nil {
		require(ciliumNamespace, metav1.LabelSelectorOpIn, own)
		return selector
	}
	require(ciliumNamespace, metav1.LabelSelectorOpExists)
	for key, value := range peer.NamespaceSelector.MatchLabels {
		require(ciliumNamespaceLabel+key, metav1.LabelSelectorOpIn, value)
	}
	for _, term := range peer.NamespaceSelector.MatchExpressions {
		require(ciliumNamespaceLabel+term.Key, term.Operator, term.Values...)
	}
	return selector
}
