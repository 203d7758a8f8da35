//go:build live

package main

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const jobSetContract = "../../examples/jobset/contract.yaml"

// A denial outranks every allowance, and the operator does not know of it.
const noDNS = `
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: no-dns, namespace: jobset-system}
spec:
  endpointSelector: {}
  enableDefaultDeny: {ingress: false, egress: false}
  egressDeny:
    - toEntities: [all]
      toPorts: [{ports: [{port: "53", protocol: ANY}, {port: "5353", protocol: ANY}]}]
`

// jobSetCluster is one in which kubectl looks at JobSet's namespace.
type jobSetCluster struct{ liveCluster }

func (c jobSetCluster) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	return c.liveCluster.kubectl(t, stdin, append([]string{"--namespace=jobset-system"}, args...)...)
}

func (c jobSetCluster) judge(t *testing.T, ids ...string) ending {
	t.Helper()
	args := []string{"--contract", jobSetContract, "--label-filter", "!disruptive"}
	for _, id := range ids {
		args = append(args, "--focus", id)
	}
	return c.wireproof(t, "run", args...)
}

// patch changes one field until the function that it returns is called.
func (c jobSetCluster) patch(t *testing.T, object, pointer, wrong, right string) (undo func()) {
	set := func(value string) {
		c.kubectl(t, "", "patch", object, "--type=json", `--patch=[{"op": "replace", "path": "`+pointer+`", "value": `+value+`}]`)
	}
	set(wrong)
	return func() { set(right) }
}

func (c jobSetCluster) create(t *testing.T, manifest string) (undo func()) {
	c.kubectl(t, manifest, "create", "--filename=-")
	return func() { c.kubectl(t, manifest, "delete", "--filename=-") }
}

// withWrongCABundle returns JobSet's validating webhooks under a name that its own rotator does not repair, and failing open.
func (c jobSetCluster) withWrongCABundle(t *testing.T) string {
	var configuration admissionv1.ValidatingWebhookConfiguration
	read := c.kubectl(t, "", "get", "validatingwebhookconfiguration/jobset-validating-webhook-configuration", "--output=json")
	NewWithT(t).Expect(json.Unmarshal([]byte(read), &configuration)).To(Succeed())
	configuration.ObjectMeta = metav1.ObjectMeta{Name: "jobset-renamed"}
	anotherCA := c.kubectl(t, "", "get", "configmap/kube-root-ca.crt", `--output=jsonpath={.data.ca\.crt}`)
	for i := range configuration.Webhooks {
		configuration.Webhooks[i].ClientConfig.CABundle, configuration.Webhooks[i].FailurePolicy = []byte(anotherCA), new(admissionv1.Ignore)
	}
	manifest, err := json.Marshal(configuration)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(manifest)
}

func faultsInJobSetFailWithTheirCause(t *testing.T, live liveCluster) {
	jobSet.build(t)
	cluster := jobSetCluster{live}
	const metrics = "stated answer"
	sound := func() { cluster.judge(t, "C-SVC-1", "C-HOOK-1", "C-TLS-2", "C-DNS-1", metrics).expect(t, 0) }
	sound()

	t.Run("a wrong caBundle", func(t *testing.T) {
		defer cluster.create(t, cluster.withWrongCABundle(t))()
		ended := cluster.judge(t, "C-HOOK-1", "C-TLS-2")
		ended.expect(t, 1)
		ended.expectSpec(t, "C-HOOK-1", "missed", "certificate signed by unknown authority")
		ended.expectSpec(t, "C-TLS-2", "missed", "of jobset-renamed does not verify")
	})

	t.Run("a wrong targetPort", func(t *testing.T) {
		defer cluster.patch(t, "service/jobset-webhook-service", "/spec/ports/0/targetPort", "9444", "9443")()
		// The sweep leaves a canary on that port, which must not pass for a listener.
		ended := cluster.judge(t, "C-NET-2", "C-SVC-1", "C-HOOK-1")
		ended.expect(t, 1)
		ended.expectSpec(t, "C-SVC-1", "missed", "targetPort 9444/TCP, where nothing listens")
		ended.expectSpec(t, "C-HOOK-1", "missed", "targetPort 9444/TCP, where nothing listens")
	})

	t.Run("no DNS", func(t *testing.T) {
		defer cluster.create(t, noDNS)()
		ended := cluster.judge(t, "C-DNS-1")
		ended.expect(t, 1)
		ended.expectSpec(t, "C-DNS-1", "missed", "cannot resolve kubernetes.default.svc at its nameserver")
	})

	t.Run("metrics that answer 500", func(t *testing.T) {
		// The manager can then review no token.
		defer cluster.patch(t, "clusterrole/jobset-proxy-role", "/rules/0/resources", `["none"]`, `["tokenreviews"]`)()
		cluster.judge(t, metrics).expect(t, 1, "expected 200, got 500")
	})

	sound()
}
