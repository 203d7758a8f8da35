package workload

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// generated stands for a hash or a UID, which is known only once a controller has run.
const generated = "generated"

const daemonSetGenerationLabel = "pod-template-generation"

// mostReplicas bounds the numbered pods that one template gives.
const mostReplicas = 100

// Template is what a workload says of its pods.
type Template struct {
	// Pods are those that it would give, with the labels that its controller would add. There is one, named as the workload,
	// unless they are numbered: those of a StatefulSet or an indexed Job differ in their labels, and each has its own name.
	Pods []corev1.Pod
	// Selector is set for the kinds in PartyKinds.
	Selector *metav1.LabelSelector
	// Rollout is set for a Deployment, a DaemonSet and a StatefulSet.
	Rollout Rollout

	// wanted counts its replicas, and current those that no rollout is going to replace.
	wanted, current int32
	state           State
}

// Template reads a workload of one of Kubernetes' own kinds.
func (r Ref) Template(ctx context.Context, reader client.Reader) (Template, error) {
	object, known := kindOf(r.Kind).empty("").(client.Object)
	if !known {
		return Template{}, fmt.Errorf("cannot read the template of the %s", r)
	}
	if err := reader.Get(ctx, r.Key, object); err != nil {
		return Template{}, err
	}
	return templateOf(object), nil
}

func templateOf(object client.Object) Template {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return ofDeployment(o)
	case *appsv1.DaemonSet:
		return ofDaemonSet(o)
	case *appsv1.StatefulSet:
		return ofStatefulSet(o)
	case *appsv1.ReplicaSet:
		return Template{Pods: alike(o, &o.Spec.Template, nil)}
	case *corev1.ReplicationController:
		return Template{Pods: alike(o, cmp.Or(o.Spec.Template, &corev1.PodTemplateSpec{}), nil)}
	case *batchv1.Job:
		return Template{Pods: jobPods(o, o.Name, &o.Spec)}
	case *batchv1.CronJob:
		return Template{Pods: jobPods(o, generated, &o.Spec.JobTemplate.Spec)}
	case *custom:
		if o.Kind == "Rollout" {
			return Template{Pods: alike(o, &o.Spec.Template, labels.Set{"rollouts-pod-template-hash": generated})}
		}
		return Template{Pods: alike(o, &o.Spec.Template, labels.Set{"deploymentconfig": o.Name, "deployment": generated})}
	default:
		return Template{Pods: []corev1.Pod{*object.(*corev1.Pod)}}
	}
}

func ofDeployment(o *appsv1.Deployment) Template {
	t := Template{Selector: o.Spec.Selector, wanted: ptr.Deref(o.Spec.Replicas, 1), current: o.Status.UpdatedReplicas}
	t.Rollout = deploymentRollout(o.Spec, t.wanted)
	t.Pods = alike(o, &o.Spec.Template, labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: generated})
	t.state = stateOfReplicas(t.wanted, o.Status.ReadyReplicas, o.Status.ObservedGeneration)
	if o.Spec.Paused {
		t.current = t.wanted
	}
	return t
}

func ofDaemonSet(o *appsv1.DaemonSet) Template {
	t := Template{Selector: o.Spec.Selector, wanted: o.Status.DesiredNumberScheduled, current: o.Status.UpdatedNumberScheduled}
	t.Rollout = daemonSetRollout(o.Spec, t.wanted)
	generation := strconv.FormatInt(max(o.Generation, 1), 10)
	t.Pods = alike(o, &o.Spec.Template, labels.Set{appsv1.ControllerRevisionHashLabelKey: generated, daemonSetGenerationLabel: generation})
	// Only its controller knows how many nodes it fits.
	if o.Status.ObservedGeneration > 0 {
		t.state = stateOfReplicas(t.wanted, o.Status.NumberReady, o.Status.ObservedGeneration)
	}
	if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		t.current = t.wanted
	}
	return t
}

func ofStatefulSet(o *appsv1.StatefulSet) Template {
	t := Template{Selector: o.Spec.Selector, wanted: ptr.Deref(o.Spec.Replicas, 1), current: o.Status.UpdatedReplicas}
	t.Rollout = statefulSetRollout(o.Spec, t.wanted)
	first := ptr.Deref(o.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
	t.Pods = numbered(o, &o.Spec.Template, first, t.wanted, func(name, index string) labels.Set {
		return labels.Set{appsv1.ControllerRevisionHashLabelKey: generated, appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: index}
	})
	t.state = stateOfReplicas(t.wanted, o.Status.ReadyReplicas, o.Status.ObservedGeneration)
	// A partition, or OnDelete, keeps old pods for good.
	if strategy := o.Spec.UpdateStrategy; strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		t.current = t.wanted
	} else if strategy.RollingUpdate != nil {
		t.current = min(t.wanted, t.current+ptr.Deref(strategy.RollingUpdate.Partition, 0))
	}
	return t
}

func jobPods(owner metav1.Object, job string, spec *batchv1.JobSpec) []corev1.Pod {
	var added labels.Set
	if !ptr.Deref(spec.ManualSelector, false) {
		added = labels.Set{"job-name": job, batchv1.JobNameLabel: job, "controller-uid": generated, batchv1.ControllerUidLabel: generated}
	}
	if ptr.Deref(spec.CompletionMode, batchv1.NonIndexedCompletion) != batchv1.IndexedCompletion {
		return alike(owner, &spec.Template, added)
	}
	return numbered(owner, &spec.Template, 0, ptr.Deref(spec.Completions, 1), func(_, index string) labels.Set {
		return labels.Merge(added, labels.Set{batchv1.JobCompletionIndexAnnotation: index})
	})
}

func alike(owner metav1.Object, template *corev1.PodTemplateSpec, added labels.Set) []corev1.Pod {
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: owner.GetName()}, Spec: template.Spec}
	pod.Labels, pod.Annotations = labels.Merge(added, template.Labels), template.Annotations
	return []corev1.Pod{pod}
}

func numbered(owner metav1.Object, template *corev1.PodTemplateSpec, first, count int32, added func(name, index string) labels.Set) []corev1.Pod {
	var pods []corev1.Pod
	for i := range min(max(count, 1), mostReplicas) {
		index := strconv.Itoa(int(first + i))
		name := owner.GetName() + "-" + index
		pod := alike(owner, template, added(name, index))[0]
		pod.Name = name
		pods = append(pods, pod)
	}
	return pods
}

// custom is a workload of a kind that client-go lacks: OpenShift's DeploymentConfig or Argo's Rollout.
type custom struct {
	metav1.PartialObjectMetadata `json:",inline"`
	Spec                         struct {
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}
