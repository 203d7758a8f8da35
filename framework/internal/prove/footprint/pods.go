package footprint

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// AllPods returns the pods that are a subject's by their namespace or their owners, and some further ones by NAMESPACE/NAME.
// It leaves out those that have ended or are going.
func AllPods(ctx context.Context, d party.Directory, further ...string) (pods []corev1.Pod, err error) {
	subject := &Footprint{Workloads: Workloads(d.Contract, d.Shipped)}
	for _, ref := range subject.Workloads {
		subject.Namespaces = append(subject.Namespaces, ref.Key.Namespace)
	}
	all, err := d.Workloads(ctx, metav1.NamespaceAll)
	if err != nil {
		return nil, err
	}
	line := newLineage(d, all)
	for _, namespace := range d.Run.InReach(metav1.NamespaceAll) {
		var list corev1.PodList
		if err := d.Reader.List(ctx, &list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		for _, pod := range list.Items {
			if kube.IsWireproofs(&pod) || workload.HasEnded(&pod) || pod.DeletionTimestamp != nil {
				continue
			}
			ref := workload.Ref{Kind: "Pod", Key: client.ObjectKeyFromObject(&pod)}
			descends, err := line.leadsToRoot(ctx, ref, pod.OwnerReferences)
			if err != nil {
				return nil, err
			}
			if descends || subject.HasPod(&pod) || slices.Contains(further, ref.Key.String()) {
				pods = append(pods, pod)
			}
		}
	}
	return pods, nil
}
