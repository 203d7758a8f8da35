package dump

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// validatePolicy refuses the slips in a manifest that the API server would,
// and that would otherwise read as a valid policy with another meaning.
func validatePolicy(spec *networkingv1.NetworkPolicySpec) error {
	for _, policyType := range spec.PolicyTypes {
		if policyType != networkingv1.PolicyTypeIngress && policyType != networkingv1.PolicyTypeEgress {
			return fmt.Errorf("policy type %q is not Ingress or Egress", policyType)
		}
	}
	if _, err := metav1.LabelSelectorAsSelector(&spec.PodSelector); err != nil {
		return fmt.Errorf("podSelector: %w", err)
	}
	for _, rule := range netpol.Rules(spec) {
		for _, port := range rule.Ports {
			if err := validatePort(port); err != nil {
				return fmt.Errorf("%s: %w", rule, err)
			}
		}
		for i, peer := range rule.Peers {
			if err := validatePeer(peer); err != nil {
				return fmt.Errorf("%s peer %d: %w", rule, i, err)
			}
		}
	}
	return nil
}

func validatePort(port networkingv1.NetworkPolicyPort) error {
	if protocol := netpol.Protocol(port); !slices.Contains([]corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP}, protocol) {
		return fmt.Errorf("protocol %q is not TCP, UDP or SCTP", protocol)
	}
	if name, named := netpol.PortName(port); named && len(validation.IsValidPortName(name)) > 0 {
		return fmt.Errorf("port %q is neither a valid name nor a number without quotes", name)
	}
	return nil
}

func validatePeer(peer networkingv1.NetworkPolicyPeer) error {
	for _, selector := range []*metav1.LabelSelector{peer.PodSelector, peer.NamespaceSelector} {
		if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
			return err
		}
	}
	if peer.IPBlock == nil {
		return nil
	}
	for _, cidr := range append([]string{peer.IPBlock.CIDR}, peer.IPBlock.Except...) {
		if _, err := netip.ParsePrefix(cidr); err != nil {
			return fmt.Errorf("%q is not a CIDR such as 10.0.0.0/8", cidr)
		}
	}
	return nil
}
