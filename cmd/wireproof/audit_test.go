package main

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

const example = "../../examples/coredns"

func TestAuditOfTheSpecifiedDumps(t *testing.T) {
	for _, name := range []string{"must-gather", "live-capture"} {
		t.Run(name, func(t *testing.T) {
			dump := shared(t, "spec/"+name)
			clean := wireproof(t, "", "audit", dump)
			clean.expect(t, 0, "K-ADV-3", "K-ADV-5", "Secret objects in namespace openshift-kueue-operator were not collected")
			clean.expectSpec(t, "K-OBJ-1", "passed", "")
			clean.expectSpec(t, "K-TLS-1", "skipped", "were not collected")
			// Neither has the DNS pods, so the denials alone must not pass for the requirement.
			NewWithT(t).Expect(clean.Specs).NotTo(ContainElement(And(HaveField("ID", "K-NET-1"), HaveField("Outcome", "passed"))))
			wireproof(t, "", "audit", dump, "--strict").expect(t, 1, "K-ADV-3")

			widened := edited(t, dump, `(?m)^( +)- port: 6443$`, "$1- port: 22\n$0")
			wireproof(t, "", "audit", widened).expect(t, 1, "K-OBJ-1", "kueue-allow-egress-kube-apiserver", "22/TCP")
			emptied := edited(t, dump, `caBundle: LS0\S+`, `caBundle: ""`)
			wireproof(t, "", "audit", emptied).expect(t, 1, "K-TLS-3", "v1beta1.visibility.kueue.x-k8s.io", "caBundle")

			for folder, status := range map[string]int{edited(t, dump, `\z`, "\n"): 2, widened: 1} {
				NewWithT(t).Expect(os.WriteFile(filepath.Join(folder, "pasted.yaml"), []byte("apiVersion: v1 kind: Pod metadata: name: a"), 0o600)).To(Succeed())
				ended := wireproof(t, "", "audit", folder)
				ended.expect(t, status, "pasted.yaml", "line breaks")
				ended.expectSpec(t, "K-TLS-3", "passed", "")
			}
		})
	}
}

func TestAuditWithNothingToJudge(t *testing.T) {
	wireproof(t, "", "audit", t.TempDir()).expect(t, 3)
	ended := wireproof(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "audit", "-")
	ended.expect(t, 3, "NetworkPolicy objects were not collected")
	NewWithT(t).Expect(ended.Specs).To(HaveEach(HaveField("Outcome", "skipped")))
}

func TestAuditOfUnrelatedManifestsLooksOnlyForGeneralHazards(t *testing.T) {
	ended := wireproof(t, "", "audit", shared(t, "samples/onlineboutique_workloads/input"))
	ended.expect(t, 0, "G-ADV-3", "--suite kueue")
	NewWithT(t).Expect(ended.Specs).To(HaveEach(HaveField("Suite", "general")))
}

func TestAuditByAContract(t *testing.T) {
	audit := func(folder string) ending {
		return wireproof(t, "", "audit", filepath.Join(folder, "deploy"), "--contract", filepath.Join(folder, "contract.yaml"))
	}
	clean := audit(example)
	clean.expect(t, 0, "computed, not observed")
	for _, id := range []string{"DNS-1", "DNS-2", "DNS-3", "C-NET-2"} {
		clean.expectSpec(t, id, "passed", "")
	}
	clean.expectSpec(t, "C-CON-1", "skipped", "manifest")

	widened := audit(edited(t, example, `  podSelector: \{matchLabels: \{app: prometheus`, "- podSelector: {matchLabels: {app: prometheus"))
	widened.expect(t, 1)
	widened.expectSpec(t, "DNS-2", "missed", "monitoring/grafana -> resolver/coredns 9153/TCP\n  expected denied, got allowed (computed, not observed)")
	widened.expectSpec(t, "DNS-1", "passed", "")

	narrowed := audit(edited(t, example, `, \{port: dns-tcp, protocol: TCP\}`, ""))
	narrowed.expectSpec(t, "DNS-1", "missed", "5353/TCP\n  expected allowed, got denied")

	withPolicy := edited(t, example, `(?m)^conditions:`, "policies: {resolver/coredns: {podSelector: {}}}\n$0")
	audit(withPolicy).expectSpec(t, "C-OBJ-1", "missed", "resolver/coredns")

	// What an operator would make is absent from its manifests.
	withOperand := edited(t, example, `(?m)^(  - \{apiVersion: apps/v1, kind: Deployment, name: resolver/)coredns(, type: .*)$`, "$0\n${1}operand$2")
	audit(withOperand).expectSpec(t, "C-CON-1", "skipped", "is a manifest")

	audit(edited(t, example, `deployment: resolver/coredns`, "deployment: resolver/cordns")).
		expect(t, 2, ": parties.coredns.deployment: there is no Deployment resolver/cordns")
	audit(edited(t, example, `(?m)^  template:`, "  replicas: 0\n$0")).expect(t, 2, "parties.coredns.deployment: ", "matches no pod")
}
