package hazard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

func hostNetworkSelectors(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	pods, err := s.subjects(ctx, policy)
	s.checked = s.have(err) || s.checked
	if i := slices.IndexFunc(pods, onHostNetwork); i >= 0 && requiresALabel(&policy.Spec.PodSelector) {
		s.reportIn(policy, "spec.podSelector",
			fmt.Sprintf("its podSelector matches %s, which is on the host network, where most network plugins apply no policy.",
				pods[i].Title()),
			"Take the pod off the host network, or leave it out of the selector and protect it with the node's firewall.", pods[i].Object())
	}

	for _, rule := range netpol.Rules(&policy.Spec) {
		if slices.ContainsFunc(rule.Peers, admitsNodes) {
			continue
		}
		for index, peer := range rule.Peers {
			pods, err := s.peers(ctx, policy, peer)
			complete := s.have(err)
			s.checked = s.checked || complete
			i := slices.IndexFunc(pods, onHostNetwork)
			if i < 0 {
				continue
			}
			// A peer for whole namespaces is not aimed at the odd node agent in them.
			if requiresALabel(peer.PodSelector) || complete && !slices.ContainsFunc(pods, func(pod *workload.Workload) bool { return !pod.HostNetwork }) {
				s.reportIn(policy, peerField(rule, index),
					fmt.Sprintf("%s peer %d selects %s, which is on the host network: "+
						"it has its node's address, and most network plugins match it to no selector.",
						rule, index, pods[i].Title()),
					"In that peer's place, admit the nodes with an ipBlock or your plugin's own policy, or open the port to every peer.",
					pods[i].Object())
			}
		}
	}
}

func onHostNetwork(pod *workload.Workload) bool {
	return pod.HostNetwork
}

// requiresALabel tells a selector that picks pods from one that takes all, or all
// but some.
func requiresALabel(selector *metav1.LabelSelector) bool {
	return selector != nil && !netpol.Selects(selector, nil)
}

// admitsNodes recognises the usual fixes: an ipBlock, or one of the
// policy-group labels that OpenShift matches to host-network traffic.
func admitsNodes(peer networkingv1.NetworkPolicyPeer) bool {
	return peer.IPBlock != nil || strings.Contains(metav1.FormatLabelSelector(peer.NamespaceSelector), "policy-group")
}
