package kube

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
)

// RolledOut says why a Deployment does not yet run exactly its current replicas, all available.
func RolledOut(deployment *appsv1.Deployment) error {
	wanted, status := ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status
	if status.ObservedGeneration < deployment.Generation ||
		status.Replicas != wanted || status.UpdatedReplicas != wanted || status.AvailableReplicas != wanted {
		return fmt.Errorf("the Deployment %s/%s wants %d replicas, and has %d, of which %d are current and %d available",
			deployment.Namespace, deployment.Name, wanted, status.Replicas, status.UpdatedReplicas, status.AvailableReplicas)
	}
	return nil
}

// DeploymentReady says why a Deployment is not rolled out.
func (c *Cluster) DeploymentReady(ctx context.Context, key client.ObjectKey) error {
	var deployment appsv1.Deployment
	if err := c.Get(ctx, key, &deployment); err != nil {
		return err
	}
	return RolledOut(&deployment)
}

// DaemonSetReady says why a DaemonSet does not have a current, ready pod on each of its nodes, and at least one.
func (c *Cluster) DaemonSetReady(ctx context.Context, key client.ObjectKey) error {
	var set appsv1.DaemonSet
	if err := c.Get(ctx, key, &set); err != nil {
		return err
	}
	status := set.Status
	if wanted := status.DesiredNumberScheduled; wanted == 0 || status.ObservedGeneration < set.Generation ||
		status.NumberReady != wanted || status.UpdatedNumberScheduled != wanted {
		return fmt.Errorf("the DaemonSet %s has %d of %d pods ready", key, status.NumberReady, wanted)
	}
	return nil
}

// Conditions returns an object's status conditions.
func Conditions(object *unstructured.Unstructured) []metav1.Condition {
	var typed struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	// A status of another shape has no conditions, which the caller reports.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed)
	return typed.Status.Conditions
}

// Moment holds the objects that one check has read, so that an object's conditions are judged from one state of it.
type Moment map[corev1.ObjectReference]*unstructured.Unstructured

// ObjectOf returns a condition's object, and reads it only the first time.
func (m Moment) ObjectOf(ctx context.Context, reader client.Reader, condition contract.Condition) (*unstructured.Unstructured, error) {
	key := condition.Name.Key()
	reference := corev1.ObjectReference{APIVersion: condition.APIVersion, Kind: condition.Kind, Namespace: key.Namespace, Name: key.Name}
	if m[reference] == nil {
		object := Object(condition.APIVersion, condition.Kind, key)
		if err := reader.Get(ctx, key, object); err != nil {
			return nil, err
		}
		m[reference] = object
	}
	return m[reference], nil
}

// HasCondition says how an object's condition differs from the wanted one. A stale observedGeneration is refused.
func HasCondition(object *unstructured.Unstructured, wanted contract.Condition) error {
	conditions := Conditions(object)
	at := slices.IndexFunc(conditions, func(condition metav1.Condition) bool { return condition.Type == wanted.Type })
	if at < 0 {
		return fmt.Errorf("%s has no condition %s", Describe(object), wanted.Type)
	}
	got := conditions[at]
	if string(got.Status) != wanted.Status || (wanted.Reason != "" && got.Reason != wanted.Reason) {
		expected := wanted.Status
		if wanted.Reason != "" {
			expected += "/" + wanted.Reason
		}
		return fmt.Errorf("%s has %s %s/%s (%q), expected %s", Describe(object), got.Type, got.Status, got.Reason, got.Message, expected)
	}
	ofStatus, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	for _, observed := range []int64{got.ObservedGeneration, ofStatus} {
		if observed != 0 && observed != object.GetGeneration() {
			return fmt.Errorf("%s has %s for generation %d, but is at generation %d", Describe(object), got.Type, observed, object.GetGeneration())
		}
	}
	return nil
}
