package hazard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Each selection returns the pods that it found even with an error, which then
// says why there may be more. Host-networked pods are included.

// subjects returns the pods that a policy applies to.
func (s *survey) subjects(ctx context.Context, policy *networkingv1.NetworkPolicy) ([]*workload.Workload, error) {
	return s.matching(ctx, policy.Namespace, &policy.Spec.PodSelector)
}

// destinations returns the pods whose ports a rule speaks of.
func (s *survey) destinations(ctx context.Context, policy *networkingv1.NetworkPolicy, rule netpol.Rule) ([]*workload.Workload, error) {
	if rule.Direction == networkingv1.PolicyTypeIngress {
		return s.subjects(ctx, policy)
	}
	peers := rule.Peers
	if len(peers) == 0 {
		peers = []networkingv1.NetworkPolicyPeer{{NamespaceSelector: &metav1.LabelSelector{}}}
	}
	var all []*workload.Workload
	var gap error
	for _, peer := range peers {
		pods, err := s.peers(ctx, policy, peer)
		all, gap = append(all, pods...), cmp.Or(gap, err)
	}
	return all, gap
}

// peers returns the pods that the selectors of one peer match.
func (s *survey) peers(ctx context.Context, policy *networkingv1.NetworkPolicy, peer networkingv1.NetworkPolicyPeer) ([]*workload.Workload, error) {
	switch {
	case peer.NamespaceSelector != nil:
		// Every namespace's policies tend to repeat the same few peers.
		return s.selections.Get(peer.String(), func() ([]*workload.Workload, error) { return s.acrossNamespaces(ctx, peer) })
	case peer.PodSelector != nil:
		return s.matching(ctx, policy.Namespace, peer.PodSelector)
	default:
		return nil, nil
	}
}

func (s *survey) acrossNamespaces(ctx context.Context, peer networkingv1.NetworkPolicyPeer) ([]*workload.Workload, error) {
	var all []*workload.Workload
	var gap error
	candidates, listed := netpol.NamedNamespaces(peer.NamespaceSelector)
	if !listed {
		if candidates = s.NamespacesSelected(peer.NamespaceSelector); len(candidates) == len(s.Namespaces) && peer.PodSelector != nil {
			candidates, gap = s.NamespacesWithPods(ctx, peer.PodSelector)
		}
		if s.Dump != nil {
			gap = fmt.Errorf("a selector may match namespaces outside the dump, whose %w", &kube.NotCollectedError{Kind: "Pod"})
		}
	}
	needsLabels := netpol.NeedsNamespaceLabels(peer.NamespaceSelector)
	for _, namespace := range candidates {
		labels, known := s.Labels(namespace)
		if s.Dump != nil && needsLabels && !known {
			gap = cmp.Or[error](gap, &kube.NotCollectedError{Kind: "Namespace", Name: namespace})
		} else if netpol.SelectsNamespace(peer.NamespaceSelector, namespace, labels) {
			pods, err := s.matching(ctx, namespace, cmp.Or(peer.PodSelector, &metav1.LabelSelector{}))
			all, gap = append(all, pods...), cmp.Or(gap, err)
		}
	}
	return all, gap
}

func (s *survey) matching(ctx context.Context, namespace string, selector *metav1.LabelSelector) ([]*workload.Workload, error) {
	all, err := s.Workloads(ctx, namespace)
	return slices.DeleteFunc(all.Selected(selector), func(w *workload.Workload) bool { return w.Historical }), err
}
