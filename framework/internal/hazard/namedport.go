package hazard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

func undeclaredPorts(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	for _, rule := range netpol.Rules(&policy.Spec) {
		for _, port := range rule.Ports {
			name, named := netpol.PortName(port)
			if !named {
				continue
			}
			pods, err := s.destinations(ctx, policy, rule)
			complete := s.have(err)
			declared := slices.ContainsFunc(pods, func(pod *workload.Workload) bool { return declares(pod, port) })
			s.checked = s.checked || complete || declared
			// With no pod at all, the workload may just not be running now.
			if complete && !declared && len(pods) > 0 && !s.mayHaveUnseenDestinations(ctx, policy, rule, pods[0].Namespace) {
				s.reportIn(policy, ruleField(rule),
					fmt.Sprintf("%s names the port %s/%s, which none of its destinations (such as %s) declares, so that port allows nothing.",
						rule, name, netpol.Protocol(port), pods[0].Title()),
					"Use the container port's name or number, declare the port on the pod, or remove the rule if it is not needed.", pods[0].Object())
			}
		}
	}
}

// mayHaveUnseenDestinations reports whether a rule's ports may be for pods of a namespace that the input does not show.
func (s *survey) mayHaveUnseenDestinations(ctx context.Context, policy *networkingv1.NetworkPolicy, rule netpol.Rule, namespace string) bool {
	peers := rule.Peers
	if rule.Direction == networkingv1.PolicyTypeIngress {
		peers = []networkingv1.NetworkPolicyPeer{{PodSelector: &policy.Spec.PodSelector}}
	}
	return slices.ContainsFunc(peers, func(peer networkingv1.NetworkPolicyPeer) bool {
		selector := cmp.Or(peer.PodSelector, &metav1.LabelSelector{})
		return s.mayBeUnread(namespace, selector) || s.isForOperands(ctx, namespace, selector)
	})
}

// declares reports whether a rule's port covers any container port of the pod.
func declares(pod *workload.Workload, port networkingv1.NetworkPolicyPort) bool {
	return slices.ContainsFunc(pod.Ports, func(p corev1.ContainerPort) bool {
		return netpol.PortMatches(port, pod.Ports, p.ContainerPort, workload.OrTCP(p.Protocol))
	})
}
