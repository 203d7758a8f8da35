//go:build live

package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// exampleOnARunner does the steps of an example's workflow that come before the judging, in a folder outside the checkout.
func exampleOnARunner(t *testing.T, name string) (runner, map[string]string) {
	checkout, err := filepath.Abs("../..")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	workspace, inputs := copiedExample(t, name)
	for _, step := range parsedFile[workflowFile](t, workspace+"/examples/"+name+"/workflow.yaml").Jobs["wireproof"].Steps {
		script := exec.CommandContext(t.Context(), "bash", "-e", "-c", step.Run)
		script.Dir = workspace
		succeeds(t, script)
	}
	r := runner{checkout, workspace}
	r.step(t, "build", inputs).expect(t, 0)
	return r, inputs
}

func theActionJudgesJobSet(t *testing.T, cluster liveCluster) {
	g := NewWithT(t)
	r, inputs := exampleOnARunner(t, "jobset")
	inputs["platforms"], inputs["args"] = "kubernetes eks", "--name "+cluster.name+" --focus 'JOBSET-|C-NET-2'"
	ended := r.step(t, "judge", inputs)
	ended.expectStatus(t, 0, "Passed | On a cluster", "Passed | Computed from the manifests", ended.outputs["artifact"])
	ended.reported(t, "kubernetes").expectSpec(t, "JOBSET-2", "passed", "")
	ended.reported(t, "eks").expectSpec(t, "JOBSET-2", "passed", "")
	g.Expect(ended.commands).To(BeEmpty())

	atTheRule := widenJobSet(t, r.workspace)
	inputs["platforms"], inputs["args"] = "kubernetes", "--name "+cluster.name+" --focus JOBSET-2"
	ended = r.step(t, "judge", inputs)
	ended.expectStatus(t, 1, "Failed", jobSetPolicies)
	ended.reported(t, "kubernetes").expectSpec(t, "JOBSET-2", "missed", "grafana")
	g.Expect(ended.errors()).To(ContainElement(atTheRule))
}

func theActionJudgesMetricsServer(t *testing.T, cluster liveCluster) {
	r, inputs := exampleOnARunner(t, "metrics-server")
	inputs["platforms"], inputs["args"] = "", "--name "+cluster.name
	ended := r.step(t, "judge", inputs)
	ended.expectStatus(t, 0, "Passed")
	for _, id := range []string{"METRICS-1", "METRICS-2", "METRICS-3", "C-HOOK-3", "C-NET-2", "C-PLAT-1"} {
		ended.reported(t, "").expectSpec(t, id, "passed", "")
	}
}
