//go:build live

package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const (
	tillContract = "--contract=testdata/existing/contract.yaml"
	// The objects that others derive from a run's, such as Cilium's endpoints, go a moment after them.
	derivedGone = 20 * time.Second
)

// steps are those of a run that change the cluster, each with a line that shows it well under way.
var steps = []struct{ name, underWay string }{
	{"take the Lease", "take the Lease: done"},
	{"remove what dead runs left", "remove what dead runs left ..."},
	{"set the deadline", "set the deadline ..."},
	{"start the agents and stand-ins", "start the agents and stand-ins ..."},
	{"run the environment specs", "ENV-2"},
	{"run the till specs", "C-NET-1"},
	{"remove the agents and stand-ins", "and all that it owns"},
}

func anExistingClusterComesToNoHarm(t *testing.T, cluster liveCluster) {
	cluster.apply(t, strings.ReplaceAll(read(t, "testdata/existing/workload.yaml"), "AGENT", cluster.agentImage))
	for _, namespace := range []string{"till", "till-monitoring"} {
		cluster.kubectl(t, "", "rollout", "status", "deployment", "--namespace", namespace, "--timeout=3m")
	}
	load := cluster.shop(t)
	NewWithT(t).Eventually(func() bool { answered, lost := load.since(); return answered > 10 && lost == nil }, time.Minute, 2*time.Second).Should(BeTrue())

	// harmless holds what a test does to two things: no request is lost, and the objects are as they were.
	harmless := func(t *testing.T, within time.Duration, do func()) {
		t.Helper()
		before := cluster.objects(t, "")
		load.since()
		do()
		cluster.expectBack(t, before, within)
		answered, lost := load.since()
		t.Logf("%d requests answered, %d lost; %d objects before and after", answered, len(lost), len(before))
		NewWithT(t).Expect(lost).To(BeEmpty())
		NewWithT(t).Expect(answered).To(BeNumerically(">", 0))
	}
	down := func(t *testing.T, as liveCluster, flags ...string) ending {
		return wireproof(t, "", append([]string{"down", "--kubeconfig", as.kubeconfig}, flags...)...)
	}

	t.Run("a whole run, with the rights of the docs", func(t *testing.T) {
		g, user := NewWithT(t), cluster.as(t, []string{"wireproof"})
		harmless(t, derivedGone, func() {
			planned := wireproof(t, "", user.run(tillContract, "--dry-run")...)
			planned.expect(t, 0, "ephemeral container to:\n  Pod/till-monitoring/prometheus-")
			g.Expect(cluster.objects(t, runLabel)).To(BeEmpty())

			run := start(t, user.run(tillContract)...)
			run.until(t, "start the agents and stand-ins: done")
			made := slices.DeleteFunc(cluster.objects(t, runLabel), func(object string) bool { return strings.HasPrefix(object, "CiliumEndpoint/") })
			list := regexp.MustCompile(`(?s)in place of (\w+):\n(.*?)\nI`).FindStringSubmatch(planned.Output)
			g.Expect(made).To(ConsistOf(strings.Fields(strings.ReplaceAll(list[2], list[1], run.id()))))
			wireproof(t, "", user.run(tillContract, "--namespaces=till", "--dry-run")...).expect(t, 3, "rights are missing")
			ended := run.finish()
			ended.expect(t, 0, "the peer's own policy stops it", "nothing listens on the port")
			t.Log(ended.Output)
			for _, step := range regexp.MustCompile(`\] (.*) \.\.\.\n`).FindAllStringSubmatch(ended.Output, -1)[1:] {
				g.Expect(steps).To(ContainElement(WithTransform(func(known struct{ name, underWay string }) string { return known.name }, Equal(step[1]))))
			}
		})
	})

	t.Run("a run within namespaces, with the rights of the docs", func(t *testing.T) {
		user := cluster.as(t, []string{"wireproof-namespaced"}, "till", "till-monitoring")
		harmless(t, derivedGone, func() {
			wireproof(t, "", user.run(tillContract)...).expect(t, 3, "rights are missing", "resources: [nodes], verbs: [list]", `resources: ["*"], verbs: [list]`)
			ended := wireproof(t, "", user.run(tillContract, "--namespaces=till,till-monitoring")...)
			ended.expect(t, 0, "outside --namespaces: stranger, workers")
			t.Log(ended.Output)
			ended.expectSpec(t, "C-NET-2", "passed", "")
			ended.expectSpec(t, "C-HOOK-1", "skipped", "outside --namespaces")
			ended.expectSpec(t, "ENV-3", "skipped", "a namespace of its own")
		})
	})

	t.Run("a leak still fails", func(t *testing.T) {
		cluster.apply(t, "---\n{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: leak, namespace: till}, "+
			"spec: {podSelector: {matchLabels: {role: server}}, ingress: [{from: [{namespaceSelector: {matchLabels: {team: payments}}}], ports: [{port: 80}]}]}}")
		harmless(t, derivedGone, func() {
			wireproof(t, "", cluster.run(tillContract, "--focus=C-NET-2")...).expectSpec(t, "C-NET-2", "missed", "got through")
			wireproof(t, "", cluster.run(tillContract, "--focus=C-NET-2", "--namespaces=till,till-monitoring")...).expectSpec(t, "C-NET-2", "missed", "allowed by leak")
		})
	})

	for _, step := range steps {
		t.Run("killed at "+step.name, func(t *testing.T) {
			harmless(t, derivedGone, func() {
				run := start(t, cluster.run(tillContract, "--focus=C-NET-1")...)
				run.until(t, step.underWay)
				// Part of the step is then done, and part is not.
				time.Sleep(200 * time.Millisecond)
				run.kill()
				NewWithT(t).Expect(cluster.objects(t, runLabel)).NotTo(BeEmpty())
				down(t, cluster).expect(t, 0)
			})
		})
	}

	t.Run("one run at a time, and the next clears up", func(t *testing.T) {
		user, within := cluster.as(t, []string{"wireproof-namespaced"}, "till"), "--namespaces=till"
		harmless(t, derivedGone, func() {
			first := start(t, user.run(tillContract, within)...)
			first.until(t, "set the deadline: done")
			wireproof(t, "", cluster.run(tillContract)...).expect(t, 3, "another run is using this cluster: the run "+first.id())
			down(t, cluster).expect(t, 3, "another run is using this cluster")
			first.kill()
			second := start(t, cluster.run(tillContract)...)
			second.until(t, "removing Job/till/wireproof-"+first.id())
			second.kill()
			down(t, user, within).expect(t, 0)
			down(t, cluster).expect(t, 0)
		})
	})

	for name, flags := range map[string][]string{"a killed run": nil, "a killed run within namespaces": {"--namespaces=till"}} {
		t.Run(name+" goes by itself", func(t *testing.T) {
			harmless(t, 3*time.Minute, func() {
				run := start(t, cluster.run(append(flags, tillContract, "--deadline=50s")...)...)
				run.until(t, "start the agents and stand-ins: done")
				run.kill()
				NewWithT(t).Expect(cluster.objects(t, runLabel)).To(ContainElement(HavePrefix("Pod/till/twin-0-")))
			})
		})
	}

	t.Run("a Service for pods that are not ready", func(t *testing.T) {
		run := start(t, cluster.run(tillContract, "--namespaces=till")...)
		run.until(t, "start the agents and stand-ins: done")
		cluster.apply(t, "---\n{apiVersion: v1, kind: Service, metadata: {name: peers, namespace: till}, spec: {selector: {app: web}, clusterIP: None, publishNotReadyAddresses: true}}")
		run.finish().expect(t, 3, "is withdrawn, since the Service till/peers would send it traffic")
		wireproof(t, "", cluster.run(tillContract, "--namespaces=till", "--focus=C-NET-1")...).expect(t, 3, "no stand-in is run, since the Service till/peers")
	})
}

