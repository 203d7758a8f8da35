package hazard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

const fixSelector = "Make the selector match the labels of the pods, which are those of a workload's template, or remove it."

const fixContradiction = "All terms of a selector must hold at once: use one In for alternatives."

func asSelector(labels map[string]string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: labels}
}

// nearMiss names a workload that the selector would match but for the spelling of one label, or if it read the workload's own labels.
func nearMiss(selector *metav1.LabelSelector, all workload.Namespace) string {
	for _, w := range all.All {
		if len(w.OwnLabels) > 0 && netpol.Selects(selector, w.OwnLabels) {
			return fmt.Sprintf("; %s has those labels, but its pods do not", w.Title())
		}
		if label := misspeltLabel(selector, w.Labels); label != "" {
			return fmt.Sprintf("; %s has %s", w.Title(), label)
		}
	}
	return ""
}

// misspeltLabel returns the one of some labels whose spelling alone keeps a selector from matching them, or nothing.
func misspeltLabel(selector *metav1.LabelSelector, labels map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		value, rest := selector.MatchLabels[key], selector.DeepCopy()
		delete(rest.MatchLabels, key)
		for _, other := range slices.Sorted(maps.Keys(labels)) {
			misspelt := other == key && isMisspelt(value, labels[other]) ||
				labels[other] == value && (isMisspelt(key, other) || sameLastPart(key, other))
			if misspelt && netpol.Selects(rest, labels) {
				return other + "=" + labels[other]
			}
		}
	}
	return ""
}

