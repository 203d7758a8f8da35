package netpol

import (
	"net/netip"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) networkingv1.NetworkPolicySpec {
	t.Helper()
	var spec networkingv1.NetworkPolicySpec
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func policy(namespace, name string, spec networkingv1.NetworkPolicySpec) networkingv1.NetworkPolicy {
	return networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: spec}
}

// documented reads NetworkPolicies as Kubernetes documents them.
func documented(policies ...networkingv1.NetworkPolicy) Policies {
	var objects []client.Object
	for i := range policies {
		objects = append(objects, &policies[i])
	}
	return Of(AsDocumented, objects...)
}

var (
	web = Endpoint{
		Namespace: "shop", Name: "web", Labels: map[string]string{"app": "web"},
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 80}},
	}
	db = Endpoint{
		Namespace: "shop", Name: "db", Labels: map[string]string{"app": "db"},
		Ports: []corev1.ContainerPort{{Name: "sql", ContainerPort: 80}},
	}
	scraper = Endpoint{
		Namespace: "ops", Name: "scraper", Labels: map[string]string{"app": "web"},
		NamespaceLabels: map[string]string{"team": "ops"}, IP: netip.MustParseAddr("10.1.0.5"),
	}
	agent   = Endpoint{Namespace: "shop", Name: "agent", HostNetwork: true}
	outside = Endpoint{External: true, IP: netip.MustParseAddr("192.0.2.7")}
)

func TestDecideOnPort80(t *testing.T) {
	const allowed, denied = "allowed by p, ", "denied on "
	for _, tc := range []struct {
		name, spec string
		from, to   Endpoint
		want       string
	}{
		{"ingress is isolated by default", ``, web, db, "denied on ingress: shop/db is isolated by p, and no rule admits 80/TCP from shop/web"},
		{"egress is not", ``, web, outside, "allowed because no policy isolates shop/web for egress or 192.0.2.7 for ingress"},
		{"an egress rule implies both types", `egress: [{}]`, web, db, denied + "ingress"},
		{"rules of an unlisted type are idle", `policyTypes: [Ingress], egress: [{ports: [{port: 1}]}]`, web, scraper, "allowed because"},
		{"an unselected pod", `podSelector: {matchLabels: {app: web}}`, web, db, "allowed because"},
		{"a pod reaches itself", ``, db, db, "allowed because"},
		{"an empty rule", `ingress: [{}]`, outside, db, allowed + "ingress rule 0, any peer"},
		{"both ends allow", `ingress: [{}], egress: [{}]`, web, db, allowed + "egress rule 0, any peer, and by p, ingress rule 0, any peer"},
		{"only the target allows", `policyTypes: [Ingress, Egress], ingress: [{}]`, web, db, denied + "egress: shop/web"},
		{"a pod selector stays in its namespace", `ingress: [{from: [{podSelector: {}}]}]`, scraper, db, denied},
		{"peers add up", `ingress: [{from: [{podSelector: {}}, {namespaceSelector: {matchLabels: {team: ops}}}]}]`, scraper, db, allowed + "ingress rule 0, peer 1"},
		{"two selectors must both match", `ingress: [{from: [{podSelector: {matchLabels: {app: db}}, namespaceSelector: {}}]}]`, scraper, db, denied},
		{"the name label is implied", `ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ops}}}]}]`, scraper, db, allowed},
		{"all namespaces is not the outside", `ingress: [{from: [{namespaceSelector: {}}]}]`, outside, db, denied},
		{"nor the host network", `ingress: [{from: [{namespaceSelector: {}}]}]`, agent, db, denied},
		{"the host network is not isolated", ``, web, agent, "allowed because"},
		{"an ipBlock", `ingress: [{from: [{ipBlock: {cidr: 192.0.2.0/24}}]}]`, outside, db, allowed},
		{"its exception", `ingress: [{from: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.4/30]}}]}]`, outside, db, denied},
		{"an ipBlock on a pod", `ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]`, scraper, db, allowed + "ingress rule 0, peer 0 (an ipBlock"},
		{"a selector is the better reason", `ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}, {namespaceSelector: {}}]}]`, scraper, db, allowed + "ingress rule 0, peer 1"},
		{"another protocol", `ingress: [{ports: [{port: 80, protocol: UDP}]}]`, web, db, denied},
		{"a protocol alone", `ingress: [{ports: [{protocol: TCP}]}]`, web, db, allowed},
		{"the end of a range", `ingress: [{ports: [{port: 70, endPort: 79}]}, {ports: [{port: 70, endPort: 80}]}]`, web, db, allowed + "ingress rule 1"},
		{"a name is the destination's", `policyTypes: [Egress], egress: [{ports: [{port: sql}]}]`, web, db, allowed},
		{"not the source's", `policyTypes: [Egress], egress: [{ports: [{port: http}]}]`, web, db, denied},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := documented(policy("shop", "p", parse(t, tc.spec))).Decide(tc.from, tc.to, 80, corev1.ProtocolTCP)
			if !strings.HasPrefix(got.String(), tc.want) || got.Allowed != strings.HasPrefix(tc.want, "allowed") {
				t.Errorf("got %q (Allowed %t), want %q", got, got.Allowed, tc.want)
			}
		})
	}
}

func TestDenialNamesEveryIsolatingPolicy(t *testing.T) {
	policies := []networkingv1.NetworkPolicy{
		policy("shop", "b", parse(t, ``)), policy("shop", "a", parse(t, ``)), policy("ops", "c", parse(t, `policyTypes: [Egress]`)),
	}
	want := "denied on egress: ops/scraper is isolated by c, and no rule admits 53/UDP to shop/db; " +
		"and on ingress: shop/db is isolated by a, b, and no rule admits 53/UDP from ops/scraper"
	if got := documented(policies...).Decide(scraper, db, 53, corev1.ProtocolUDP).String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPodEndpointCountsSidecarPorts(t *testing.T) {
	got := PodEndpoint(&corev1.Pod{Spec: corev1.PodSpec{InitContainers: []corev1.Container{
		{Ports: []corev1.ContainerPort{{Name: "init"}}},
		{Ports: []corev1.ContainerPort{{Name: "sidecar"}}, RestartPolicy: new(corev1.ContainerRestartPolicyAlways)},
	}}}, nil).Ports
	if len(got) != 1 || got[0].Name != "sidecar" {
		t.Errorf("got %v, want only the sidecar's port", got)
	}
}
