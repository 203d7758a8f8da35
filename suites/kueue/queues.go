package kueue

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/wireproof/wireproof/framework/suite"
)

const queueLabel = "kueue.x-k8s.io/queue-name"

// The templates take a name, which is that of the namespace and of every object.
const (
	managedNamespace = `
apiVersion: v1
kind: Namespace
metadata:
  name: %[1]s
  labels: {kueue.openshift.io/managed: "true"}
`
	plainNamespace = `
apiVersion: v1
kind: Namespace
metadata: {name: %[1]s}
`
	// No pod is ever made from this: its owners are dry runs, or never get quota.
	podSpec = `{restartPolicy: %s, containers: [{name: idle, image: wireproof.invalid/idle, resources: {requests: {cpu: 2}}}]}`

	queueOfQuota = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: %[1]s}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu]
      flavors:
        - {name: %[1]s, resources: [{name: cpu, nominalQuota: "%[2]d"}]}
`
	flavor = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: %[1]s}
`
	queuedWorkload = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: %[1]s, namespace: %[1]s}
spec: {clusterQueue: %[1]s}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: %[1]s, namespace: %[1]s}
spec:
  queueName: %[1]s
  # Kueue v0.17.8's visibility server panics on a Workload without one. Those that Kueue makes always have it.
  priority: 0
  podSets:
    - {name: main, count: 1, template: {spec: %[2]s}}
`
	queuedDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  namespace: %[1]s
  labels: {kueue.x-k8s.io/queue-name: %[1]s}
spec:
  selector: {matchLabels: {app: idle}}
  template: {metadata: {labels: {app: idle}}, spec: %[2]s}
`
	queuedJob = `
apiVersion: batch/v1
kind: Job
metadata:
  name: %[1]s
  namespace: %[1]s
  labels: {kueue.x-k8s.io/queue-name: %[1]s}
spec:
  template: {spec: %[2]s}
`
)

var (
	runsOnce    = fmt.Sprintf(podSpec, "Never")
	runsForever = fmt.Sprintf(podSpec, "Always")
)

// generatedName avoids the word "kueue": the real operator's finalizer deletes cluster RBAC whose names hold it.
// The random part has no vowels.
func generatedName() string { return "wireproof-" + rand.String(6) }

func newNamespace(ctx context.Context, template string) string {
	name := generatedName()
	suite.Create(ctx, fmt.Sprintf(template, name))
	return name
}

// newHeldWorkload queues a Workload that asks for more than its queue has, and returns the name of them all.
func newHeldWorkload(ctx context.Context) string {
	name := newNamespace(ctx, managedNamespace)
	suite.Create(ctx, fmt.Sprintf(flavor, name)+"---"+fmt.Sprintf(queueOfQuota, name, 1)+"---"+fmt.Sprintf(queuedWorkload, name, runsOnce))
	return name
}
