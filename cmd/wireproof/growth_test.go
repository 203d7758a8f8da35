package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// BenchmarkGrowth holds ten times the input to at most 15 times the CPU. docs/audit.md has its figures.
func BenchmarkGrowth(b *testing.B) {
	const few, many, mostGrowth = 100, 1000, 15
	for _, input := range []struct {
		name    string
		objects func(count int) string
	}{{"namespaces", namespacesOfFive}, {"policies", policiesOfOnePod}} {
		dumps := map[int]string{}
		for _, count := range []int{few, many} {
			dumps[count] = filepath.Join(b.TempDir(), "dump.yaml")
			NewWithT(b).Expect(os.WriteFile(dumps[count], []byte(input.objects(count)), 0o600)).To(Succeed())
		}
		for _, command := range [][]string{{"audit"}, {"explain", "--from", "ns0/app0"}} {
			b.Run(input.name+"/"+command[0], func(b *testing.B) {
				var small, large time.Duration
				for b.Loop() {
					small += cpuTime(b, append(command, dumps[few])...)
					large += cpuTime(b, append(command, dumps[many])...)
				}
				growth := large.Seconds() / small.Seconds()
				b.ReportMetric(small.Seconds()/float64(b.N), "s/100")
				b.ReportMetric(large.Seconds()/float64(b.N), "s/1000")
				b.ReportMetric(growth, "growth")
				NewWithT(b).Expect(growth).To(BeNumerically("<=", mostGrowth))
			})
		}
	}
}

// cpuTime is that of a command which must pass, and of the processes that it starts.
func cpuTime(b *testing.B, args ...string) time.Duration {
	command := exec.CommandContext(b.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), asCommand+"=1", "ARTIFACTS="+b.TempDir())
	output, err := command.CombinedOutput()
	NewWithT(b).Expect(err).To(Succeed(), string(output))
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

// namespacesOfFive has five workloads in each namespace, in a ring. Each admits the one before it, and scrapers from other namespaces.
func namespacesOfFive(count int) string {
	var all strings.Builder
	for n := range count {
		namespace := fmt.Sprint("ns", n)
		all.WriteString(namespaceObject(namespace))
		for i := range 5 {
			app, caller, called := fmt.Sprint("app", i), fmt.Sprint("app", (i+4)%5), fmt.Sprint("app", (i+1)%5)
			all.WriteString(servedWorkload(namespace, app, 5*n+i, 8080))
			all.WriteString(policyOf(namespace, app, app, fmt.Sprintf(`ingress: [
  {from: [{podSelector: {matchLabels: {app: %s}}}], ports: [{port: 8080}]},
  {from: [{namespaceSelector: {matchLabels: {team: ns%d}}, podSelector: {matchLabels: {app: app0}}}], ports: [{port: http}]}], egress: [
  {to: [{podSelector: {matchLabels: {app: %s}}}], ports: [{port: 8080}]},
  {ports: [{port: 53}, {port: 53, protocol: UDP}]}]`, caller, (n+1)%count, called)))
		}
	}
	return all.String()
}

// policiesOfOnePod gives ns0/app0 a policy for each of its clients, each on another port, and lets it call them.
func policiesOfOnePod(count int) string {
	var all strings.Builder
	all.WriteString(namespaceObject("ns0") + servedWorkload("ns0", "app0", 0, 10001))
	for i := 1; i <= count; i++ {
		client := fmt.Sprint("app", i)
		all.WriteString(servedWorkload("ns0", client, i, 8080))
		all.WriteString(policyOf("ns0", client, "app0", fmt.Sprintf(`ingress: [
  {from: [{podSelector: {matchLabels: {tier: web, app: %[1]s}}}], ports: [{port: %[2]d}]}], egress: [
  {to: [{podSelector: {matchLabels: {tier: web, app: %[1]s}}}], ports: [{port: 8080}]}]`, client, 10000+i)))
	}
	return all.String() + policyOf("ns0", "dns", "app0", "ingress: [], egress: [{ports: [{port: 53}, {port: 53, protocol: UDP}]}]")
}

func namespaceObject(name string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s, labels: {team: %[1]s}}}\n", name)
}

// servedWorkload is a Deployment, its pod and a Service. The number gives them their addresses.
func servedWorkload(namespace, app string, number, port int) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %[1]s, name: %[2]s}, spec: {selector: {matchLabels: {app: %[2]s}}, template: {
  metadata: {labels: {tier: web, app: %[2]s}}, spec: {containers: [{name: main, ports: [{name: http, containerPort: %[5]d}]}]}}}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: %[1]s, name: %[2]s-5d9c-x, labels: {tier: web, app: %[2]s, pod-template-hash: 5d9c},
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %[2]s-5d9c, uid: "1", controller: true}]},
  spec: {containers: [{name: main, ports: [{name: http, containerPort: %[5]d}]}]},
  status: {phase: Running, podIP: 10.244.%[3]d.%[4]d, conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: v1, kind: Service, metadata: {namespace: %[1]s, name: %[2]s},
  spec: {clusterIP: 10.96.%[3]d.%[4]d, selector: {app: %[2]s}, ports: [{port: 80, targetPort: http}]}}
`, namespace, app, 1+number/250, 1+number%250, port)
}

func policyOf(namespace, name, app, rules string) string {
	return fmt.Sprintf(`---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: %s, name: %s},
  spec: {podSelector: {matchLabels: {app: %s}}, policyTypes: [Ingress, Egress], %s}}
`, namespace, name, app, rules)
}
