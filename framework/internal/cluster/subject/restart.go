package subject

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Restart replaces the pods of some of an installed subject's workloads, and waits until all is ready again.
func (s *Suite) Restart(ctx context.Context, cluster *kube.Cluster, workloads []footprint.Workload) error {
	var old kube.Objects
	var namespaces []string
	for _, workload := range workloads {
		var pods corev1.PodList
		if err := cluster.List(ctx, &pods, client.InNamespace(workload.Key.Namespace)); err != nil {
			return err
		}
		for _, pod := range slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !workload.Runs(&pod) }) {
			if err := client.IgnoreNotFound(cluster.Delete(ctx, &pod)); err != nil {
				return err
			}
			object := kube.Object("v1", "Pod", client.ObjectKeyFromObject(&pod))
			object.SetUID(pod.UID)
			old = append(old, object)
		}
		namespaces = append(namespaces, workload.Key.Namespace)
	}
	err := cluster.Await(ctx, wait.SubjectReady, distinct(namespaces), func(ctx context.Context) error {
		for _, pod := range old {
			var now corev1.Pod
			if err := cluster.Get(ctx, client.ObjectKeyFromObject(pod), &now); client.IgnoreNotFound(err) != nil {
				return err
			} else if now.UID == pod.GetUID() {
				return fmt.Errorf("the pod %s has not ended", now.Name)
			}
		}
		for _, workload := range workloads {
			if err := kube.WorkloadReady(ctx, cluster, kube.Object("apps/v1", workload.Kind, workload.Key)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.Installed.awaitReady(ctx, cluster, s.Contract)
}
