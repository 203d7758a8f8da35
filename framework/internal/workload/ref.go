package workload

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

// Ref names a pod, a workload, or the object that controls one.
type Ref struct {
	Kind string
	Key  client.ObjectKey
}

// Of returns a party's workload. It has no name if the party has none.
func Of(party contract.Party) Ref {
	switch key := party.Workload().Key(); {
	case party.DaemonSet != "":
		return Ref{"DaemonSet", key}
	case party.StatefulSet != "":
		return Ref{"StatefulSet", key}
	case party.Job != "":
		return Ref{"Job", key}
	case party.CronJob != "":
		return Ref{"CronJob", key}
	default:
		return Ref{"Deployment", key}
	}
}

// String is as in "Deployment shop/web".
func (r Ref) String() string { return r.Kind + " " + r.Key.String() }

// Object returns an object to read a workload into.
func (r Ref) Object() *unstructured.Unstructured {
	return kube.Object(kindOf(r.Kind).apiVersion, r.Kind, r.Key)
}

// Runs reports whether a pod is one of the workload's, of whichever revision. Owners decide that, and never a selector.
func (r Ref) Runs(pod *corev1.Pod) bool { return r.Key.Name != "" && OwnerOf(pod) == r }

// OwnerOf returns an object's controller, or the zero Ref. For the pod of a Deployment it is the Deployment,
// which names each of its ReplicaSets for itself and the pods' hash.
func OwnerOf(object metav1.Object) Ref {
	controller := metav1.GetControllerOf(object)
	if controller == nil {
		return Ref{}
	}
	owner := Ref{controller.Kind, client.ObjectKey{Namespace: object.GetNamespace(), Name: controller.Name}}
	hash := object.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]
	if name, hashed := strings.CutSuffix(controller.Name, "-"+hash); hashed && controller.Kind == "ReplicaSet" {
		owner.Kind, owner.Key.Name = "Deployment", name
	}
	return owner
}

// WalkOwners visits all that own an object, and what owns those, depth first. Owners that form a ring are visited once.
// A visit returns the owner as it was read, or nil to go no further above it. The Ref has the namespace of what it owns.
func WalkOwners(from metav1.Object, visit func(Ref, metav1.OwnerReference) (metav1.Object, error)) error {
	return walkOwners(from, visit, map[metav1.OwnerReference]bool{})
}

func walkOwners(from metav1.Object, visit func(Ref, metav1.OwnerReference) (metav1.Object, error), seen map[metav1.OwnerReference]bool) error {
	for _, reference := range from.GetOwnerReferences() {
		identity := metav1.OwnerReference{APIVersion: reference.APIVersion, Kind: reference.Kind, Name: reference.Name, UID: reference.UID}
		if seen[identity] {
			continue
		}
		seen[identity] = true
		owner, err := visit(Ref{reference.Kind, client.ObjectKey{Namespace: from.GetNamespace(), Name: reference.Name}}, reference)
		if err == nil && owner != nil {
			err = walkOwners(owner, visit, seen)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
