package manifests

import (
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/applyconfigurations"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clientgotesting "k8s.io/client-go/testing"
)

// The tracker merges with the API server's own field manager and schema.
func TestApplyingAPolicyUndoesAnotherManagersWidening(t *testing.T) {
	resource := networkingv1.SchemeGroupVersion.WithResource("networkpolicies")
	policies := load(t).Policies
	for name, widen := range map[string]func(*networkingv1.NetworkPolicySpec){
		"ingress rule": func(spec *networkingv1.NetworkPolicySpec) {
			spec.Ingress = append(spec.Ingress, networkingv1.NetworkPolicyIngressRule{})
		},
		"egress rule": func(spec *networkingv1.NetworkPolicySpec) {
			spec.Egress = append(spec.Egress, networkingv1.NetworkPolicyEgressRule{})
		},
		"selector":     func(spec *networkingv1.NetworkPolicySpec) { spec.PodSelector.MatchLabels["other"] = "pods" },
		"policy types": func(spec *networkingv1.NetworkPolicySpec) { spec.PolicyTypes = []networkingv1.PolicyType{"Ingress"} },
	} {
		server := clientgotesting.NewFieldManagedObjectTracker(clientgoscheme.Scheme,
			clientgoscheme.Codecs.UniversalDecoder(), applyconfigurations.NewTypeConverter(clientgoscheme.Scheme))
		apply := func(policy *Object) *networkingv1.NetworkPolicy {
			must(t, server.Apply(resource, policy.DeepCopy(), Namespace, metav1.PatchOptions{FieldManager: "operator", Force: new(true)}))
			stored, err := server.Get(resource, Namespace, policy.GetName())
			must(t, err)
			return stored.(*networkingv1.NetworkPolicy)
		}
		for _, policy := range policies {
			before := apply(policy)
			widened := before.DeepCopy()
			widen(&widened.Spec)
			must(t, server.Update(resource, widened, Namespace, metav1.UpdateOptions{FieldManager: "someone"}))
			if after := apply(policy); !equality.Semantic.DeepEqual(before.Spec, after.Spec) {
				t.Errorf("%s, %s: left as %+v", policy.GetName(), name, after.Spec)
			}
		}
	}
}
