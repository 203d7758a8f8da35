package workload

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// HasEnded reports whether a pod will never run again. Its address may be another's by now.
func HasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// IsRunning reports whether a pod runs, has an address, and is not terminating. It need not be ready.
func IsRunning(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && pod.Status.PodIP != "" && pod.DeletionTimestamp == nil
}

// IsReady reports whether a Service would send to a pod. One that is terminating keeps its Ready condition, and gets no new traffic.
func IsReady(pod *corev1.Pod) bool { return IsRunning(pod) && podutils.IsPodReady(pod) }

// RunningPods lists the pods of a namespace that are running.
func RunningPods(ctx context.Context, reader client.Reader, namespace string, options ...client.ListOption) ([]corev1.Pod, error) {
	var list corev1.PodList
	err := reader.List(ctx, &list, append(options, client.InNamespace(namespace))...)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !IsRunning(&pod) }), err
}

// Among returns those of some pods that the workload runs.
func (r Ref) Among(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !r.Runs(&pod) })
}

// Replicas returns every running pod of a workload, ready or not, and its selector.
// It is an error while any is missing or about to be replaced. Those that run come with that error.
func (r Ref) Replicas(ctx context.Context, reader client.Reader) ([]corev1.Pod, *metav1.LabelSelector, error) {
	template, err := r.Template(ctx, reader)
	if err != nil {
		return nil, nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(template.Selector)
	if err != nil {
		return nil, nil, err
	}
	pods, err := RunningPods(ctx, reader, r.Key.Namespace, client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return nil, nil, err
	}
	pods = r.Among(pods)
	// A rollout that is stuck on an unready pod leaves every pod running, and those are the ones to judge.
	rolling := template.current != template.wanted && !slices.ContainsFunc(pods, crashed)
	if len(pods) == 0 || len(pods) < int(template.wanted) || rolling {
		err = fmt.Errorf("%s wants %d pods; %d are running and %d are current", r.Key, template.wanted, len(pods), template.current)
	}
	return pods, template.Selector, err
}

func crashed(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return !status.Ready && status.RestartCount > 0
	})
}
