package kube

import (
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/framework/internal/kube/vacate"
)

const (
	// RunLabel holds the ID of the run that made an object in an existing cluster.
	RunLabel = vacate.RunLabel
	// DeadlineAnnotation holds the time at which such an object goes by itself.
	DeadlineAnnotation = "wireproof.dev/deadline"
	// NeverReady is the readiness gate of wireproof's pods. Nothing ever sets it.
	NeverReady corev1.PodConditionType = "wireproof.dev/never"
)

// Run is one run in a cluster that wireproof did not create. It is nil in a cluster of wireproof's own, and its methods then change nothing.
type Run struct {
	ID       string    `json:"id"`
	Deadline time.Time `json:"deadline"`
	// Namespaces, if there are any, are all that the run may reach.
	Namespaces []string `json:"namespaces,omitempty"`
	// PullSecret names the Secret that pulls the agent's image, if it needs one.
	PullSecret types.NamespacedName `json:"pullSecret,omitzero"`
	// Unfit says, for each node on which the run's agent did not start, why.
	Unfit map[string]string `json:"unfit,omitempty"`
	// Anchors own all that the run makes, by its namespace. The one under "" is for the whole cluster.
	Anchors map[string]metav1.OwnerReference `json:"anchors,omitempty"`
}

// Confined reports whether the run keeps to some namespaces.
func (r *Run) Confined() bool { return r != nil && len(r.Namespaces) > 0 }

// Reaches reports whether the run may reach a namespace or, given none, the whole cluster.
func (r *Run) Reaches(namespace string) bool {
	return !r.Confined() || slices.Contains(r.Namespaces, namespace)
}

// InReach returns where to list, in order to read one namespace or, given none, all that the run may reach.
func (r *Run) InReach(namespace string) []string {
	if namespace == metav1.NamespaceAll && r.Confined() {
		return r.Namespaces
	}
	return []string{namespace}
}

// Name keeps a name apart from those of other runs.
func (r *Run) Name(base string) string {
	if r == nil {
		return base
	}
	return base + "-" + r.ID
}

// Anchor is the name of each of the run's anchors, and of its own namespace.
func (r *Run) Anchor() string { return vacate.AnchorPrefix + r.ID }

// Made reports whether an object has the run's ID or, where there is no run, none.
func (r *Run) Made(object metav1.Object) bool {
	id := object.GetLabels()[RunLabel]
	return (r == nil && id == "") || (r != nil && id == r.ID)
}

// Mark gives an object the run's ID and deadline and, unless it has an owner, the run's anchor as one.
// A namespace that others may come to use gets none: the garbage collector would take their objects with it.
func (r *Run) Mark(object metav1.Object) {
	if r == nil {
		return
	}
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{RunLabel: r.ID}))
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{DeadlineAnnotation: r.Deadline.UTC().Format(time.RFC3339)}))
	pod, isPod := object.(*corev1.Pod)
	shared := isNamespace(object) && object.GetName() != r.Anchor()
	anchor, has := r.Anchors[""]
	if r.Confined() {
		anchor, has = r.Anchors[object.GetNamespace()]
	}
	if has && !shared && len(object.GetOwnerReferences()) == 0 {
		// Deleting the anchor then waits for the object. A pod with a controller is adopted by no other.
		anchor.BlockOwnerDeletion, anchor.Controller = new(true), &isPod
		object.SetOwnerReferences([]metav1.OwnerReference{anchor})
	}
	if left := r.SecondsLeft(); isPod && (pod.Spec.ActiveDeadlineSeconds == nil || *pod.Spec.ActiveDeadlineSeconds > left) {
		pod.Spec.ActiveDeadlineSeconds = &left
	}
}

// SecondsLeft is the time until the deadline, and at least 1.
func (r *Run) SecondsLeft() int64 { return max(1, int64(math.Ceil(time.Until(r.Deadline).Seconds()))) }

// IsNeverReady reports whether a pod is one that wireproof keeps out of Services.
func IsNeverReady(pod *corev1.Pod) bool {
	return slices.Contains(pod.Spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: NeverReady})
}

// IsWireproofs tells a stand-in, a witness, or another object that wireproof made for its own use.
func IsWireproofs(object metav1.Object) bool {
	owner := metav1.GetControllerOf(object)
	return object.GetLabels()["wireproof.dev/party"]+object.GetLabels()[RunLabel] != "" ||
		(strings.HasPrefix(object.GetName(), "wireproof-") && (owner == nil || owner.Kind == "Namespace"))
}
