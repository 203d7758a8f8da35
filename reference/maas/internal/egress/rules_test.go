package egress_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/egress"
)

const (
	defaults = `{
	  to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}},
	        podSelector: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default}}}],
	  ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}, {protocol: UDP, port: 5353}, {protocol: TCP, port: 5353}]},
	  {ports: [{protocol: TCP, port: 443}, {protocol: TCP, port: 6443}]},
	  {}`
	database = `{to: [{podSelector: {matchExpressions: [{key: app, operator: In, values: [db]}]}}], ports: [{port: sql}]}`
	outside  = `{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}], ports: [{protocol: UDP, port: 80, endPort: 90}]}`
	portOnly = `{ports: [{port: 5432}]}`
	peerOnly = `{to: [{podSelector: {}}]}`
)

func parse(t *testing.T, entries string) []networkingv1.NetworkPolicyEgressRule {
	t.Helper()
	var rules []networkingv1.NetworkPolicyEgressRule
	if err := yaml.UnmarshalStrict([]byte("["+entries+"]"), &rules); err != nil {
		t.Fatal(err)
	}
	return rules
}

func spec(t *testing.T, replacement, additional string) v1alpha1.ConfigSpec {
	t.Helper()
	return v1alpha1.ConfigSpec{NetworkPolicyEgressRules: parse(t, replacement), NetworkPolicyAdditionalEgressRules: parse(t, additional)}
}

func TestRules(t *testing.T) {
	const apiServer = `{ports: [{port: 6443}, {protocol: TCP, port: 443}]}`
	for _, c := range []struct{ name, replacement, additional, want string }{
		{"defaults", "", "", defaults},
		{"broad additions follow the defaults", "", portOnly + "," + peerOnly, defaults + "," + portOnly + "," + peerOnly},
		{"a replacement gains nothing", database, "", database},
		{"additions follow a replacement whole", database, outside, database + "," + outside},
		{"the API server rule needs no peer, order or protocol", apiServer, apiServer, apiServer + "," + apiServer},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := egress.Rules(spec(t, c.replacement, c.additional))
			if want := parse(t, c.want); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, %v\nwant %v", got, err, want)
			}
		})
	}
}

func TestRestrictedPolicyRefusesBroadRules(t *testing.T) {
	for name, c := range map[string]struct{ rule, cause string }{
		"port only":      {portOnly, "has no to"},
		"peer only":      {peerOnly, "has no ports"},
		"443 alone":      {`{ports: [{port: 443}]}`, "has no to"},
		"6443 twice":     {`{ports: [{port: 6443}, {port: 6443}]}`, "has no to"},
		"a third port":   {`{ports: [{port: 443}, {port: 6443}, {port: 22}]}`, "has no to"},
		"443 over UDP":   {`{ports: [{port: 443, protocol: UDP}, {port: 6443}]}`, "has no to"},
		"443 as a range": {`{ports: [{port: 443, endPort: 9000}, {port: 6443}]}`, "has no to"},
		"443 by name":    {`{ports: [{port: https}, {port: 6443}]}`, "has no to"},
	} {
		t.Run(name, func(t *testing.T) {
			for place, given := range map[string]v1alpha1.ConfigSpec{
				"spec.networkPolicyEgressRules[1] ":           spec(t, database+","+c.rule, ""),
				"spec.networkPolicyAdditionalEgressRules[0] ": spec(t, database, c.rule),
			} {
				_, err := egress.Rules(given)
				if !errors.Is(err, egress.ErrTooBroad) || !strings.HasPrefix(err.Error(), place+c.cause) {
					t.Errorf("got %v, want %s%s", err, place, c.cause)
				}
			}
		})
	}
}
