//go:build live

package main

import (
	"fmt"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

const gateContract = `version: 3
name: gate
install: {manifests: [%q], namespace: gate, images: {gate: %q}, values: {webhooks: {%s}}}
parties: {%s}
lifecycle: {%s}
`

// gate returns what runs one requirement against testdata/gate. Each webhook is given as the chart's values have it.
func (c liveCluster) gate(t *testing.T, webhooks map[string]string) func(id, lifecycle string) ending {
	g, binary := NewWithT(t), built(t, "gate")
	chart, err := filepath.Abs("testdata/gate/chart")
	g.Expect(err).NotTo(HaveOccurred())
	values, parties, made := "", "keeper: {deployment: gate/keeper}", []string{"clusterrole/gate", "clusterrolebinding/gate", "namespace/gate"}
	for name, settings := range webhooks {
		values += fmt.Sprintf("%s: {%s}, ", name, settings)
		parties += fmt.Sprintf(", %s: {deployment: gate/%[1]s}", name)
		made = append(made, "validatingwebhookconfiguration/gate-"+name)
	}
	t.Cleanup(func() {
		c.kubectl(t, "", append([]string{"delete", "--ignore-not-found"}, made...)...)
	})
	return func(id, lifecycle string) ending {
		contract := saved(t, "contract.yaml", fmt.Sprintf(gateContract, chart, binary, values, parties, lifecycle))
		ended := c.wireproof(t, "run", "--contract", contract, "--focus", id)
		t.Log(ended.Output)
		return ended
	}
}

func onlyReplacingAPolicyUndoesAWidening(t *testing.T, cluster liveCluster) {
	run := cluster.gate(t, nil)
	run("C-LIF-2", "restore: [gate/replaced]").expect(t, 0)

	ended := run("C-LIF-2", "restore: [gate/replaced, gate/created, gate/applied, gate/merged]")
	ended.expect(t, 1)
	ended.expectSpec(t, "C-LIF-2", "passed", "")
	for _, name := range []string{"created", "applied", "merged"} {
		ended.expectSpec(t, "C-LIF-2", "missed", "gate/"+name+" also allows")
	}
	NewWithT(t).Expect(ended.Output).NotTo(Or(ContainSubstring("gate/replaced also allows"), ContainSubstring("could not put things back")))
}

func theTimeInWhichAWebhookRefusedEveryWriteIsFound(t *testing.T, cluster liveCluster) {
	g := NewWithT(t)
	run := cluster.gate(t, map[string]string{
		"sound": "", "single": "replicas: 1", "eager": "eager: true", "lenient": "replicas: 1, failurePolicy: Ignore",
		// Its old pods would cover for new ones that did not have to wait for them.
		"recreated": "strategy: Recreate, preStop: 15",
	})
	ended := run("C-LIF-5", "restart: [sound, single, recreated, eager, lenient]")
	ended.expect(t, 0)
	for party, want := range map[string]struct{ outcome, says string }{
		"sound":     {"passed", ""},
		"lenient":   {"skipped", "no webhook that fails closed"},
		"single":    {"missed", "replaced: it has one replica. "},
		"recreated": {"missed", "replaced: its rollout's strategy takes all its pods down at once. "},
		"eager":     {"missed", "replaced: a new pod was ready before its webhook answered. "},
	} {
		g.Expect(ended.Specs).To(ContainElement(And(
			HaveField("Name", ContainSubstring(" "+party+" ")), HaveField("Outcome", want.outcome), HaveField("Message", ContainSubstring(want.says)))))
	}
	for outcome, seconds := range map[string]OmegaMatcher{"passed": BeZero(), "missed": BeNumerically(">", 1)} {
		timed := ContainElement(And(HaveField("What", HaveSuffix("refused every write")), HaveField("Seconds", seconds)))
		g.Expect(ended.Specs).To(ContainElement(And(HaveField("Outcome", outcome), HaveField("Evidence.Timings", timed))))
	}

	// Deleting all pods at once is a rollout only for the one replica. Two would be blamed for an outage that no rollout has.
	ended = run("C-LIF-[35]", "restart: [sound, single]")
	ended.expect(t, 0)
	shared := HaveField("Evidence.Notes", ContainElement(ContainSubstring("this was watched while they were restarted")))
	g.Expect(ended.Specs).To(ContainElements(
		And(HaveField("Name", MatchRegexp("^C-LIF-5.* single ")), HaveField("Message", ContainSubstring("replaced: it has one replica. ")), shared),
		And(HaveField("Name", MatchRegexp("^C-LIF-5.* sound ")), HaveField("Outcome", "passed"), Not(shared)),
	))
}
