// Package operandtest imitates a cluster with an operator in it, for tests of what is made of operands.
package operandtest

import (
	"fmt"
	"testing"

	"github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Definition is that of the operator's one kind, Queue.
const Definition = `---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.mq.acme.test},
  spec: {group: mq.acme.test, names: {kind: Queue, plural: queues}, versions: [{name: v1, served: true, storage: true}]}}
`

// Operator is the workload that a watch is told of.
var Operator = workload.Ref{Kind: "Deployment", Key: client.ObjectKey{Namespace: "shop", Name: "manager"}}

// Owned is the key by which an object belongs to another. Each object's UID is its kind, namespace and name.
func Owned(apiVersion, kind, namespace, name string) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %q, uid: %[2]s.%[4]s.%[3]s, controller: true}]", apiVersion, kind, name, namespace)
}

// Object is a document with more keys of its metadata, and of its own.
func Object(apiVersion, kind, namespace, name, metadata, rest string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {namespace: %q, name: %q, uid: %[2]s.%[3]s.%[4]s, %[5]s}\n%[6]s\n",
		apiVersion, kind, namespace, name, metadata, rest)
}

// Pod is one that runs.
func Pod(namespace, name, labels, metadata string) string {
	return Object("v1", "Pod", namespace, name, "labels: {"+labels+"}, "+metadata,
		"spec: {containers: [{name: main, ports: [{containerPort: 5672}]}]}\nstatus: {phase: Running, podIP: 10.244.1.9}")
}

// Instance is a Queue with a StatefulSet of two pods, which have the labels of its template and those that Kubernetes adds.
func Instance(namespace, name, labels, spec string) string {
	text := Object("mq.acme.test/v1", "Queue", namespace, name, "", "spec: {"+spec+"}") +
		Object("apps/v1", "StatefulSet", namespace, name, Owned("mq.acme.test/v1", "Queue", namespace, name),
			"spec: {template: {metadata: {labels: {"+labels+"}}}}")
	for index := range 2 {
		pod := fmt.Sprint(name, "-", index)
		added := fmt.Sprintf("statefulset.kubernetes.io/pod-name: %s, controller-revision-hash: %s-7f9c4, mesh.test/injected: sidecar, ", pod, name)
		text += Pod(namespace, pod, added+labels, Owned("apps/v1", "StatefulSet", namespace, name))
	}
	return text
}

// Decode reads documents.
func Decode(t *testing.T, text string) kube.Objects {
	objects, err := kube.Decode([]byte(text))
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred(), text)
	return objects
}

// Cluster holds some documents.
func Cluster(t *testing.T, text string) client.WithWatch {
	known, types := runtime.NewScheme(), runtime.NewSchemeBuilder(scheme.AddToScheme, apiextensionsv1.AddToScheme)
	gomega.NewWithT(t).Expect(types.AddToScheme(known)).To(gomega.Succeed())
	builder := fake.NewClientBuilder().WithScheme(known).WithRESTMapper(testrestmapper.TestOnlyStaticRESTMapper(known))
	builder.WithTypeConverters(managedfields.NewDeducedTypeConverter()).WithReturnManagedFields()
	for _, object := range Decode(t, text) {
		builder.WithObjects(object)
	}
	return builder.Build()
}

// Watch follows a cluster until the test ends.
func Watch(t *testing.T, cluster client.WithWatch, shipped string) *operand.Watch {
	watch, err := operand.Start(t.Context(), cluster, []workload.Ref{Operator}, Decode(t, shipped))
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
	return watch
}

// Findings are those of a cluster with the shipped Definition and some documents.
func Findings(t *testing.T, text string) operand.Findings {
	return Watch(t, Cluster(t, Definition+text), Definition).Findings()
}
