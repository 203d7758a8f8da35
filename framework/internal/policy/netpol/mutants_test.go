package netpol

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
)

func TestMutants(t *testing.T) {
	const (
		pods  = `podSelector: {matchLabels: {app: a}}`
		team  = `namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}`
		peer  = `to: [{` + team + `, ` + pods + `}]`
		ports = `ports: [{port: 65535}]`
		types = `policyTypes: [Ingress, Egress], `
	)
	egress := func(rule string) string { return pods + `, egress: [{` + rule + `}]` }
	want := []struct{ name, spec string }{
		{"drop podSelector label app", `egress: [{` + peer + `, ` + ports + `}]`},
		{"drop egress rule 0", pods},
		{"drop egress rule 0 peer 0", egress(ports)},
		{"drop egress rule 0 peer 0 namespaceSelector expression 0", egress(`to: [{namespaceSelector: {}, ` + pods + `}], ` + ports)},
		{"drop egress rule 0 peer 0 podSelector label app", egress(`to: [{` + team + `, podSelector: {}}], ` + ports)},
		{"split egress rule 0 peer 0", egress(`to: [{` + team + `}, {` + pods + `}], ` + ports)},
		{"drop egress rule 0 port 0", egress(peer)},
		{"change egress rule 0 port 0 to 1/TCP", egress(peer + `, ports: [{port: 1}]`)},
		{"change egress rule 0 port 0 to 65535/UDP", egress(peer + `, ports: [{port: 65535, protocol: UDP}]`)},
	}
	got := Mutants(parse(t, egress(peer+`, `+ports)))
	if len(got) != len(want) {
		t.Fatalf("got %d mutants, want %d", len(got), len(want))
	}
	for i, w := range want {
		if got[i].Name != w.name || !equality.Semantic.DeepEqual(got[i].Spec, parse(t, types+w.spec)) {
			t.Errorf("got %q: %s\nwant %q: %s", got[i].Name, &got[i].Spec, w.name, w.spec)
		}
	}
}
