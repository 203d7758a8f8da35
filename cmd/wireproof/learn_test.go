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
		"learning needs Hubble":      {"learn", "--manifests", coreDNS + "deploy", "--platform=k3s"},
		"names its own DNS":          {"policies", "--suite=kueue", "--platform=gke"},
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
		text := regexp.MustCompile(`(?m)^  api-server-to-controller:.*\n(    .*\n)*`).ReplaceAllString(read(t, file), "")
		NewWithT(t).Expect(os.WriteFile(lacking, []byte(text), 0o600)).To(Succeed())
		ended := wireproof(t, "", "policies", name, "--contract", lacking, "--prove", "--", e2e)
		ended.expect(t, 1, "# NOT PROVED")
		ended.expectSpec(t, "P-RUN-2", "missed", "the command failed")
		ended.expectSpec(t, "P-RUN-3", "missed", "9443/TCP")
	})
}

func TestLeaderWorkerSetGoesFromItsChartToProvedPolicies(t *testing.T) {
	name, e2e := "--name="+string(jobSetCluster(t)), "../../examples/leaderworkerset/e2e.sh"
	file := filepath.Join(t.TempDir(), "contract.yaml")
	wireproof(t, "", "learn", name, "--manifests=../../bin/lws-module/charts/lws", "--namespace=lws-system", "--image=lws=../../bin/lws",
		"--output", file, "--", e2e).expect(t, 0)
	const label = "leaderworkerset.sigs.k8s.io/name"
	NewWithT(t).Expect(read(t, file)).To(And(
		ContainSubstring("pods: {matchExpressions: [{key: "+label+", operator: Exists}]}"),
		ContainSubstring("{from: [leaderworkerset], to: [leaderworkerset], ports: [2379/TCP]}"), Not(ContainSubstring("example-"))))

	t.Run("as learnt", func(t *testing.T) {
		ended := wireproof(t, "", "policies", name, "--contract", file, "--prove", "--", e2e)
		ended.expect(t, 0, "# Proved on Cilium", "condition met", "needs ingress rule 0 of lws-leaderworkerset-ingress")
		NewWithT(t).Expect(ended.Output).NotTo(ContainSubstring("NOT RESTRICTED"))
		NewWithT(t).Expect(jobSetCluster(t).kubectl(t, "", "get", "networkpolicies,pods", "--all-namespaces")).NotTo(ContainSubstring("leaderworkerset"))
	})
	t.Run("with a mistyped label", func(t *testing.T) {
		NewWithT(t).Expect(os.WriteFile(file, []byte(strings.Replace(read(t, file), label, label+"s", 1)), 0o600)).To(Succeed())
		ended := wireproof(t, "", "policies", name, "--contract", file, "--prove", "--", e2e)
		ended.expect(t, 3, "# NOT PROVED")
		ended.expectSpec(t, "P-RUN-5", "inconclusive", "of each LeaderWorkerSet")
	})
}

func TestPlatformReplacesTheListThatPoliciesAreWrittenFor(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "contract.yaml")
	g.Expect(os.WriteFile(file, []byte(`{version: 3, name: shop, platforms: [kubernetes, k3s, gke],
  parties: {web: {deployment: shop/web, selector: {matchLabels: {app: web}}, restricted: true}}, allow: {watch: {from: [web], to: [api-server]}}}`), 0o600)).To(Succeed())
	wireproof(t, "", "policies", "--contract", file).expect(t, 0, "for kubernetes, k3s and gke.", "Only computed", "port: 6443", "port: 443")
	wireproof(t, "", "policies", "--contract", file, "--plugin=cilium").expect(t, 0, "for Cilium on kubernetes and gke.")
	ended := wireproof(t, "", "policies", "--contract", file, "--platform=eks")
	ended.expect(t, 0, "for eks.", "port: 443")
	g.Expect(ended.Output).NotTo(ContainSubstring("6443"))
}

// The first cluster is learnt on, and so needs Hubble. The one set of policies is then proved on each.
func TestChartsGoToOneSetOfPoliciesOnEveryPlatform(t *testing.T) {
	clusters := strings.Fields(os.Getenv("WIREPROOF_PLATFORM_CLUSTERS"))
	if len(clusters) == 0 {
		t.Skip("this needs kept clusters, named in $WIREPROOF_PLATFORM_CLUSTERS")
	}
	for subject, flags := range map[string][]string{"jobset": nil, "metrics-server": {"--values=../../examples/metrics-server/values.yaml"}} {
		t.Run(subject, func(t *testing.T) {
			g, file, e2e := NewWithT(t), filepath.Join(t.TempDir(), "contract.yaml"), "../../examples/"+subject+"/e2e.sh"
			learn := []string{
				"learn", "--name", clusters[0], "--manifests=../../bin/" + subject + "-module/charts/" + subject,
				"--namespace=" + subject + "-system", "--image=" + subject + "=../../bin/" + subject, "--output", file,
			}
			wireproof(t, "", append(append(learn, flags...), "--", e2e)...).expect(t, 0)
			g.Expect(read(t, file)).To(And(ContainSubstring("platforms: [kubernetes, k3s, eks, gke, aks]"), Not(MatchRegexp("unjudged|konnectivity"))))
			written := wireproof(t, "", "policies", "--contract", file)
			written.expect(t, 0)
			_, set, _ := strings.Cut(written.Output, "\n---\n")
			g.Expect(set).To(ContainSubstring("kind: NetworkPolicy"))
			for _, name := range clusters {
				wireproof(t, "", "policies", "--name", name, "--contract", file, "--prove", "--", e2e).expect(t, 0, "# Proved on", "by packet", set)
			}
		})
	}
}