// isMisspelt allows one slip of up to two characters. It is stricter than a hint may be, since it alone can make a finding.
func isMisspelt(given, actual string) bool {
	// Names that differ in a number are siblings.
	if strings.TrimRight(given, "0123456789") == strings.TrimRight(actual, "0123456789") {
		return false
	}
	a, b, common := strings.ToLower(given), strings.ToLower(actual), 0
	for ; a != "" && b != "" && a[0] == b[0]; common++ {
		a, b = a[1:], b[1:]
	}
	for ; a != "" && b != "" && a[len(a)-1] == b[len(b)-1]; common++ {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= min(2, common-1)
}

func sameLastPart(a, b string) bool {
	return a == "app" && b == "app.kubernetes.io/name" || b == "app" && a == "app.kubernetes.io/name"
}

// shouldMatch reports whether a selector that matches none of a namespace's workloads is a mistake.
// Manifests lack the pods that an operator makes, so where it may be for those only a near miss is.
func (s *survey) shouldMatch(ctx context.Context, selector *metav1.LabelSelector, all workload.Namespace) bool {
	if len(all.All) == 0 || len(all.Selected(selector)) > 0 || s.mayBeUnread(all.All[0].Namespace, selector) {
		return false
	}
	return !s.mayBeMade(ctx, all.All[0].Namespace, selector) || nearMiss(selector, all) != ""
}

// usesKnownKeys is false of a label that is there for clients to opt in with.
func usesKnownKeys(selector *metav1.LabelSelector, all workload.Namespace) bool {
	keys := slices.Collect(maps.Keys(selector.MatchLabels))
	for _, term := range selector.MatchExpressions {
		keys = append(keys, term.Key)
	}
	return !slices.ContainsFunc(keys, func(key string) bool {
		return !slices.ContainsFunc(all.All, func(w *workload.Workload) bool { return w.Labels[key] != "" })
	})
}

func emptySubjects(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	selector := &policy.Spec.PodSelector
	all, err := s.Workloads(ctx, policy.Namespace)
	s.checked = s.have(err) || s.checked
	text := "its podSelector " + metav1.FormatLabelSelector(selector)
	if netpol.Pods(nil, selector).Empty() {
		s.reportIn(policy, "spec.podSelector", text+" contradicts itself, so the policy protects nothing.", fixContradiction)
	} else if s.shouldMatch(ctx, selector, all) {
		s.reportIn(policy, "spec.podSelector",
			fmt.Sprintf("%s matches no pod or workload of %s, so the policy protects nothing%s.",
				text, policy.Namespace, nearMiss(selector, all)),
			fixSelector)
	}
}

func emptyPeers(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	for _, rule := range netpol.Rules(&policy.Spec) {
		for i := range rule.Peers {
			if problem, fix := s.peerProblem(ctx, policy, rule, i); problem != "" {
				s.reportIn(policy, peerField(rule, i), fmt.Sprintf("%s peer %d allows nothing: %s.", rule, i, problem), fix)
			}
		}
	}
}

func (s *survey) peerProblem(ctx context.Context, policy *networkingv1.NetworkPolicy, rule netpol.Rule, index int) (problem, fix string) {
	peer := rule.Peers[index]
	if peer.IPBlock != nil {
		return "", ""
	}
	if netpol.Pods(peer.NamespaceSelector, peer.PodSelector).Empty() {
		return whyImpossible(peer)
	}
	if stray := s.strayLabels(ctx, policy, rule, index); len(stray) > 0 {
		return fmt.Sprintf("it is for pods that are installed apart, but its podSelector asks for the policy's own %s", stray), fixStray(stray)
	}
	namespaces := []string{policy.Namespace}
	if peer.NamespaceSelector != nil {
		if problem, fix := s.namespaceProblem(peer.NamespaceSelector, len(rule.Peers) == 1); problem != "" {
			return problem, fix
		}
		namespaces, _ = netpol.NamedNamespaces(peer.NamespaceSelector)
	}
	if peer.PodSelector == nil || len(namespaces) != 1 {
		return "", ""
	}
	all, err := s.Workloads(ctx, namespaces[0])
	if !s.have(err) || len(all.All) == 0 || len(all.Selected(peer.PodSelector)) > 0 || s.mayBeUnread(namespaces[0], peer.PodSelector) {
		return "", ""
	}
	problem = fmt.Sprintf("its podSelector %s matches no pod or workload of %s", metav1.FormatLabelSelector(peer.PodSelector), namespaces[0])
	if peer.NamespaceSelector == nil && !s.isForOperands(ctx, policy.Namespace, peer.PodSelector) {
		if elsewhere := s.anywhere(ctx, peer.PodSelector); len(elsewhere) > 0 {
			return problem + ", which is all that it looks in, though it would match " + elsewhere[0].Title(),
				"Give this peer a namespaceSelector too: in the same entry of the list, with no dash before it."
		}
	}
	// Manifests may put one object in a namespace that holds many others.
	whole := namespaces[0] == policy.Namespace || all.All[0].Stored
	if near := nearMiss(peer.PodSelector, all); near != "" || whole && s.shouldMatch(ctx, peer.PodSelector, all) && usesKnownKeys(peer.PodSelector, all) {
		return problem + near, fixSelector
	}
	return "", ""
}

// whyImpossible is for a peer that matches nothing in any cluster.
func whyImpossible(peer networkingv1.NetworkPolicyPeer) (problem, fix string) {
	selector := cmp.Or(peer.NamespaceSelector, &metav1.LabelSelector{})
	names := prose.Distinct([]string{selector.MatchLabels[corev1.LabelMetadataName]})
	for _, term := range selector.MatchExpressions {
		if term.Key == corev1.LabelMetadataName && term.Operator == metav1.LabelSelectorOpIn {
			names = append(names, term.Values...)
		}
	}
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }) {
		return "its selector contradicts itself", fixContradiction
	}
	problem = "no namespace can be named " + names[0] + ", since a name has only small letters, digits and dashes"
	if names[0] == strings.ToUpper(names[0]) {
		problem = "no namespace can be named " + names[0] + ", which looks like a placeholder"
	}
	return problem, "Put the name of the namespace that is meant in its place, or audit the manifests once that is filled in."
}

