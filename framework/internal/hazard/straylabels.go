package hazard

import (
	"context"
	"fmt"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// addOns are the names by which other projects label the pods that policies often admit.
var addOns = []string{"coredns", "node-local-dns", "prometheus", "ingress-nginx", "traefik", "ingressgateway", "istio-ingressgateway", "istiod"}

// strayLabels returns the policy's own labels among those that a peer asks for, if the peer is plainly for somebody else's pods.
// kustomize adds its common labels to every selector, whatever that is for.
func (s *survey) strayLabels(ctx context.Context, policy *networkingv1.NetworkPolicy, rule netpol.Rule, index int) labels.Set {
	peer := rule.Peers[index]
	if peer.NamespaceSelector == nil || peer.PodSelector == nil {
		return nil
	}
	stray, meant := labels.Set{}, peer.DeepCopy()
	for key, value := range peer.PodSelector.MatchLabels {
		if value != "" && (policy.Labels[key] == value || policy.Spec.PodSelector.MatchLabels[key] == value) {
			stray[key] = value
			delete(meant.PodSelector.MatchLabels, key)
		}
	}
	if len(stray) == 0 {
		return nil
	}
	if matched, _ := s.peers(ctx, policy, peer); len(matched) > 0 {
		return nil
	}
	// What is installed beside the policy may well have its labels.
	own, _ := s.Labels(policy.Namespace)
	isForeign := !netpol.SelectsNamespace(peer.NamespaceSelector, policy.Namespace, own)
	// Another application may be given the same team, but not the same name.
	isRenamed := slices.ContainsFunc([]string{"app", "app.kubernetes.io/name"}, func(key string) bool {
		field := peerField(rule, index) + ".podSelector.matchLabels"
		return stray[key] != "" && isForeign && s.Dump != nil && s.Dump.IsRewritten(policyObject(policy), field, key, stray[key])
	})
	if isRenamed || requiresALabel(meant.PodSelector) && s.isForKnownPods(ctx, *meant, isForeign) {
		return stray
	}
	return nil
}

// isForKnownPods is true of a peer for a platform's pods and, away from its policy's namespace, for an add-on's or any that are in the input.
func (s *survey) isForKnownPods(ctx context.Context, peer networkingv1.NetworkPolicyPeer, isForeign bool) bool {
	isForPlatform := slices.ContainsFunc(append(platform.DNSPods(), platform.Konnectivity()...), func(usual platform.Peer) bool {
		return netpol.Selects(peer.PodSelector, usual.Labels)
	})
	if isForPlatform || !isForeign {
		return isForPlatform
	}
	seen, _ := s.peers(ctx, nil, peer)
	return len(seen) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(peer.PodSelector.MatchLabels)), func(value string) bool {
		return slices.Contains(addOns, value)
	})
}

func fixStray(stray labels.Set) string {
	return fmt.Sprintf("Remove %s from that peer. kustomize adds commonLabels, and labels with includeSelectors, to every selector: "+
		"use labels with includeTemplates instead.", stray)
}
