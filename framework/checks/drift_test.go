package checks

import (
	"testing"

	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

func TestAWideningChangesNothingButForOurPeer(t *testing.T) {
	nobody := networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{widenedLabel: "true"}}}
	for spec, ways := range map[string]int{
		"{policyTypes: [Ingress]}":                                      1,
		"{policyTypes: [Egress], ingress: [{from: [podSelector: {}]}]}": 1,
		"{policyTypes: [Ingress, Egress], ingress: [{}]}":               1,
		"{ingress: [{ports: [port: 1]}]}":                               1,
		"{ingress: [{from: [namespaceSelector: {}]}]}":                  2,
		"{ingress: [{ports: [port: 1]}, {from: [ipBlock: {cidr: 192.0.2.0/24}]}], egress: [{to: [ipBlock: {cidr: 192.0.2.0/24}]}]}": 4,
	} {
		g, original := NewWithT(t), &networkingv1.NetworkPolicy{}
		g.Expect(yaml.UnmarshalStrict([]byte(spec), &original.Spec)).To(Succeed())
		g.Expect(asItWas(original, original)).To(Succeed())
		for _, way := range widenings {
			if widened := original.DeepCopy(); way.apply(&widened.Spec, nobody) {
				ways--
				g.Expect(asItWas(original, widened)).NotTo(Succeed(), spec)
				g.Expect(netpol.Differences(original.Spec, widened.Spec)).To(Or(BeEmpty(), HaveEach(MatchRegexp("^also allows .*"+widenedLabel))), spec)
			}
		}
		g.Expect(ways).To(BeZero(), spec)
	}
}