// namespaceProblem needs a sign of a slip, since the namespace that is meant may be outside the input or yet to come.
func (s *survey) namespaceProblem(selector *metav1.LabelSelector, alone bool) (problem, fix string) {
	if len(s.NamespacesSelected(selector)) > 0 {
		return "", ""
	}
	problem = fmt.Sprintf("its namespaceSelector %s matches no namespace", metav1.FormatLabelSelector(selector))
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		value := selector.MatchLabels[key]
		meansName := slices.Contains([]string{"name", "namespace", "metadata.name"}, key) || isMisspelt(key, corev1.LabelMetadataName)
		if labels, known := s.Labels(value); known && meansName && key != corev1.LabelMetadataName && labels[key] != value {
			return fmt.Sprintf("%s: Namespace %s has no label %s", problem, value, key),
				fmt.Sprintf("Select it by %s: %s, which every namespace has.", corev1.LabelMetadataName, value)
		}
		for _, name := range s.Namespaces {
			actual := name
			labels, _ := s.Labels(name)
			if key != corev1.LabelMetadataName {
				actual = labels[key]
			}
			if actual != "" && actual != value && isMisspelt(value, actual) {
				return fmt.Sprintf("%s; Namespace %s has %s=%s", problem, name, key, actual), "Correct the label's value."
			}
		}
	}
	// kubectl lists all namespaces or one, and a must-gather holds some. Among several peers, one may be for an add-on.
	system := s.Objects[metav1.NamespaceSystem]
	if alone && system != nil && kube.IsStored(system) && s.Objects[metav1.NamespacePublic] != nil && (s.Dump == nil || !s.Dump.IsMustGather()) {
		return problem, "Label the namespace that is meant, or correct the selector."
	}
	return "", ""
}

// emptyCiliumSubjects asks the evaluator, since Cilium's selectors see more than a pod's labels.
func emptyCiliumSubjects(ctx context.Context, s *survey) {
	others, err := s.OtherPolicies(ctx)
	s.have(err)
	everything := netpol.Between(netpol.Anyone(), netpol.AllPorts())
	restricts := func(o netpol.Opening) bool { return o.Rule != nil || !everything.Minus(o.Traffic).Empty() }
	for i := range others {
		policy := &others[i]
		wanted, _, _ := unstructured.NestedStringMap(policy.Object, "spec", "endpointSelector", "matchLabels")
		if policy.GetKind() != "CiliumNetworkPolicy" ||
			s.mayBeMade(ctx, policy.GetNamespace(), asSelector(wanted)) ||
			s.mayBeUnread(policy.GetNamespace(), &metav1.LabelSelector{}) {
			continue
		}
		all, err := s.Workloads(ctx, policy.GetNamespace())
		s.checked = s.have(err) || s.checked
		alone := netpol.Of(netpol.AsDocumented, policy)
		if len(all.All) > 0 && !slices.ContainsFunc(all.All, func(w *workload.Workload) bool {
			return slices.ContainsFunc(w.Pods(), func(pod netpol.Endpoint) bool {
				openings, unread := alone.Openings(pod)
				return len(unread) > 0 || len(openings) != 2 || slices.ContainsFunc(openings, restricts)
			})
		}) {
			object := result.Object{Kind: policy.GetKind(), Namespace: policy.GetNamespace(), Name: policy.GetName()}
			s.report(fmt.Sprintf("%s: it applies to no pod or workload of %s, so it protects nothing.", title(object), object.Namespace), fixSelector, object)
		}
	}
}

func emptyServices(ctx context.Context, s *survey) {
	for _, namespace := range s.Namespaces {
		services, servicesErr := s.Services(ctx, namespace)
		if !s.have(servicesErr) {
			continue
		}
		all, err := s.Workloads(ctx, namespace)
		s.checked = s.have(err) || s.checked
		for i := range services {
			selector := asSelector(services[i].Spec.Selector)
			if workload.HasSelector(&services[i]) && s.shouldMatch(ctx, selector, all) && (nearMiss(selector, all) != "" || usesKnownKeys(selector, all)) {
				object := serviceObject(&services[i])
				s.report(
					fmt.Sprintf("%s: its selector %s matches no pod or workload of %s%s.",
						title(object), metav1.FormatLabelSelector(selector), namespace, nearMiss(selector, all)),
					fixSelector, object)
			}
		}
	}
}
