package kube_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// holding gives one object at each read.
type holding struct {
	client.Reader
	object *unstructured.Unstructured
}

func (h holding) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(h.object.Object, into)
}

func TestWhenAWorkloadIsReady(t *testing.T) {
	const readyPod = `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`
	for fields, ready := range map[string]bool{
		"StatefulSet, spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 2, updatedReplicas: 2}":                                                  true,
		"StatefulSet, spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 2, updatedReplicas: 1}":                                                  false,
		"StatefulSet, spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 1, updatedReplicas: 2}":                                                  false,
		"StatefulSet, spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {replicas: 2, readyReplicas: 2, updatedReplicas: 1}": true,

		"DaemonSet, metadata: {generation: 1}":                                  false,
		"DaemonSet, metadata: {generation: 1}, status: {observedGeneration: 1}": true,

		"Job, status: {active: 1}":                                      false,
		`Job, status: {conditions: [{type: Failed, status: "True"}]}`:   false,
		`Job, status: {conditions: [{type: Complete, status: "True"}]}`: true,

		"Pod, spec: {restartPolicy: Always}, " + readyPod: true,
		"Pod, spec: {restartPolicy: Never}, " + readyPod:  false,
		"Pod, status: {phase: Succeeded}":                 true,
	} {
		g := NewWithT(t)
		objects, err := kube.Decode([]byte("---\n{apiVersion: v1, kind: " + fields + "}"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(kube.WorkloadReady(t.Context(), holding{object: objects[0]}, objects[0]) == nil).To(Equal(ready), fields)
	}
}
