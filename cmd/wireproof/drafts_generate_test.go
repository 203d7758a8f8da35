package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// generatedDump is manifests, and the pods that they would give.
type generatedDump struct {
	text     string
	pods     []endpoint
	policies []networkingv1.NetworkPolicy
}

var (
	namespaceLabels = map[string]labels.Set{"shop": {"team": "a"}, "bank": {"team": "b"}, "openshift-x": {}, "kube-system": {}, "later": {"team": "a"}}
	oddNames        = []string{"web", "web-ingress", "shop", "dns", "everyone", "123", "no", "a.b", "a-b", "stranger", "any-pod", "1e3", strings.Repeat("long-", 11) + "1"}
	podSelectors    = []string{
		`{}`, `{"matchLabels": {"app": "a"}}`, `{"matchLabels": {"app": "b"}}`, `{"matchLabels": {"tier": "true"}}`, `{"matchLabels": {"app": "c", "tier": ""}}`,
		`{"matchExpressions": [{"key": "app", "operator": "In", "values": ["a", "c"]}]}`,
		`{"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["b"]}]}`,
		`{"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}`,
		`{"matchLabels": {"apps.kubernetes.io/pod-index": "1"}}`,
	}
	namespaceSelectors = []string{
		`{}`, `{"matchLabels": {"team": "a"}}`, `{"matchLabels": {"kubernetes.io/metadata.name": "bank"}}`,
		`{"matchLabels": {"kubernetes.io/metadata.name": "openshift-x"}}`, `{"matchLabels": {"kubernetes.io/metadata.name": "YOUR_NAMESPACE"}}`,
		`{"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": ["shop", "Fill.Me"]}]}`,
		`{"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["a"]}]}`,
	}
	blocks = []string{
		`{"cidr": "0.0.0.0/0"}`, `{"cidr": "0.0.0.0/0", "except": ["192.0.2.0/24", "10.0.0.0/8"]}`, `{"cidr": "192.0.2.7/24", "except": ["192.0.2.129/25"]}`,
		`{"cidr": "::/0"}`, `{"cidr": "2001:db8::/32", "except": ["2001:db8:1::/48"]}`,
	}
	rulePorts = []string{
		`{"port": 443}`, `{"port": 6443}`, `{"port": 53, "protocol": "UDP"}, {"port": 53}`, `{"port": 8000, "endPort": 8443}`, `{"port": "metrics"}`,
		`{"port": "absent"}`, `{"protocol": "UDP"}`, `{"port": 9000, "protocol": "SCTP"}`, `{"port": 9000, "endPort": 9000}`,
	}
	forRoles = []string{
		`{"ports": [{"port": 443}, {"port": 6443}]}`, `{"ports": [{"port": 53}, {"port": 53, "protocol": "UDP"}]}`,
		`{"to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}}, "podSelector": {"matchLabels": {"k8s-app": "kube-dns"}}}],
		  "ports": [{"port": 53}, {"port": 53, "protocol": "UDP"}]}`,
	}
)

type generator struct{ *rand.Rand }

func (g generator) oneOf(all ...string) string { return all[g.IntN(len(all))] }

// rarely gives what no cluster would take.
func (g generator) rarely(placeholder, usual string) string {
	if g.IntN(100) == 0 {
		return placeholder
	}
	return usual
}

func (g generator) some(most int, one func() string) string {
	all := make([]string, g.IntN(most+1))
	for i := range all {
		all[i] = one()
	}
	return strings.Join(all, ", ")
}

