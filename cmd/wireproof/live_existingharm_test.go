//go:build live

package main

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const stall = `apiVersion: v1
kind: Namespace
metadata: {name: stall}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: stall}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: web, image: AGENT, args: [registry, /], ports: [{containerPort: 5000}]}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: stall}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: stall-shared}}}], ports: [{port: 5000}]}]
`

// Nothing restores the policy, so C-LIF-2 waits with it deleted, or widened.
const stallContract = `version: 2
name: stall
parties:
  web: {deployment: stall/web, restricted: true}
  client: {standIn: {namespace: stall-shared}}
  stranger: {standIn: {namespace: stall-unshared}}
allow:
  in: {from: [client], to: [web], ports: [5000]}
lifecycle: {restore: [stall/web]}
`

func (c liveCluster) withStall(t *testing.T) (contractFlag string) {
	c.apply(t, strings.ReplaceAll(stall, "AGENT", c.agentImage))
	c.kubectl(t, "", "rollout", "status", "deployment/web", "--namespace=stall", "--timeout=3m")
	return "--contract=" + contractFile(t, stallContract)
}

func whatOthersPutInARunsNamespacesStays(t *testing.T, cluster liveCluster) {
	contractFlag, user := cluster.withStall(t), cluster.as(t, []string{"wireproof"})
	const said = "the namespace stall-shared stays: it holds ConfigMap/theirs"
	for name, end := range map[string]func(*testing.T, *running){
		"at a normal end": func(t *testing.T, run *running) { run.finish().expect(t, 0, said) },
		"by down": func(t *testing.T, run *running) {
			run.kill()
			wireproof(t, "", "down", "--kubeconfig", user.kubeconfig).expect(t, 0, said)
		},
		"at the deadline": func(_ *testing.T, run *running) { run.kill() },
	} {
		t.Run(name, func(t *testing.T) {
			g, deadline := NewWithT(t), "--deadline=10m"
			if name == "at the deadline" {
				deadline = "--deadline=90s"
			}
			run := start(t, user.run(contractFlag, "--focus=C-NET-1", deadline)...)
			run.until(t, "start the agents and stand-ins: done")
			used := []string{"stall-shared", "wireproof-" + run.id()}
			for _, namespace := range used {
				t.Cleanup(func() { cluster.kubectl(t, "", "delete", "namespace", namespace, "--ignore-not-found") })
				cluster.kubectl(t, "", "create", "configmap", "theirs", "--namespace", namespace)
			}
			end(t, run)
			g.Eventually(func() []string { return cluster.objects(t, runLabel) }, 3*time.Minute, 2*time.Second).Should(BeEmpty())
			for _, namespace := range used {
				g.Expect(cluster.kubectl(t, "", "get", "configmap/theirs", "--namespace", namespace, "--output=name")).NotTo(BeEmpty())
				g.Expect(cluster.kubectl(t, "", "get", "namespace", namespace, "--output=jsonpath={.status.phase}")).To(Equal("Active"))
			}
		})
	}
}

func whatAKilledSpecChangedIsPutBack(t *testing.T, cluster liveCluster) {
	g := NewWithT(t)
	contractFlag := cluster.withStall(t)
	policy := func() string {
		return cluster.kubectl(t, "", "get", "networkpolicy/web", "--namespace=stall", "--ignore-not-found", "--output=jsonpath={.spec}")
	}
	before := policy()
	for focus, changed := range map[string]OmegaMatcher{"restores deleted": BeEmpty(), "restores widened": ContainSubstring("wireproof.dev/widened")} {
		run := start(t, cluster.run(contractFlag, "--disruptive", "--focus="+focus)...)
		run.until(t, "start the agents and stand-ins: done")
		g.Eventually(policy, 3*time.Minute, time.Second).Should(changed)
		run.kill()
		wireproof(t, "", "down", "--kubeconfig", cluster.kubeconfig).expect(t, 0, "put back NetworkPolicy/stall/web")
		g.Expect(policy()).To(Equal(before))
		g.Eventually(func() []string { return cluster.objects(t, runLabel) }, derivedGone, time.Second).Should(BeEmpty())
	}
}
