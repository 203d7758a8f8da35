//go:build live

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func jobSetGoesFromItsChartToProvedPolicies(t *testing.T, cluster liveCluster) {
	file, e2e := cluster.learn(t, t.TempDir(), jobSet), jobSet.e2e()

	t.Run("the contract is stable", func(t *testing.T) {
		NewWithT(t).Expect(read(t, cluster.learn(t, t.TempDir(), jobSet))).To(Equal(read(t, file)))
	})
	for _, plugin := range []string{"documented", "cilium"} {
		t.Run("for "+plugin, func(t *testing.T) {
			ended := cluster.wireproof(t, "policies", "--contract", file, "--plugin", plugin, "--prove", "--", e2e)
			ended.expect(t, 0, "# Proved on Cilium", "condition met")
			ended.expectSpec(t, "P-RULE-1", "passed", "")
		})
	}
	t.Run("a contract that lacks the webhook", func(t *testing.T) {
		lacking := filepath.Join(filepath.Dir(file), "lacking.yaml")
		text := regexp.MustCompile(`(?m)^  api-server-to-controller:.*\n(    .*\n)*`).ReplaceAllString(read(t, file), "")
		NewWithT(t).Expect(os.WriteFile(lacking, []byte(text), 0o600)).To(Succeed())
		ended := cluster.wireproof(t, "policies", "--contract", lacking, "--prove", "--", e2e)
		ended.expect(t, 1, "# NOT PROVED")
		ended.expectSpec(t, "P-RUN-2", "missed", "the command failed")
		ended.expectSpec(t, "P-RUN-3", "missed", "9443/TCP")
	})
}

func leaderWorkerSetGoesFromItsChartToProvedPolicies(t *testing.T, cluster liveCluster) {
	file, e2e := cluster.learn(t, t.TempDir(), leaderWorkerSet), leaderWorkerSet.e2e()
	const label = "leaderworkerset.sigs.k8s.io/name"
	NewWithT(t).Expect(read(t, file)).To(And(
		ContainSubstring("pods: {matchExpressions: [{key: "+label+", operator: Exists}]}"),
		ContainSubstring("{from: [leaderworkerset], to: [leaderworkerset], ports: [2379/TCP]}"), Not(ContainSubstring("example-"))))

	t.Run("as learnt", func(t *testing.T) {
		ended := cluster.wireproof(t, "policies", "--contract", file, "--prove", "--", e2e)
		ended.expect(t, 0, "# Proved on Cilium", "condition met", "needs ingress rule 0 of lws-leaderworkerset-ingress")
		NewWithT(t).Expect(ended.Output).NotTo(ContainSubstring("NOT RESTRICTED"))
		NewWithT(t).Expect(cluster.kubectl(t, "", "get", "networkpolicies,pods", "--all-namespaces")).NotTo(ContainSubstring("leaderworkerset"))
	})
	t.Run("with a mistyped label", func(t *testing.T) {
		NewWithT(t).Expect(os.WriteFile(file, []byte(strings.Replace(read(t, file), label, label+"s", 1)), 0o600)).To(Succeed())
		ended := cluster.wireproof(t, "policies", "--contract", file, "--prove", "--", e2e)
		ended.expect(t, 3, "# NOT PROVED")
		ended.expectSpec(t, "P-RUN-5", "inconclusive", "of each LeaderWorkerSet")
	})
}

// learntSet is a learnt contract, with the one set of policies that is written for all its platforms.
type learntSet struct {
	subject            upstream
	contract, policies string
}

func (c liveCluster) learnSet(t *testing.T, folder string, subject upstream, flags ...string) learntSet {
	g, file := NewWithT(t), c.learn(t, folder, subject, flags...)
	g.Expect(read(t, file)).To(And(ContainSubstring("platforms: [kubernetes, k3s, eks, gke, aks]"), Not(MatchRegexp("unjudged|konnectivity"))))
	written := wireproof(t, "", "policies", "--contract", file)
	written.expect(t, 0)
	_, policies, _ := strings.Cut(written.Output, "\n---\n")
	g.Expect(policies).To(ContainSubstring("kind: NetworkPolicy"))
	return learntSet{subject, file, policies}
}

func (c liveCluster) proves(t *testing.T, sets ...learntSet) {
	for _, set := range sets {
		t.Run(set.subject.name+" is proved", func(t *testing.T) {
			ended := c.wireproof(t, "policies", "--contract", set.contract, "--prove", "--", set.subject.e2e())
			ended.expect(t, 0, "# Proved on", "by packet", set.policies)
		})
	}
}
