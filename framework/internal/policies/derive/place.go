package derive

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// In returns the policies of some namespaces. Each gets a copy of those that belong wherever an instance is made.
func (s Set) In(namespaces ...string) Set {
	var placed []Policy
	for _, namespace := range namespaces {
		for _, policy := range s.Policies {
			if policy.Namespace == "" || policy.Namespace == namespace {
				policy.Namespace = namespace
				placed = append(placed, policy)
			}
		}
	}
	s.Policies = placed
	return s
}

// Names reports whether some policy belongs in just this namespace.
func (s Set) Names(namespace string) bool {
	return slices.ContainsFunc(s.Policies, func(policy Policy) bool { return policy.Namespace == namespace })
}

// PodsIn returns a pod for each policy of a namespace, with just the labels that it asks for.
func (s Set) PodsIn(namespace string) (pods []netpol.Endpoint) {
	for _, policy := range s.In(namespace).Policies {
		pods = append(pods, selected(policy.Party, contract.Class{Namespace: namespace, Pods: policy.Selector}).Endpoint)
	}
	return pods
}

// PartyOf returns the restricted party whose policy is for a pod, if there is one.
func (s Set) PartyOf(pod *corev1.Pod) string {
	if pod == nil || pod.Spec.HostNetwork {
		return ""
	}
	for _, policy := range s.In(pod.Namespace).Policies {
		if netpol.Selects(policy.Selector, pod.Labels) {
			return policy.Party
		}
	}
	return ""
}

// whereOf says where the policy of a party of pods by selector belongs. That of any other party goes without saying.
func (w writer) whereOf(name string) string {
	party := w.Contract.Parties[name]
	isOperators := func(other string) bool {
		return w.Contract.Parties[other].KeepsPods() && w.Contract.Parties[other].PodSet().Namespace == party.Namespace
	}
	switch {
	case party.Pods == nil:
		return ""
	case party.Namespace == "":
		return "It names no namespace: it belongs in each one in which an instance is made."
	case slices.ContainsFunc(w.Contract.RestrictedParties(), isOperators):
		return "It belongs in the operator's namespace, and is for no instance's pods elsewhere."
	default:
		return "It belongs in this one namespace, and is for no instance's pods elsewhere."
	}
}

// whoElse says how far a peer that names operands reaches.
func whoElse(operands peer) string {
	switch namespaces := operands.standard.NamespaceSelector; {
	case namespaces == nil:
		return "The pods of another instance in this namespace match too. Those in other namespaces do not."
	case len(namespaces.MatchLabels) == 0:
		return "An instance may be anywhere, so pods with these labels match in every namespace."
	default:
		return ""
	}
}
