package footprint

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// AllPods returns every pod of a subject that has not ended and is not going, with those of some further parties,
// and the names of each party's. What it has found comes with any error.
func AllPods(ctx context.Context, d party.Directory, manifests kube.Objects, further []string) (pods []corev1.Pod, byParty map[string][]string, err error) {
	byParty, ofParty := map[string][]string{}, map[string]bool{}
	for _, name := range prose.Distinct(slices.Concat(d.Contract.RestrictedParties(), further)) {
		members, findErr := d.Find(ctx, []string{name})
		err, byParty[name] = errors.Join(err, findErr), []string{}
		for _, member := range members[name] {
			if member.Kind == party.RealPod && member.Pod != nil {
				byParty[name], ofParty[member.Name] = append(byParty[name], member.Name), true
			} else if member.Absent != "" && slices.Contains(further, name) {
				err = errors.Join(err, fmt.Errorf("the party %s has no pod to ask: %s", name, member.Absent))
			}
		}
	}
	subject := &Footprint{Workloads: Workloads(d.Contract, manifests)}
	for _, ref := range subject.Workloads {
		subject.Namespaces = append(subject.Namespaces, ref.Key.Namespace)
	}
	namespaces := []string{metav1.NamespaceAll}
	if d.Run.Confined() {
		namespaces = d.Run.Namespaces
	}
	for _, namespace := range namespaces {
		var list corev1.PodList
		err = errors.Join(err, d.Reader.List(ctx, &list, client.InNamespace(namespace)))
		for _, pod := range list.Items {
			if kube.IsWireproofs(&pod) || workload.HasEnded(&pod) || pod.DeletionTimestamp != nil {
				continue
			}
			if subject.HasPod(&pod) || ofParty[pod.Namespace+"/"+pod.Name] {
				pods = append(pods, pod)
			}
		}
	}
	return pods, byParty, err
}
