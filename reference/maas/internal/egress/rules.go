// Package egress works out the egress rules of maas-api from a Config.
package egress

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
)

var apiServerPorts = []networkingv1.NetworkPolicyPort{port(corev1.ProtocolTCP, 443), port(corev1.ProtocolTCP, 6443)}

// Rules returns the default or the replacement rules, and after them the additional ones.
// It fails if a rule is too broad for a restricted policy.
func Rules(spec v1alpha1.ConfigSpec) ([]networkingv1.NetworkPolicyEgressRule, error) {
	base, additional := spec.NetworkPolicyEgressRules, spec.NetworkPolicyAdditionalEgressRules
	if len(base) == 0 {
		return slices.Concat(defaultRules(), additional), nil
	}
	if err := validateRestricted("networkPolicyEgressRules", base); err != nil {
		return nil, err
	}
	if err := validateRestricted("networkPolicyAdditionalEgressRules", additional); err != nil {
		return nil, err
	}
	return slices.Concat(base, additional), nil
}

func defaultRules() []networkingv1.NetworkPolicyEgressRule {
	dns := networkingv1.NetworkPolicyEgressRule{
		To: []networkingv1.NetworkPolicyPeer{{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "openshift-dns"}},
			PodSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{"dns.operator.openshift.io/daemonset-dns": "default"}},
		}},
		Ports: []networkingv1.NetworkPolicyPort{
			port(corev1.ProtocolUDP, 53), port(corev1.ProtocolTCP, 53),
			port(corev1.ProtocolUDP, 5353), port(corev1.ProtocolTCP, 5353),
		},
	}
	apiServer := networkingv1.NetworkPolicyEgressRule{Ports: apiServerPorts}
	allowAll := networkingv1.NetworkPolicyEgressRule{}
	return []networkingv1.NetworkPolicyEgressRule{dns, apiServer, allowAll}
}

func port(protocol corev1.Protocol, number int32) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromInt32(number))}
}