func theBuiltInSuitesPassInAnExistingCluster(t *testing.T, cluster liveCluster) {
	for name, c := range map[string]struct{ roles, namespaces []string }{
		"the whole cluster": {roles: []string{"wireproof", "wireproof-kueue", "wireproof-maas"}},
		"within namespaces": {[]string{"wireproof-namespaced", "wireproof-kueue", "wireproof-maas"}, []string{"openshift-kueue-operator", "opendatahub", "odh-ai-gateway-infra"}},
	} {
		t.Run(name, func(t *testing.T) {
			args := cluster.as(t, c.roles, c.namespaces...).run()
			if c.namespaces != nil {
				args = append(args, "--namespaces", strings.Join(c.namespaces, ","))
			}
			before := cluster.objects(t, "")
			ended := wireproof(t, "", args...)
			t.Log(ended.Output)
			ended.expect(t, 0)
			ended.expectSpec(t, "K-NET-7", "passed", "")
			// Config is cluster-scoped.
			ended.expectSpec(t, "M-NET-1", map[bool]string{true: "passed", false: "skipped"}[c.namespaces == nil], "")
			cluster.expectBack(t, before, derivedGone)
		})
	}
}

func theDisruptiveSpecsPutAnExistingClusterBack(t *testing.T, cluster liveCluster) {
	g := NewWithT(t)
	settings := func() string {
		return cluster.kubectl(t, "", "get", "kueues.kueue.openshift.io,configs.maas.opendatahub.io", "--output=jsonpath={.items[*].spec}")
	}
	before := settings()
	g.Expect(before).To(ContainSubstring("integrations"))
	tester := cluster.as(t, []string{"wireproof", "wireproof-kueue", "wireproof-kueue-disruptive", "wireproof-maas", "wireproof-maas-disruptive"})
	ended := wireproof(t, "", tester.run("--disruptive", "--label-filter=disruptive")...)
	t.Log(ended.Output)
	ended.expect(t, 0)
	for _, id := range []string{"K-TLS-4", "K-LIF-3", "K-LIF-4", "M-NET-5"} {
		ended.expectSpec(t, id, "passed", "")
	}
	// The TLS profile is the whole cluster's.
	ended.expectSpec(t, "K-TLS-5", "skipped", "")
	g.Expect(settings()).To(Equal(before))
	g.Eventually(func() []string { return cluster.objects(t, "wireproof.dev/run") }, derivedGone, time.Second).Should(BeEmpty())
}
