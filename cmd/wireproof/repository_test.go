package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

// inFolder makes a folder of some files the working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	tree, folder := fstest.MapFS{}, t.TempDir()
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	NewWithT(t).Expect(os.CopyFS(folder, tree)).To(Succeed())
	t.Chdir(folder)
}

func TestEachOverlayIsJudgedAloneAndEveryAgainLineRepeatsItsResult(t *testing.T) {
	const widen = `{resources: [../../base], patches: [{target: {name: gate},
  patch: '- {op: add, path: /spec/ingress/-, value: {ports: [{port: flour}, {port: 82}]}}'}]}`
	contract := millContract(t, "")
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [mill.yaml]", "base/mill.yaml": mill,
		"overlays/prod/kustomization.yaml": "resources: [../../base]", "overlays/wide/kustomization.yaml": widen,
		"test/broken.yaml": "kind: NetworkPolicy\n\t",
	})
	g := NewWithT(t)
	whole := wireproof(t, "", "audit", ".", "--strict", "--contract", contract, "--report-dir", "out")
	whole.expect(t, 1, "2 charts, overlays or folders, each judged alone: overlays/prod, overlays/wide")
	for _, report := range []string{"report.json", "junit_general.xml", "junit_mill.xml", "wireproof.sarif", "summary.md", "index.html"} {
		g.Expect(os.ReadFile(filepath.Join("out", report))).To(ContainSubstring("in overlays/wide"), report)
	}
	report, err := os.ReadFile("out/report.json")
	g.Expect(err).NotTo(HaveOccurred())
	lines := regexp.MustCompile(`"again": "wireproof (.* --focus (\S+).*)"`).FindAllStringSubmatch(string(report), -1)
	g.Expect(lines).To(ContainElements(ContainElement("G-ADV-1"), ContainElement("C-NET-2")))
	for _, line := range lines {
		args := strings.Fields(line[1])
		g.Expect(args).To(ContainElement("--unit=overlays/wide"))
		repeated := wireproof(t, "", args...)
		repeated.expect(t, 1)
		repeated.expectSpec(t, line[2], "missed", "")
	}
	// The reports of the first run are now part of the input.
	wireproof(t, "", "audit", ".", "--strict", "--contract", contract, "--exclude", "wide").expect(t, 0)
	for _, chosen := range []string{"--contract=" + contract, "--suite=kueue"} {
		wireproof(t, "", "audit", ".", "--focus", "G-ADV-1", chosen).expect(t, 0, "1 finding")
	}

	wireproof(t, "", "explain", ".", "--from", "cart", "--to", "stone:82").expect(t, 2, "overlays/prod, overlays/wide")
	wireproof(t, "", "learn", "--dump", ".").expect(t, 2, "--unit")
	wireproof(t, "", "explain", ".", "--unit", "overlays/prod", "--from", "cart", "--to", "stone:82").expect(t, 0, "denied")
}

func TestAnOperatorsManifestsLackNothingThatItMakes(t *testing.T) {
	const kueue = "---\n{apiVersion: kueue.openshift.io/v1, kind: Kueue, metadata: {name: cluster}, spec: {}}\n"
	operator := strings.NewReplacer("namespace: mill", "namespace: openshift-kueue-operator", "stone", "openshift-kueue-operator").Replace(mill)
	ended := wireproof(t, operator+kueue, "audit", "-")
	ended.expectSpec(t, "K-NET-6", "skipped", "the operator makes the Deployment kueue-controller-manager")
	ended.expectSpec(t, "K-CON-2", "skipped", "no status")
	NewWithT(t).Expect(ended.Specs).NotTo(ContainElement(HaveField("Outcome", "inconclusive")))

	// In a cluster the operator has had its chance.
	captured := strings.ReplaceAll(operator, "metadata: {name: ", "metadata: {uid: u, name: ")
	wireproof(t, captured, "audit", "-").expectSpec(t, "K-NET-6", "inconclusive", "not found")
}

func TestACertificateWithNoNamespaceMayBeInTheOneThatIsNamed(t *testing.T) {
	const hook = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
  metadata: {name: sieve, annotations: {cert-manager.io/inject-ca-from: mill/seal}},
  webhooks: [{name: a.example.com, clientConfig: {service: {namespace: mill, name: stone}}}]}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: seal}, spec: {secretName: seal, dnsNames: [stone.mill.svc]}}`
	wireproof(t, hook, "audit", "-", "--strict", "--focus", "G-ADV-5").expect(t, 0)
	wireproof(t, hook, "audit", "-", "--strict", "--focus", "G-ADV-5", "-n", "barn").expect(t, 1, "barn/seal")
}

func TestTheLabelsOfANamespaceThatIsNotInTheInputAreUnknown(t *testing.T) {
	dump := referenceDump(t)
	NewWithT(t).Expect(os.Remove(filepath.Join(dump, "namespace.yaml"))).To(Succeed())
	wireproof(t, "", "audit", dump).expect(t, 0)

	byLabel := strings.Replace(mill, "[{podSelector:", "[{namespaceSelector: {matchLabels: {trade: flour}}, podSelector:", 1)
	audit := func(input string) ending {
		return wireproof(t, input, "audit", "-", "--contract", millContract(t, ""), "--focus", "C-NET-1")
	}
	audit(byLabel).expect(t, 3, "labels of the namespace mill")
	audit(byLabel+"---\n{apiVersion: v1, kind: Namespace, metadata: {name: mill}}").expect(t, 1)
	audit(strings.Replace(byLabel, "{app: cart}}}], ports", "{app: van}}}], ports", 1)).expect(t, 1)
}
