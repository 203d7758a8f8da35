//go:build live

package main

import (
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
)

// goTest runs other packages' tests against the cluster.
func (c liveCluster) goTest(t *testing.T, args ...string) string {
	t.Helper()
	tests := exec.CommandContext(t.Context(), "go", append([]string{"-C", "../..", "test", "-tags=live", "-count=1", "-v", "-timeout=1h"}, args...)...)
	tests.Env = append(os.Environ(), "WIREPROOF_CLUSTER="+c.name)
	return succeeds(t, tests)
}

func theModelAgreesWithTheWire(t *testing.T, cluster liveCluster) {
	output := cluster.goTest(t, "./framework/internal/policy/netpol", "-run=AgreesWithTheWire")
	t.Log(output)
	NewWithT(t).Expect(output).To(ContainSubstring("--- PASS: TestDecideAgreesWithTheWire"))
}

// This is how an IDE runs them.
func theBuiltInSuitesPassAsGoTests(t *testing.T, cluster liveCluster) {
	for _, suite := range []string{"environment", "kueue", "maas"} {
		output := cluster.goTest(t, "./suites/"+suite, "-ginkgo.label-filter=!disruptive", "-ginkgo.no-color")
		NewWithT(t).Expect(output).To(MatchRegexp(`SUCCESS! -- [1-9]\d* Passed`))
	}
}
