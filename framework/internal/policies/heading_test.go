package policies

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestTheHeadingNamesWhatWasAcceptedAndNoArgument(t *testing.T) {
	g := NewWithT(t)
	trial := &Trial{plugin: "Cilium", Command: judge.UserCommand{"/home/me/e2e.sh", "--password", "planted"}}
	trial.Result.Specs = []result.Spec{
		{ID: "A-1", Outcome: result.Passed, Known: "no longer so"},
		{ID: "A-2", Outcome: result.Skipped, Limit: result.NotApplicable},
	}
	g.Expect(trial.heading(0)).To(And(HavePrefix("Proved on Cilium"), ContainSubstring("e2e.sh"), Not(MatchRegexp("planted|password|A-"))))
	trial.Result.Specs = append(trial.Result.Specs,
		result.Spec{ID: "A-3", Outcome: result.Failed, Known: "later"},
		result.Spec{ID: "A-3", Outcome: result.Failed, Known: "later"},
		result.Spec{ID: "A-4", Outcome: result.Skipped, Limit: result.Accepted, Known: "later"})
	g.Expect(trial.heading(0)).To(And(
		HavePrefix("NOT PROVED IN FULL: on Cilium, A-3 failed, A-4 was inconclusive, which"), Not(MatchRegexp("met its contract|planted"))))
	g.Expect(trial.heading(1)).To(HavePrefix("NOT PROVED:"))
}

func TestTheHeadingSaysWhereThereWerePacketsAndWhatWasNotSeen(t *testing.T) {
	trial := &Trial{plugin: "kube-router", layout: platform.K3s}
	trial.Set.Platforms = []platform.ID{platform.Kubernetes, platform.K3s, platform.GKE}
	trial.Result.Specs = []result.Spec{{ID: "P-RUN-3", Outcome: result.Skipped, Limit: result.NoRecord}}
	NewWithT(t).Expect(trial.heading(0)).To(And(HavePrefix("Proved on kube-router, laid out as k3s, by packet"),
		ContainSubstring("NOT CHECKED: P-RUN-3"), ContainSubstring("Only computed for kubernetes and gke.")))
}

func TestAFindingIsNamedAndLeavesThePoliciesProved(t *testing.T) {
	trial := &Trial{plugin: "Cilium"}
	trial.Result.Specs = []result.Spec{{ID: "G-TLS-4", Level: result.Advisory, Outcome: result.Failed}}
	NewWithT(t).Expect(trial.heading(0)).To(And(HavePrefix("Proved on Cilium"), ContainSubstring("findings of G-TLS-4")))
}
