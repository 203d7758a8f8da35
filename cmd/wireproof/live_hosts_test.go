//go:build live

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func hostsAreLearntAndProved(t *testing.T, cluster liveCluster) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "contract.yaml")
	cluster.wireproof(t, "learn", "--manifests=testdata/caller/caller.yaml", "--namespace=caller", "--image=caller="+built(t, "caller"),
		"--platform=kubernetes", "--output", file).expect(t, 0)
	learned := read(t, file)
	for _, line := range []string{
		"to: [store-example-test], ports: [443/TCP]}", "to: [mail-example-test], ports: [587/TCP]}", "to: [time-example-test], ports: [123/UDP]}",
		"NO PATH: caller looked up unused.example.test",
	} {
		g.Expect(learned).To(ContainSubstring(line))
	}
	g.Expect(strings.Count(learned, "{host: ")).To(Equal(3), learned)

	learned = strings.Replace(learned, "[kubernetes, k3s, eks, gke, aks]", "[kubernetes]", 1)
	prove := func(t *testing.T, contract, plugin string) ending {
		NewWithT(t).Expect(os.WriteFile(file, []byte(contract), 0o600)).To(Succeed())
		return cluster.wireproof(t, "policies", "--contract", file, "--plugin", plugin, "--prove")
	}
	for _, plugin := range []string{"documented", "cilium"} {
		t.Run(plugin, func(t *testing.T) {
			prove(t, learned, plugin).expect(t, 0, "# Proved on Cilium", "caller looked up unused.example.test", "NOT IN THE CONTRACT")
		})
	}
	t.Run("lacking", func(t *testing.T) {
		ended := prove(t, strings.Replace(learned, "{host: store.example.test}", "{host: other.example.test}", 1), "documented")
		ended.expect(t, 1, "# NOT PROVED")
		ended.expectSpec(t, "P-RUN-4", "missed", "caller -> store.example.test 443/TCP")
	})
}
