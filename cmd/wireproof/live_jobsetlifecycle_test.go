//go:build live

package main

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// JobSet neither makes its Secret again nor knows of our policies.
const askingTooMuch = `lifecycle:
  renew: {webhook: delete-secret}
  restore: [jobset-system/jobset-controller-ingress]
  restart: [controller]
  uninstall: true
`

func jobSetContractWith(t *testing.T, lifecycle string) string {
	g := NewWithT(t)
	folder, err := filepath.Abs(filepath.Dir(jobSetContract))
	g.Expect(err).NotTo(HaveOccurred())
	rest, _, _ := strings.Cut(read(t, jobSetContract), "lifecycle:")
	rest = strings.NewReplacer("../../bin", filepath.Join(folder, "../../bin"), "policies]", filepath.Join(folder, "policies")+"]").Replace(rest)
	return contractFile(t, rest+lifecycle)
}

// Each of these waits out a deadline.
func faultsInJobSetsLifecycleFailWithTheirCause(t *testing.T, live liveCluster) {
	jobSet.build(t)
	cluster := jobSetCluster{live}
	flags := []string{"--name", cluster.name, "--contract", jobSetContractWith(t, askingTooMuch)}
	wireproof(t, "", append([]string{"up"}, flags...)...).expect(t, 0)
	misses := func(t *testing.T, id, says string) {
		t.Helper()
		ended := wireproof(t, "", append([]string{"run", "--focus", id}, flags...)...)
		ended.expect(t, 1)
		ended.expectSpec(t, id, "missed", says)
		NewWithT(t).Expect(ended.Output).NotTo(ContainSubstring("could not put things back"))
	}

	t.Run("a certificate that is not renewed", func(t *testing.T) {
		misses(t, "C-LIF-1", "jobset-webhook-server-cert")
	})

	t.Run("a policy that does not come back", func(t *testing.T) {
		misses(t, "C-LIF-2", `"jobset-controller-ingress" not found`)
	})

	t.Run("a pod that does not end", func(t *testing.T) {
		pod := strings.TrimSpace(cluster.kubectl(t, "", "get", "pods", "--output=name"))
		cluster.kubectl(t, "", "patch", pod, `--patch={"metadata": {"finalizers": ["example.test/stuck"]}}`)
		defer cluster.kubectl(t, "", "patch", pod, `--patch={"metadata": {"finalizers": null}}`)
		misses(t, "C-LIF-3", "example.test/stuck")
	})

	t.Run("an object that outlives the uninstall", func(t *testing.T) {
		defer cluster.create(t, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: stray}")()
		misses(t, "C-LIF-4", "stray")
	})

	t.Run("a CRD that Helm keeps", func(t *testing.T) {
		misses(t, "C-LIF-4", "CustomResourceDefinition/jobsets.jobset.x-k8s.io, which Helm keeps")
	})
}
