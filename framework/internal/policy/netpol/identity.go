package netpol

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The labels that Cilium adds to a pod's identity.
const (
	namespaceNameLabel   = "io.kubernetes.pod.namespace"
	namespaceLabelPrefix = "io.cilium.k8s.namespace.labels."
	serviceAccountLabel  = "io.cilium.k8s.policy.serviceaccount"
	clusterLabel         = "io.cilium.k8s.policy.cluster"
)

var errClusterLabel = notEvaluated{errors.New("it selects by " + clusterLabel + ", and the cluster's name is not known")}

// identityTerms turns terms on the labels of an identity into terms on the pod.
func identityTerms(terms []term) []term {
	var onPod []term
	for _, t := range terms {
		name, ofNamespace := strings.CutPrefix(t.name, namespaceLabelPrefix)
		switch {
		case ofNamespace:
			t.key = labelKey(namespaceLabel, name)
		case name == namespaceNameLabel:
			t.key = key{of: namespaceName}
		case name == serviceAccountLabel:
			t.key = key{of: serviceAccount}
		case notInIdentity.MatchString(name) && t.values.absent:
			continue
		case notInIdentity.MatchString(name):
			t.values = valueSet{}
		}
		onPod = append(onPod, t)
	}
	return onPod
}

// endpointTerms reads one of Cilium's selectors, whose keys may name a source. reserved holds the terms on the
// labels that no pod has, such as reserved:host.
func endpointTerms(selector *metav1.LabelSelector) (terms, reserved []term, err error) {
	if err := checkSize(selector); err != nil {
		return nil, nil, err
	}
	expressions := slices.Clone(selector.MatchExpressions)
	for _, t := range termsOf(podLabel, &metav1.LabelSelector{MatchLabels: selector.MatchLabels}) {
		expressions = append(expressions, metav1.LabelSelectorRequirement{Key: t.name, Operator: metav1.LabelSelectorOpIn, Values: t.values.listed})
	}
	for _, expression := range expressions {
		source, name, sourced := strings.Cut(expression.Key, ":")
		if !sourced {
			source, name = "any", expression.Key
		}
		expression.Key = strings.TrimPrefix(name, namespaceLabelPrefix)
		if _, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{expression}}); err != nil {
			return nil, nil, err
		}
		switch t := (term{key{podLabel, name}, termValues(expression)}); {
		case source == "reserved":
			reserved = append(reserved, t)
		case source != "any" && source != "k8s":
			return nil, nil, notEvaluated{fmt.Errorf("it selects by a label of the source %q", source)}
		case name == clusterLabel:
			return nil, nil, errClusterLabel
		default:
			terms = append(terms, t)
		}
	}
	return identityTerms(terms), reserved, nil
}

// IsSeenByCilium reports whether a policy can select pods by a label there.
func IsSeenByCilium(key string) bool { return !notInIdentity.MatchString(key) }
