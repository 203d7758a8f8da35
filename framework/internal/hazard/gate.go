package hazard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// gatedPods finds a webhook that must be up for its own pods to be admitted.
func gatedPods(ctx context.Context, s *survey, one *server) {
	for _, c := range one.callers {
		hook := c.Admission
		if hook == nil || one.Service.Name == "" || !failsClosedOnNewPods(hook) {
			s.checked = true
			continue
		}
		if !s.have(one.gap) || !s.takesNamespace(ctx, hook, one.Service.Namespace) {
			continue
		}
		isExempt := func(pod netpol.Endpoint) bool {
			return !netpol.Selects(cmp.Or(hook.ObjectSelector, &metav1.LabelSelector{}), pod.Labels)
		}
		if len(one.backends) > 0 && !slices.ContainsFunc(podsOf(one.backends), isExempt) {
			w := one.backends[0]
			s.report(
				fmt.Sprintf("%s: its webhook %s fails closed on new pods, those of its own server %s among them, "+
					"so it cannot come back once they are gone.",
					title(c.Object()), hook.Name, w.Title()),
				fmt.Sprintf("Exempt them with a namespaceSelector (%s NotIn %s) or an objectSelector, or set failurePolicy to Ignore.",
					corev1.LabelMetadataName, w.Namespace),
				c.Object(), w.Object())
		}
	}
}

// failsClosedOnNewPods is false of a webhook with matchConditions, which are not evaluated and may exempt any pod.
func failsClosedOnNewPods(hook *admissionv1.ValidatingWebhook) bool {
	isForNewPods := func(rule admissionv1.RuleWithOperations) bool {
		return lists(rule.Operations, admissionv1.Create) &&
			lists(rule.APIGroups, corev1.GroupName) &&
			lists(rule.APIVersions, "v1") &&
			lists(rule.Resources, "pods", "pods/*", "*/*") &&
			ptr.Deref(rule.Scope, admissionv1.AllScopes) != admissionv1.ClusterScope
	}
	return ptr.Deref(hook.FailurePolicy, admissionv1.Fail) == admissionv1.Fail &&
		len(hook.MatchConditions) == 0 &&
		slices.ContainsFunc(hook.Rules, isForNewPods)
}

// takesNamespace is false if that rests on labels that are not known, or that some program may add once it runs.
func (s *survey) takesNamespace(ctx context.Context, hook *admissionv1.ValidatingWebhook, name string) bool {
	selector := cmp.Or(hook.NamespaceSelector, &metav1.LabelSelector{})
	labels, known := s.Labels(name)
	if !netpol.SelectsNamespace(selector, name, labels) {
		s.checked = true
		return false
	}
	if netpol.NeedsNamespaceLabels(selector) && (!known || !kube.IsStored(s.Objects[name]) && s.mayWrite(ctx, "namespaces", name, corev1.GroupName)) {
		return s.have(&kube.NotCollectedError{Kind: "Namespace", Name: name})
	}
	s.checked = true
	return true
}

// lists reports whether a rule's list has a wildcard, or one of some entries.
func lists[T ~string](list []T, wanted ...T) bool {
	return slices.ContainsFunc(list, func(entry T) bool { return entry == "*" || slices.Contains(wanted, entry) })
}

func podsOf(all []*workload.Workload) (pods []netpol.Endpoint) {
	for _, w := range all {
		pods = append(pods, w.Pods()...)
	}
	return pods
}
