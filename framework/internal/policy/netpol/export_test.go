package netpol

import (
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Documented reads NetworkPolicies as Kubernetes documents them.
func Documented(policies ...networkingv1.NetworkPolicy) Policies {
	var objects []client.Object
	for i := range policies {
		objects = append(objects, &policies[i])
	}
	return Of(AsDocumented, objects...)
}

// RandomSets returns seeded sets of one to four policies in the given namespaces. They select by the label k,
// and name the ports 80, 81 and "web".
func RandomSets(count int, namespaces ...string) [][]networkingv1.NetworkPolicy {
	r, sets := seeded(), make([][]networkingv1.NetworkPolicy, count)
	ingress, egress := networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress
	for i := range sets {
		for j := range 1 + r.IntN(4) {
			spec := r.spec()
			spec.PolicyTypes = pick(r, nil, []networkingv1.PolicyType{ingress}, []networkingv1.PolicyType{egress}, []networkingv1.PolicyType{ingress, egress})
			// Kubernetes ignores the rules of a direction that policyTypes leaves out, and Cilium enforces them.
			if !Isolates(&spec, ingress) {
				spec.Ingress = nil
			}
			if !Isolates(&spec, egress) {
				spec.Egress = nil
			}
			sets[i] = append(sets[i], policy(pick(r, namespaces...), fmt.Sprintf("set-%d-%d", i, j), spec))
		}
	}
	return sets
}
