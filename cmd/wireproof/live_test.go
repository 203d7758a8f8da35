//go:build live

package main

import (
	"testing"

	. "github.com/onsi/gomega"
)

// None of these tests is parallel: on two cores, a second cluster starves the first one's API server.

func TestLiveOnKubernetes(t *testing.T) {
	cluster := up(t, "kubernetes", "--platform=kubernetes", noSubject)
	cluster.test(t, hostsAreLearntAndProved)
	if testing.Short() {
		return
	}
	cluster.test(t,
		theModelAgreesWithTheWire,
		jobsCronJobsAndSelectedPodsAreJudged,
		faultsInASmallSubjectAreFoundWithTheirCause,
		onlyReplacingAPolicyUndoesAWidening,
		theTimeInWhichAWebhookRefusedEveryWriteIsFound,
		leaderWorkerSetGoesFromItsChartToProvedPolicies,
		jobSetGoesFromItsChartToProvedPolicies,
		theInstalledCommandJudgesJobSet,
		faultsInJobSetFailWithTheirCause,
		faultsInJobSetsLifecycleFailWithTheirCause,
		theActionJudgesJobSet,
		theActionJudgesMetricsServer,
	)
}

func TestLiveOnOpenShift(t *testing.T) {
	cluster := up(t, "openshift")
	cluster.test(t, anExistingClusterComesToNoHarm)
	if testing.Short() {
		return
	}
	cluster.test(t,
		whatOthersPutInARunsNamespacesStays,
		whatAKilledSpecChangedIsPutBack,
		theBuiltInSuitesPassInAnExistingCluster,
		theDisruptiveSpecsPutAnExistingClusterBack,
		theBuiltInSuitesPassAsGoTests,
		aSubjectFollowsTheClustersTLSProfile,
		aPortThatSpeaksOnlyTLS13FollowsNoProfile,
		aSubjectThatMissesAChangeOfOnlyTheSuitesFails,
	)
}

// What is learnt on gke, where webhooks are called from pods, must hold on every platform.
func TestLiveOnEveryPlatform(t *testing.T) {
	skipIfShort(t)
	folder := t.TempDir()
	var sets []learntSet
	for _, platform := range []string{"gke", "k3s", "kubernetes"} {
		t.Run(platform, func(t *testing.T) {
			cluster := up(t, "proof-"+platform, "--platform", platform, noSubject)
			if platform == "gke" {
				sets = append(sets, cluster.learnSet(t, folder, jobSet))
				sets = append(sets, cluster.learnSet(t, folder, metricsServer, "--values=../../examples/metrics-server/values.yaml"))
			}
			NewWithT(t).Expect(sets).To(HaveLen(2), "nothing was learnt on gke")
			cluster.proves(t, sets...)
			if platform == "k3s" {
				cluster.test(t, theModelAgreesWithTheWire)
			}
		})
	}
}

func TestLiveOnDualStack(t *testing.T) {
	skipIfShort(t)
	up(t, "dual", "--ip-family=dual").test(t, aRuleForOneFamilyFailsOnTheWire)
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("-short has only no harm and one proof")
	}
}
