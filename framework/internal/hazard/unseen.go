package hazard

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// mayBeUnread reports whether a selector may be for a workload that could not be read.
func (s *survey) mayBeUnread(namespace string, selector *metav1.LabelSelector) bool {
	ofTemplate := &metav1.LabelSelector{MatchLabels: workload.OfEveryReplica(selector.MatchLabels), MatchExpressions: selector.MatchExpressions}
	return s.Dump.MayHidePods(namespace, ofTemplate)
}

// mayBeMade reports whether a selector may be for what an operator makes when it runs.
func (s *survey) mayBeMade(ctx context.Context, namespace string, selector *metav1.LabelSelector) bool {
	return s.Dump != nil && s.Dump.ShipsOperator() || s.isForOperands(ctx, namespace, selector)
}

// isForOperands reports whether a selector looks meant for the pods of a custom resource, and the input does not show those.
func (s *survey) isForOperands(ctx context.Context, namespace string, selector *metav1.LabelSelector) bool {
	if s.Dump == nil {
		return false
	}
	return slices.ContainsFunc(s.Dump.CustomResources(namespace), func(resource dump.CustomResource) bool {
		if makesNoPods.MatchString(resource.Kind) || requiresALabel(selector) && !pointsAt(selector, resource) {
			return false
		}
		return !resource.Stored || s.List(ctx, &corev1.PodList{}, client.InNamespace(namespace), client.Limit(1)) != nil
	})
}

// makesNoPods matches the kinds that are often named after a workload that they only refer to.
var makesNoPods = regexp.MustCompile(`(Policy|Route|Monitor|Rule|Certificate|Issuer|Secret|VirtualService|ScaledObject|Autoscaler|` +
	`Middleware|CustomResourceDefinition|APIService|ClusterServiceVersion)$`)

// pointsAt goes by how operators label pods: with the resource's name or kind, or with keys in the domain of its API.
func pointsAt(selector *metav1.LabelSelector, resource dump.CustomResource) (points bool) {
	values := map[string][]string{}
	for key, value := range selector.MatchLabels {
		values[key] = []string{value}
	}
	for _, term := range selector.MatchExpressions {
		if term.Operator == metav1.LabelSelectorOpIn || term.Operator == metav1.LabelSelectorOpExists {
			values[term.Key] = term.Values
		}
	}
	kind := strings.ToLower(resource.Kind)
	names := func(value string) bool {
		return strings.Contains("-"+value+"-", "-"+resource.Name+"-") || value == kind
	}
	for key, wanted := range values {
		domain, last, _ := strings.Cut(key, "/")
		isOwnKey := strings.HasSuffix("."+resource.Group, "."+domain) || strings.HasSuffix(domain, "."+resource.Group)
		isForAnother := slices.ContainsFunc(wanted, func(value string) bool { return last == kind || isMisspelt(value, resource.Name) })
		switch {
		case slices.ContainsFunc(wanted, names):
			points = true
		case isOwnKey && isForAnother:
			return false
		case isOwnKey:
			points = true
		}
	}
	return points
}

// anywhere returns the workloads of every namespace that a selector matches.
func (s *survey) anywhere(ctx context.Context, selector *metav1.LabelSelector) []*workload.Workload {
	all, _ := s.peers(ctx, nil, networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{}, PodSelector: selector})
	return all
}

// elsewhere returns a workload of another namespace that a selector matches, or nil.
func (s *survey) elsewhere(ctx context.Context, namespace string, selector *metav1.LabelSelector) *workload.Workload {
	all := s.anywhere(ctx, selector)
	if at := slices.IndexFunc(all, func(w *workload.Workload) bool { return s.areApart(namespace, w.Namespace) }); at >= 0 {
		return all[at]
	}
	return nil
}

// isEmbedded reports whether a manifest is among those that an operator carries in its program, and gives a namespace when it applies them.
func (s *survey) isEmbedded(object result.Object) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(s.Dump.Locate(object, "").File), "/"), "bindata")
}

// areApart is false if either namespace was only assumed, and so may be the other once the manifests are applied.
func (s *survey) areApart(a, b string) bool {
	return a != b && !s.Dump.IsAssumed(a) && !s.Dump.IsAssumed(b)
}
