package kube

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/wait"
)

// IsWorkload reports whether an object is a pod, or keeps pods running.
func IsWorkload(object *unstructured.Unstructured) bool {
	return slices.Contains([]string{"Deployment.apps", "DaemonSet.apps", "StatefulSet.apps", "Job.batch", "Pod"}, object.GroupVersionKind().GroupKind().String())
}

// WorkloadReady says why a workload is not rolled out, or a Job not complete. Of one that has failed, the error is final.
func WorkloadReady(ctx context.Context, reader client.Reader, workload *unstructured.Unstructured) error {
	key := client.ObjectKeyFromObject(workload)
	switch workload.GetKind() {
	case "Deployment":
		return readAnd(ctx, reader, key, &appsv1.Deployment{}, RolledOut)
	case "DaemonSet":
		return readAnd(ctx, reader, key, &appsv1.DaemonSet{}, onEachNode)
	case "StatefulSet":
		return readAnd(ctx, reader, key, &appsv1.StatefulSet{}, StatefulSetRolledOut)
	case "Job":
		// A finished Job may have been removed for its ttlSecondsAfterFinished.
		return client.IgnoreNotFound(readAnd(ctx, reader, key, &batchv1.Job{}, complete))
	default:
		return readAnd(ctx, reader, key, &corev1.Pod{}, readyOrDone)
	}
}

func readAnd[T client.Object](ctx context.Context, reader client.Reader, key client.ObjectKey, object T, check func(T) error) error {
	if err := reader.Get(ctx, key, object); err != nil {
		return err
	}
	return check(object)
}

// onEachNode passes for a DaemonSet that fits no node, as one for another operating system does.
func onEachNode(set *appsv1.DaemonSet) error {
	status := set.Status
	if wanted := status.DesiredNumberScheduled; status.ObservedGeneration < set.Generation || status.NumberReady != wanted ||
		(status.UpdatedNumberScheduled != wanted && set.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType) {
		return fmt.Errorf("the DaemonSet %s/%s has %d of %d pods ready", set.Namespace, set.Name, status.NumberReady, wanted)
	}
	return nil
}

// StatefulSetRolledOut says why a StatefulSet does not have all its pods ready, and as current as its strategy makes them.
func StatefulSetRolledOut(set *appsv1.StatefulSet) error {
	wanted, status, strategy := ptr.Deref(set.Spec.Replicas, 1), set.Status, set.Spec.UpdateStrategy
	current := wanted
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		current = 0
	} else if strategy.RollingUpdate != nil {
		current -= ptr.Deref(strategy.RollingUpdate.Partition, 0)
	}
	if status.ObservedGeneration < set.Generation || status.Replicas != wanted || status.ReadyReplicas != wanted || status.UpdatedReplicas < current {
		return fmt.Errorf("the StatefulSet %s/%s wants %d replicas, and has %d, of which %d are current and %d ready",
			set.Namespace, set.Name, wanted, status.Replicas, status.UpdatedReplicas, status.ReadyReplicas)
	}
	return nil
}

func complete(job *batchv1.Job) error {
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobFailed:
			return wait.Final(fmt.Errorf("the Job %s/%s failed: %s", job.Namespace, job.Name, condition.Message))
		case condition.Type == batchv1.JobComplete, condition.Type == batchv1.JobSuspended:
			return nil
		}
	}
	return fmt.Errorf("the Job %s/%s is not complete", job.Namespace, job.Name)
}

// readyOrDone waits for the end of a pod that is not restarted when it succeeds.
func readyOrDone(pod *corev1.Pod) error {
	if pod.Status.Phase == corev1.PodSucceeded || (pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && PodReady(pod)) {
		return nil
	}
	err := fmt.Errorf("the pod %s/%s is %s, and neither ready nor complete", pod.Namespace, pod.Name, pod.Status.Phase)
	if pod.Status.Phase == corev1.PodFailed {
		return wait.Final(err)
	}
	return err
}
