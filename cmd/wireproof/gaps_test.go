package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestNoVerbIsSureOfPartOfItsInput(t *testing.T) {
	contract := millContract(t, "")
	for _, tc := range []struct {
		name, text, says string
		status           int
	}{
		{"notes.yaml", "a: b", "", 0},
		{"page.yaml", "{apiVersion: v1, kind: List, metadata: {continue: more}, items: []}", "only one page", 3},
		{"rest.tgz", "\x1f\x8b\x08", "rest.tgz was not read in full", 3},
		{"odd.yaml", "{apiVersion: example.com/v1, kind: OddNetworkPolicy, metadata: {name: a, namespace: mill}}", "is not evaluated", 3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			folder := filepath.Dir(saved(t, "mill.yaml", mill))
			NewWithT(t).Expect(os.WriteFile(filepath.Join(folder, tc.name), []byte(tc.text), 0o600)).To(Succeed())
			for _, args := range [][]string{
				{"audit", folder},
				{"audit", folder, "--contract", contract},
				{"explain", folder, "--from", "mill/stone", "--to", "mill/cart", "--port", "81"},
				{"explain", folder, "--from", "mill/stone"},
				{"learn", "--dump", folder},
			} {
				wireproof(t, "", args...).expect(t, tc.status, tc.says)
			}
		})
	}
}

// gathered lays the mill's objects out as a must-gather.
func gathered(t *testing.T, objects string, withServices bool) string {
	t.Helper()
	g, root := NewWithT(t), t.TempDir()
	files := map[string]string{
		"cluster-scoped-resources/core/namespaces/mill.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: mill}}",
		"namespaces/mill/apps/all.yaml":                      objects,
	}
	if withServices {
		files["namespaces/mill/core/services.yaml"] = "{apiVersion: v1, kind: ServiceList, items: []}"
	}
	for name, text := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(root, name), []byte(text), 0o600)).To(Succeed())
	}
	return root
}

func TestAMustGatherWithoutServicesMayHideANodePort(t *testing.T) {
	contract := millContract(t, "")
	wireproof(t, "", "audit", gathered(t, mill, true), "--contract", contract).expect(t, 0)
	wireproof(t, "", "audit", gathered(t, mill, false), "--contract", contract).expect(t, 3, "a node port may lead to stone")
}

func TestPodsThatWereNotGatheredMayOpenTheirNodes(t *testing.T) {
	contract := saved(t, "contract.yaml", `version: 2
name: mill
parties: {stone: {deployment: mill/stone, restricted: true}, cart: {deployment: mill/cart}}
classes: {carts: {namespaces: {}, pods: {matchLabels: {app: cart}}}}
allow: {grain: {from: [carts], to: [stone], ports: [81/TCP]}}`)
	anywhere := strings.Replace(mill, "from: [{", "from: [{namespaceSelector: {}, ", 1)
	audit := func(input, plugin string) ending {
		return wireproof(t, "", "audit", input, "--contract", contract, "--plugin", plugin)
	}
	audit(gathered(t, anywhere, true), "ovn-kubernetes").expect(t, 3, "also opens the node")
	audit(gathered(t, anywhere, true), "cilium").expect(t, 0)
	audit(saved(t, "all.yaml", anywhere), "ovn-kubernetes").expect(t, 0)
}

func TestNoPoliciesAreWrittenFromPartOfADump(t *testing.T) {
	contract := millContract(t, "")
	wireproof(t, mill, "policies", "--contract", contract, "--dump", "-").expect(t, 0, "NetworkPolicy")
	const page = "---\n{apiVersion: v1, kind: List, metadata: {continue: more}, items: []}"
	wireproof(t, mill+page, "policies", "--contract", contract, "--dump", "-").expect(t, 2, "only one page")
}

func TestAnAuditLeavesOutAConditionsMessage(t *testing.T) {
	const certificate = `{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web, namespace: mill}, spec: {secretName: web},
  status: {conditions: [{type: Ready, status: "False", reason: Refused, message: "the issuer's pin is 90210"}]}}`
	ended := wireproof(t, mill+"---\n"+certificate, "audit", "-")
	ended.expectSpec(t, "G-ADV-13", "missed", "Ready=False (Refused)")
	NewWithT(t).Expect(fmt.Sprint(ended)).NotTo(ContainSubstring("90210"))
}

func TestAnAuditSkipsWhatPortsSpeak(t *testing.T) {
	ended := wireproof(t, mill, "audit", "-", "--contract", millContract(t, "\ntls: {profile: Modern, follows: cluster}"))
	for _, id := range []string{"G-TLS-1", "G-TLS-5", "C-TLS-3", "C-TLS-4", "C-TLS-5"} {
		ended.expectSpec(t, id, "skipped", "needs a live cluster")
	}
}