func generateDump(seed uint64) (dump generatedDump, err error) {
	g := generator{rand.New(rand.NewPCG(seed, 26))}
	for _, namespace := range []string{"shop", "bank"} {
		dump.add(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q, "labels": %s}}`, namespace, asJSON(namespaceLabels[namespace]))
		for i, at := range g.Perm(len(oddNames))[:1+g.IntN(3)] {
			g.workload(&dump, namespace, g.rarely("RELEASE-NAME-web", oddNames[at]), string(rune('a'+i)))
		}
		for _, at := range g.Perm(len(oddNames))[:1+g.IntN(3)] {
			var policy networkingv1.NetworkPolicy
			if err := json.Unmarshal([]byte(dump.add("%s", g.policy(namespace, oddNames[at]))), &policy); err != nil {
				return dump, err
			}
			dump.policies = append(dump.policies, policy)
		}
	}
	return dump, nil
}

func (d *generatedDump) add(format string, args ...any) string {
	object := strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")
	d.text += "---\n" + object + "\n"
	return object
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (g generator) workload(dump *generatedDump, namespace, name, app string) {
	// One in ten shares the first one's label, so that their selectors overlap.
	if g.IntN(10) == 0 {
		app = "a"
	}
	own := labels.Merge(labels.Set{"app": app}, []labels.Set{{}, {"tier": "true"}, {"tier": ""}}[g.IntN(3)])
	selector := g.oneOf(`{"matchLabels": `+asJSON(own)+`}`, `{"matchLabels": {"app": "`+app+`"}}`,
		`{"matchExpressions": [{"key": "app", "operator": "In", "values": ["`+app+`", "z"]}]}`)
	pod := endpoint{namespace: namespace, name: name, labels: own, metrics: []int32{8443, 9090}[g.IntN(2)]}
	template := fmt.Sprintf(`{"metadata": {"labels": %s}, "spec": {"containers": [{"name": "c", "image": "example.test/c", "ports": [%s]}]}}`,
		asJSON(own), asJSON(corev1.ContainerPort{Name: "metrics", ContainerPort: pod.metrics}))
	kind, apiVersion := g.oneOf("Deployment", "Deployment", "DaemonSet", "StatefulSet", "Job"), "apps/v1"
	spec := fmt.Sprintf(`"selector": %s, "template": %s`, selector, template)
	switch kind {
	case "Job":
		apiVersion, spec = "batch/v1", `"template": `+template
	case "StatefulSet":
		spec += `, "replicas": 2`
		pod.labels = labels.Merge(own, labels.Set{"apps.kubernetes.io/pod-index": "0"})
		dump.pods = append(dump.pods, pod)
		pod.labels = labels.Merge(own, labels.Set{"apps.kubernetes.io/pod-index": "1"})
	}
	dump.pods = append(dump.pods, pod)
	dump.add(`{"apiVersion": %q, "kind": %q, "metadata": {"name": %q, "namespace": %q}, "spec": {%s}}`, apiVersion, kind, name, namespace, spec)
}

func (g generator) policy(namespace, name string) string {
	peer := func() string {
		pods, namespaces := `"podSelector": `+g.oneOf(podSelectors...), `"namespaceSelector": `+g.oneOf(namespaceSelectors...)
		block := `"ipBlock": ` + g.rarely(`{"cidr": "${CIDR}"}`, g.oneOf(blocks...))
		return "{" + g.oneOf(pods, namespaces, pods+", "+namespaces, block) + "}"
	}
	rule := func(side string) string {
		return fmt.Sprintf(`{%q: [%s], "ports": [%s]}`, side, g.some(3, peer), g.some(2, func() string { return g.oneOf(rulePorts...) }))
	}
	ingress := g.some(2, func() string { return rule("from") })
	egress := g.some(3, func() string {
		return g.oneOf(slices.Concat(forRoles, []string{rule("to"), rule("to"), rule("to")})...)
	})
	return fmt.Sprintf(`{"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": %q, "namespace": %q},
		"spec": {"podSelector": %s, "policyTypes": [%s], "ingress": [%s], "egress": [%s]}}`,
		name, namespace, g.oneOf(podSelectors...), g.oneOf("", `"Ingress"`, `"Egress"`, `"Ingress", "Egress"`), ingress, egress)
}
