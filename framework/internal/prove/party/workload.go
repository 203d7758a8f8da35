package party

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

// RunningPods returns every replica of a party's workload, Ready or not. They are found through
// their workload, never by a label under test. It is an error while any is missing or about to be replaced.
func RunningPods(ctx context.Context, reader client.Reader, party contract.Party) ([]corev1.Pod, error) {
	pods, _, err := replicas(ctx, reader, party)
	return pods, err
}

func replicas(ctx context.Context, reader client.Reader, party contract.Party) ([]corev1.Pod, *metav1.LabelSelector, error) {
	key := party.Workload().Key()
	var selector *metav1.LabelSelector
	var wanted, current int32
	switch {
	case party.Deployment != "":
		var deployment appsv1.Deployment
		if err := reader.Get(ctx, key, &deployment); err != nil {
			return nil, nil, err
		}
		selector, wanted, current = deployment.Spec.Selector, ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status.UpdatedReplicas
	case party.StatefulSet != "":
		var set appsv1.StatefulSet
		if err := reader.Get(ctx, key, &set); err != nil {
			return nil, nil, err
		}
		selector, wanted, current = set.Spec.Selector, ptr.Deref(set.Spec.Replicas, 1), set.Status.UpdatedReplicas
		// A partition, or OnDelete, keeps old pods for good.
		if kube.StatefulSetRolledOut(&set) == nil {
			current = wanted
		}
	default:
		var set appsv1.DaemonSet
		if err := reader.Get(ctx, key, &set); err != nil {
			return nil, nil, err
		}
		selector, wanted, current = set.Spec.Selector, set.Status.DesiredNumberScheduled, set.Status.UpdatedNumberScheduled
	}
	matching, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return nil, nil, err
	}
	var list corev1.PodList
	if err := reader.List(ctx, &list, client.InNamespace(key.Namespace), client.MatchingLabelsSelector{Selector: matching}); err != nil {
		return nil, nil, err
	}
	pods := slices.DeleteFunc(running(list.Items), func(pod corev1.Pod) bool { return !belongsTo(pod, key.Name) })
	// A rollout that is stuck on an unready pod leaves every pod running, and those are the ones to judge.
	rolling := current != wanted && !slices.ContainsFunc(pods, crashed)
	if len(pods) == 0 || len(pods) < int(wanted) || rolling {
		return nil, nil, fmt.Errorf("%s wants %d pods; %d are running and %d are current", key, wanted, len(pods), current)
	}
	return pods, selector, nil
}

func belongsTo(pod corev1.Pod, workload string) bool {
	owner := metav1.GetControllerOf(&pod)
	return owner != nil && strings.TrimSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]) == workload
}

func crashed(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return !status.Ready && status.RestartCount > 0
	})
}

func running(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.Status.PodIP == "" || pod.DeletionTimestamp != nil
	})
}
