//go:build live

package main

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// liveMill is a sound subject that is installed once. Each test gives it a fault, and takes that away again.
type liveMill struct {
	liveCluster
	manifests, program string
	// contract ends with its allow.
	contract string
	// secret is in its objects' values and in its log.
	secret string
}

// The sack and the sweep are no party's, and closed to callers.
var closedStore = manifest("networking.k8s.io/v1", "NetworkPolicy", "mill/store",
	"spec: {podSelector: {matchExpressions: [{key: app, operator: In, values: [sack, sweep]}]}, policyTypes: [Ingress]}")

func faultsInASmallSubjectAreFoundWithTheirCause(t *testing.T, cluster liveCluster) {
	// The secret also keeps an earlier install from being reused.
	mill := liveMill{liveCluster: cluster, secret: rand.Text()}
	env := "image: mill, env: [{name: WHEEL, value: sound}, {name: CUSTOMER, value: " + mill.secret + "}]"
	objects := strings.Replace(workloadOf("Deployment", "mill/wheel", "app: wheel"), "image: mill", env, 1) + wheelsPolicy +
		workloadOf("Deployment", "mill/sack", "app: sack") + workloadOf("CronJob", "mill/sweep", "app: sweep") + closedStore +
		manifest("v1", "ConfigMap", "mill/ledger", "data: {customer: "+mill.secret+"}") +
		manifest("v1", "Secret", "mill/ledger, annotations: {mill.test/was: "+mill.secret+"}", "stringData: {customer: "+mill.secret+"}")
	mill.manifests, mill.program = saved(t, "mill.yaml", objects), built(t, "mill")
	install := fmt.Sprintf("install: {namespace: mill, manifests: [%q], images: {mill: %q}}\n", mill.manifests, mill.program)
	mill.contract = install + millWith("deployment: mill/wheel")
	t.Cleanup(func() { cluster.kubectl(t, "", "delete", "namespace", "mill", "road", "--ignore-not-found") })

	sound := mill.judge(t, "C-NET-", "C-POD-", "G-TLS-")
	sound.expect(t, 0)
	for _, id := range []string{"C-NET-1", "C-NET-2", "C-POD-2", "G-TLS-1", "G-TLS-4", "G-TLS-5"} {
		sound.expectSpec(t, id, "passed", "")
	}

	t.Run("a rule for kube-dns is enough", mill.aRuleForKubeDNSIsEnough)
	t.Run("a node port lets strangers in", mill.aNodePortLetsStrangersIn)
	t.Run("a class needs a packet", mill.aClassNeedsAPacket)
	t.Run("another Deployment's pods are judged", mill.anotherDeploymentsPodsAreJudged)
	t.Run("the next pod is judged", mill.theNextPodIsJudged)
	t.Run("forgotten workloads are named", mill.forgottenWorkloadsAreNamed)
	t.Run("a mistyped label does not pass", mill.aMistypedLabelDoesNotPass)
	t.Run("reports hold no secret", mill.reportsHoldNoSecret)
	t.Run("a proof names what was accepted", mill.aProofNamesWhatWasAccepted)
	t.Run("a restart drops no check", mill.aRestartDropsNoCheck)
	t.Run("a spec waits as long as it is told", mill.aSpecWaitsAsLongAsItIsTold)
	t.Run("weak TLS and open metrics are found", mill.weakTLSAndOpenMetricsAreFound)
	t.Run("a learnt contract holds no secret", mill.aLearntContractHoldsNoSecret)
}

// withParty adds a line to the contract's parties.
func (m liveMill) withParty(party string) liveMill {
	m.contract = strings.Replace(m.contract, "parties:\n", "parties:\n  "+party+"\n", 1)
	return m
}

// with adds lines to the contract's end.
func (m liveMill) with(lines ...string) liveMill {
	m.contract += strings.Join(lines, "\n") + "\n"
	return m
}

func (m liveMill) contractFlag(t *testing.T) string {
	return "--contract=" + contractFile(t, m.contract)
}

func (m liveMill) judge(t *testing.T, ids ...string) ending {
	t.Helper()
	return m.wireproof(t, "run", m.contractFlag(t), "--strict", "--focus="+strings.Join(ids, "|"))
}

func (m liveMill) inMill(t *testing.T, args ...string) string {
	t.Helper()
	return m.kubectl(t, "", append([]string{"--namespace=mill"}, args...)...)
}

// expectCause wants the status, and one spec whose message matches each pattern.
func (e ending) expectCause(t *testing.T, status int, id string, patterns ...string) {
	t.Helper()
	e.expect(t, status)
	wanted := []OmegaMatcher{HaveField("ID", id), HaveField("Outcome", map[int]string{1: "missed", 3: "inconclusive"}[status])}
	for _, pattern := range patterns {
		wanted = append(wanted, HaveField("Message", MatchRegexp(pattern)))
	}
	NewWithT(t).Expect(e.Specs).To(ContainElement(And(wanted...)), e.Output)
}
