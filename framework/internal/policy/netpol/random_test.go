package netpol

import (
	"math/rand/v2"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// random draws policies from a world small enough to try every connection in.
type random struct{ *rand.Rand }

func seeded() random { return random{rand.New(rand.NewPCG(1, 2))} }

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

func upTo[T any](r random, most int, draw func() T) []T {
	items := make([]T, r.IntN(most+1))
	for i := range items {
		items[i] = draw()
	}
	return items
}

func (r random) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{
		MatchLabels: pick(r, nil, nil, map[string]string{"k": pick(r, "a", "b")}),
		MatchExpressions: upTo(r, 1, func() metav1.LabelSelectorRequirement {
			values := pick(r, []string{"a"}, []string{"b"}, []string{"a", "b"})
			return pick(r,
				metav1.LabelSelectorRequirement{Key: "k", Operator: metav1.LabelSelectorOpIn, Values: values},
				metav1.LabelSelectorRequirement{Key: "k", Operator: metav1.LabelSelectorOpNotIn, Values: values},
				metav1.LabelSelectorRequirement{Key: "k", Operator: metav1.LabelSelectorOpExists},
				metav1.LabelSelectorRequirement{Key: "k", Operator: metav1.LabelSelectorOpDoesNotExist})
		}),
	}
}

func (r random) peer() networkingv1.NetworkPolicyPeer {
	return pick(r,
		networkingv1.NetworkPolicyPeer{PodSelector: r.selector()},
		networkingv1.NetworkPolicyPeer{NamespaceSelector: r.selector()},
		networkingv1.NetworkPolicyPeer{PodSelector: r.selector(), NamespaceSelector: r.selector()},
		networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: "192.0.2.0/30", Except: pick(r, nil, []string{"192.0.2.0/31"}, []string{"192.0.2.2/31"})}})
}

func (r random) port() networkingv1.NetworkPolicyPort {
	protocol := pick(r, nil, new(corev1.ProtocolTCP), new(corev1.ProtocolUDP))
	return pick(r,
		networkingv1.NetworkPolicyPort{Protocol: protocol},
		networkingv1.NetworkPolicyPort{Protocol: protocol, Port: new(intstr.FromString("web"))},
		networkingv1.NetworkPolicyPort{Protocol: protocol, Port: new(intstr.FromInt32(pick[int32](r, 80, 81)))},
		networkingv1.NetworkPolicyPort{Protocol: protocol, Port: new(intstr.FromInt32(80)), EndPort: new(pick[int32](r, 80, 81))})
}

func (r random) spec() networkingv1.NetworkPolicySpec {
	return networkingv1.NetworkPolicySpec{
		PodSelector: *r.selector(),
		Ingress: upTo(r, 3, func() networkingv1.NetworkPolicyIngressRule {
			return networkingv1.NetworkPolicyIngressRule{From: upTo(r, 3, r.peer), Ports: upTo(r, 2, r.port)}
		}),
		Egress: upTo(r, 2, func() networkingv1.NetworkPolicyEgressRule {
			return networkingv1.NetworkPolicyEgressRule{To: upTo(r, 3, r.peer), Ports: upTo(r, 2, r.port)}
		}),
	}
}

var labellings = []map[string]string{nil, {"k": "a"}, {"k": "b"}, {"k": "c"}}

// ingressVerdicts tries every kind of source and port on a pod under spec.
func ingressVerdicts(spec networkingv1.NetworkPolicySpec) []bool {
	var sources []Endpoint
	for _, address := range []string{"192.0.2.0", "192.0.2.2", "192.0.2.4"} {
		sources = append(sources, Endpoint{External: true, IP: netip.MustParseAddr(address)})
	}
	for _, namespace := range []string{"own", "other"} {
		for _, podLabels := range labellings {
			for _, namespaceLabels := range labellings {
				sources = append(sources, Endpoint{Namespace: namespace, Name: "source", Labels: podLabels, NamespaceLabels: namespaceLabels})
			}
		}
	}
	target := Endpoint{Namespace: "own", Name: "target", Ports: []corev1.ContainerPort{
		{Name: "web", ContainerPort: 90}, {Name: "web", ContainerPort: 90, Protocol: corev1.ProtocolUDP},
		{Name: "misnamed", ContainerPort: 91}, {Name: "misnamed", ContainerPort: 91, Protocol: corev1.ProtocolUDP},
	}}
	policies := documented(policy("own", "p", spec))
	var verdicts []bool
	for _, source := range sources {
		for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP} {
			for _, port := range []int32{80, 81, 82, 83, 90, 91} {
				verdicts = append(verdicts, policies.Decide(source, target, port, protocol).Allowed)
			}
		}
	}
	return verdicts
}
