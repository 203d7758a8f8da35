package netpol

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Selects reports whether a selector matches a set of labels. It avoids metav1.LabelSelectorAsSelector, which validates
// every term with regular expressions on each call.
func Selects(selector *metav1.LabelSelector, set map[string]string) bool {
	for key, want := range selector.MatchLabels {
		if value, present := set[key]; !present || value != want {
			return false
		}
	}
	return !slices.ContainsFunc(selector.MatchExpressions, func(term metav1.LabelSelectorRequirement) bool {
		value, present := set[term.Key]
		return !termValues(term).admits(value, present)
	})
}

// SelectsNamespace is Selects with the name label that every namespace has.
func SelectsNamespace(selector *metav1.LabelSelector, name string, its map[string]string) bool {
	return Selects(selector, labels.Merge(its, labels.Set{corev1.LabelMetadataName: name}))
}

// PortMatches reports whether one port of a rule covers a port of a destination that declares the given container ports.
func PortMatches(rule networkingv1.NetworkPolicyPort, declared []corev1.ContainerPort, port int32, protocol corev1.Protocol) bool {
	return PortsOf(rule).On(Endpoint{Ports: declared}).Has(port, protocol)
}

// Protocol returns the protocol of a rule's port, TCP by default.
func Protocol(port networkingv1.NetworkPolicyPort) corev1.Protocol {
	return ptr.Deref(port.Protocol, corev1.ProtocolTCP)
}

// PortName returns the name of a rule's port, if it is given by name.
func PortName(port networkingv1.NetworkPolicyPort) (name string, named bool) {
	if port.Port == nil || port.Port.Type != intstr.String {
		return "", false
	}
	return port.Port.StrVal, true
}

// portRange returns the numbers that a port which is not named covers.
func portRange(port networkingv1.NetworkPolicyPort) (first, last int32) {
	if port.Port == nil {
		return 1, maxPort
	}
	return port.Port.IntVal, ptr.Deref(port.EndPort, port.Port.IntVal)
}

// Overlap reports whether some set of labels matches both selectors.
func Overlap(a, b *metav1.LabelSelector) bool {
	return !podsWith(termsOf(podLabel, a), termsOf(podLabel, b)).Empty()
}

// NeedsNamespaceLabels reports whether a namespace selector looks at more than
// the namespace's name.
func NeedsNamespaceLabels(selector *metav1.LabelSelector) bool {
	return slices.ContainsFunc(termsOf(namespaceLabel, selector), func(t term) bool { return t.of == namespaceLabel })
}

// NamedNamespaces returns the only namespaces that a selector can match, if it
// lists them by name.
func NamedNamespaces(selector *metav1.LabelSelector) (names []string, listed bool) {
	values := boxOf(podClass, termsOf(namespaceLabel, selector)...).values(key{of: namespaceName})
	if values.inverted {
		return nil, false
	}
	return values.listed, true
}
