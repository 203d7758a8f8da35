package operand

import (
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/egress"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

func egressPolicy(spec v1alpha1.ConfigSpec, _ platform.Telemetry) (Content, error) {
	if spec.MaasAPIEgressNetworkPolicy == v1alpha1.EgressPolicyDisabled {
		return nil, nil
	}
	rules, err := egress.Rules(spec)
	if err != nil {
		return nil, err
	}
	policy, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{
			"app.kubernetes.io/name":      "maas-api",
			"app.kubernetes.io/component": "api",
			"app.kubernetes.io/part-of":   "models-as-a-service",
		}},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
		Egress:      rules,
	})
	return Content{"spec": policy}, err
}
