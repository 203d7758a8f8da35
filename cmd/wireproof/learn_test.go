package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAContractThatIsDraftedFromADumpDescribesIt(t *testing.T) {
	g, dump, file := NewWithT(t), kueueUnder(t, read(t, specifiedPolicies)), filepath.Join(t.TempDir(), "contract.yaml")
	wireproof(t, "", "learn", "--dump", dump, "--output", file).expect(t, 0)
	drafted := read(t, file)
	g.Expect(drafted).To(ContainSubstring("DOES NOT CHECK"))
	wireproof(t, "", "audit", dump, "--contract", file, "--focus=C-NET-").expect(t, 0)
	wider := kueueUnder(t, strings.ReplaceAll(read(t, specifiedPolicies), "port: 6443}", "port: 6443, endPort: 6444}"))
	wireproof(t, "", "audit", wider, "--contract", file, "--focus=C-NET-").expectSpec(t, "C-NET-2", "missed", "6444")

	wireproof(t, "", "learn", "--dump", wider, "--output", file).expect(t, 2, "--force replaces a file")
	g.Expect(read(t, file)).To(Equal(drafted))
}

func TestTheFlagsOfLearnAndPoliciesAreChecked(t *testing.T) {
	// A check that is missing must find no kept cluster to use.
	t.Setenv("WIREPROOF_CACHE", t.TempDir())
	const coreDNS = "../../examples/coredns/"
	for says, args := range map[string][]string{
		"put -- before the command":  {"learn", "--manifests", coreDNS + "deploy", "true"},
		"executable file not found":  {"learn", "--manifests", coreDNS + "deploy", "--", "no-such-program"},
		"is not NAME=IMAGE":          {"learn", "--manifests", coreDNS + "deploy", "--image=manager"},
		`did you mean "deploy"`:      {"learn", "--manifests", coreDNS + "deplyo"},
		"there is no folder":         {"learn", "--manifests", coreDNS + "deploy", "--output=absent/contract.yaml"},
		"--keep needs --prove":       {"policies", "--suite=kueue", "--keep"},
		"cannot prove policies for":  {"policies", "--contract", coreDNS + "contract.yaml", "--prove", "--plugin=ovn-kubernetes"},
		"nothing shows the selector": {"policies", "--suite=kueue"},
	} {
		wireproof(t, "", args...).expect(t, 2, says)
	}
}

func TestJobSetGoesFromItsChartToProvedPolicies(t *testing.T) {
	name, e2e := "--name="+string(jobSetCluster(t)), "../../examples/jobset/e2e.sh"
	learn := func() string {
		file := filepath.Join(t.TempDir(), "contract.yaml")
		wireproof(t, "", "learn", name, "--manifests=../../bin/jobset-module/charts/jobset", "--namespace=jobset-system", "--image=jobset=../../bin/jobset",
			"--output", file, "--", e2e).expect(t, 0)
		return file
	}
	file := learn()

	t.Run("the contract is stable", func(t *testing.T) { NewWithT(t).Expect(read(t, learn())).To(Equal(read(t, file))) })
	for _, plugin := range []string{"documented", "cilium"} {
		t.Run("for "+plugin, func(t *testing.T) {
			ended := wireproof(t, "", "policies", name, "--contract", file, "--plugin", plugin, "--prove", "--", e2e)
			ended.expect(t, 0, "# Proved on Cilium", "condition met")
			ended.expectSpec(t, "P-RULE-1", "passed", "")
		})
	}
	t.Run("a contract that lacks the webhook", func(t *testing.T) {
		lacking := filepath.Join(filepath.Dir(file), "lacking.yaml")
		text := regexp.MustCompile(`(?m)^  (like-)?api-server-to-controller:.*\n(    .*\n)*`).ReplaceAllString(read(t, file), "")
		NewWithT(t).Expect(os.WriteFile(lacking, []byte(text), 0o600)).To(Succeed())
		ended := wireproof(t, "", "policies", name, "--contract", lacking, "--prove", "--", e2e)
		ended.expect(t, 1, "# NOT PROVED")
		ended.expectSpec(t, "P-RUN-2", "missed", "the command failed")
		ended.expectSpec(t, "P-RUN-3", "missed", "9443/TCP")
	})
}
