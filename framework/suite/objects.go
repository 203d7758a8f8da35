package suite

import (
	"context"
	"maps"
	"slices"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Objects reads the cluster or the dump.
func Objects() client.Reader { return ginkgorun.Current().Objects() }

// Cluster returns a client of the cluster. In an audit it skips the spec.
func Cluster() client.WithWatch { return live() }

// Clientset returns a typed client of the cluster. In an audit it skips the spec.
func Clientset() kubernetes.Interface { return live().Clientset }

func live() *kube.Cluster {
	ginkgorun.Current().Require(ginkgorun.NeedsCluster)
	return ginkgorun.Current().Cluster()
}

// Object names an object of any kind.
func Object(apiVersion, kind string, name contract.Name) *unstructured.Unstructured {
	return kube.Object(apiVersion, kind, name.Key())
}

// Get fills in an object that the subject must have made. Its absence is a failure.
func Get[T client.Object](ctx context.Context, name contract.Name, object T) T {
	ginkgo.GinkgoHelper()
	err := Objects().Get(ctx, name.Key(), object)
	Must(kube.IgnoreAbsent(err))
	Hold(err)
	if configMap, is := any(object).(*corev1.ConfigMap); is && !Live() && slices.Contains(slices.Collect(maps.Values(configMap.Data)), safe.LeftOut) {
		NotCollected("the values of the ConfigMap " + string(name) + " were gathered without --include-values, and so left out")
	}
	return object
}

// List fills in a list without which the spec cannot judge.
func List[T client.ObjectList](ctx context.Context, list T, options ...client.ListOption) T {
	ginkgo.GinkgoHelper()
	Must(Objects().List(ctx, list, options...))
	return list
}

// Pods returns every replica of a party's workload, Ready or not.
func Pods(ctx context.Context, name string) (pods []corev1.Pod) {
	ginkgo.GinkgoHelper()
	Must(Within(ctx, wait.PodsPresent, func(ctx context.Context) (err error) {
		pods, _, err = workload.Of(Contract().Parties[name]).Replicas(ctx, Objects())
		return err
	}))
	return pods
}

// Create makes the objects of a YAML text, and removes them, last first, when the spec ends. In an existing cluster they
// get the run's ID and go with it, even if it is killed; what a spec creates through [Cluster] does not. It returns them as stored.
func Create(ctx context.Context, manifests string) []*unstructured.Unstructured {
	ginkgo.GinkgoHelper()
	cluster, objects := live(), Decode(manifests)
	var created kube.Objects
	ginkgorun.Current().CleanUp(func(ctx context.Context) error {
		// A namespace takes seconds to go, and holds nothing of the subject's.
		namespaces := slices.DeleteFunc(slices.Clone(created), func(object *unstructured.Unstructured) bool { return object.GetKind() != "Namespace" })
		err := cluster.Uninstall(ctx, slices.DeleteFunc(created, func(object *unstructured.Unstructured) bool { return object.GetKind() == "Namespace" })...)
		for _, namespace := range namespaces {
			_ = cluster.Delete(ctx, namespace)
		}
		return err
	})
	for _, object := range objects {
		Must(cluster.Make(ctx, object))
		created = append(created, object)
	}
	return objects
}

// Decode reads the objects of a YAML text.
func Decode(manifests string) []*unstructured.Unstructured {
	ginkgo.GinkgoHelper()
	objects, err := kube.Decode([]byte(manifests))
	Must(err)
	return objects
}

// Find fills in a named object that the cluster or the dump need not have, and reports whether it is there.
func Find(ctx context.Context, object client.Object) bool {
	ginkgo.GinkgoHelper()
	err := Objects().Get(ctx, client.ObjectKeyFromObject(object), object)
	if !kube.IsNotCollected(err) {
		Must(kube.IgnoreAbsent(err))
	}
	return err == nil
}
