// Package workload lists pods and the objects that make them, each as a pod,
// so that policies can be evaluated on manifests as well as on a cluster.
package workload

import (
	"cmp"
	"context"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/offline/dump"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// Workload is a pod, or the pod that a template would give. Its endpoint has
// the workload's name and no namespace labels.
type Workload struct {
	netpol.Endpoint
	Kind string
	// Historical marks what may no longer run: a pod that has ended, or a
	// template that its owner may have replaced.
	Historical bool
}

// List returns the Pods, Deployments, DaemonSets, StatefulSets, ReplicaSets,
// Jobs and CronJobs of a namespace, in that order. It returns a
// *dump.NotCollectedError only if none of these kinds was collected there.
func List(ctx context.Context, reader client.Reader, namespace string) ([]Workload, error) {
	var workloads []Workload
	var missing error
	collected := false
	for _, list := range []client.ObjectList{
		&corev1.PodList{}, &appsv1.DeploymentList{}, &appsv1.DaemonSetList{}, &appsv1.StatefulSetList{},
		&appsv1.ReplicaSetList{}, &batchv1.JobList{}, &batchv1.CronJobList{},
	} {
		err := reader.List(ctx, list, client.InNamespace(namespace))
		if dump.IsNotCollected(err) {
			missing = cmp.Or(missing, err)
			continue
		}
		if err != nil {
			return nil, err
		}
		collected = true
		items, err := meta.ExtractList(list)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			workloads = append(workloads, of(item))
		}
	}
	if !collected {
		return nil, missing
	}
	return workloads, nil
}

func of(object runtime.Object) Workload {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return fromTemplate("Deployment", o, &o.Spec.Template)
	case *appsv1.DaemonSet:
		return fromTemplate("DaemonSet", o, &o.Spec.Template)
	case *appsv1.StatefulSet:
		return fromTemplate("StatefulSet", o, &o.Spec.Template)
	case *appsv1.ReplicaSet:
		return fromTemplate("ReplicaSet", o, &o.Spec.Template)
	case *batchv1.Job:
		// The API server adds these, and policies often select by them.
		o.Spec.Template.Labels = labels.Merge(labels.Set{"job-name": o.Name, batchv1.JobNameLabel: o.Name}, o.Spec.Template.Labels)
		return fromTemplate("Job", o, &o.Spec.Template)
	case *batchv1.CronJob:
		return fromTemplate("CronJob", o, &o.Spec.JobTemplate.Spec.Template)
	default:
		pod := object.(*corev1.Pod)
		ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		return Workload{Endpoint: netpol.PodEndpoint(pod, nil), Kind: "Pod", Historical: ended}
	}
}

func fromTemplate(kind string, owner metav1.Object, template *corev1.PodTemplateSpec) Workload {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: owner.GetName(), Labels: template.Labels},
		Spec:       template.Spec,
	}
	revision := (kind == "ReplicaSet" || kind == "Job") && metav1.GetControllerOf(owner) != nil
	return Workload{Endpoint: netpol.PodEndpoint(pod, nil), Kind: kind, Historical: revision}
}
