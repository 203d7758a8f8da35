// Package footprint finds what a subject has put in a cluster: its pods, its Services, and what the API server calls it for.
package footprint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

// Workload is a Deployment, DaemonSet or StatefulSet of the subject's.
type Workload struct {
	Kind string
	Key  client.ObjectKey
}

// WorkloadOf returns a party's workload. It has no name if the party has none.
func WorkloadOf(party contract.Party) Workload {
	switch key := party.Workload().Key(); {
	case party.DaemonSet != "":
		return Workload{"DaemonSet", key}
	case party.StatefulSet != "":
		return Workload{"StatefulSet", key}
	default:
		return Workload{"Deployment", key}
	}
}

// Runs reports whether a pod is one of the workload's.
func (w Workload) Runs(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	if owner == nil || pod.Namespace != w.Key.Namespace {
		return false
	}
	if w.Kind == "Deployment" {
		return owner.Kind == "ReplicaSet" && owner.Name == w.Key.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	}
	return owner.Kind == w.Kind && owner.Name == w.Key.Name
}

// Footprint is a subject as it is now.
type Footprint struct {
	// Workloads are those that the contract or the manifests name. An operand need not be among them.
	Workloads  []Workload
	Namespaces []string
	// Pods are all that run in those namespaces, but for wireproof's own.
	Pods     []corev1.Pod
	Services []corev1.Service

	shipped kube.Objects
}

// Find reads a subject's footprint. Its manifests are not known in a cluster that wireproof did not create.
func Find(ctx context.Context, reader client.Reader, of *contract.Contract, manifests kube.Objects) (*Footprint, error) {
	found := &Footprint{Workloads: Workloads(of, manifests), shipped: manifests}
	for _, workload := range found.Workloads {
		found.Namespaces = append(found.Namespaces, workload.Key.Namespace)
	}
	slices.Sort(found.Namespaces)
	found.Namespaces = slices.Compact(found.Namespaces)
	for _, namespace := range found.Namespaces {
		var pods corev1.PodList
		var services corev1.ServiceList
		if err := errors.Join(reader.List(ctx, &pods, client.InNamespace(namespace)), reader.List(ctx, &services, client.InNamespace(namespace))); err != nil {
			return nil, err
		}
		for _, pod := range pods.Items {
			if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && !isWireproofs(&pod) {
				found.Pods = append(found.Pods, pod)
			}
		}
		found.Services = append(found.Services, slices.DeleteFunc(services.Items, func(service corev1.Service) bool { return !found.hasService(&service) })...)
	}
	return found, nil
}

// Workloads returns the subject's. A party is one only where the contract treats it so, since a party may be a peer such as the cluster's DNS.
func Workloads(of *contract.Contract, manifests kube.Objects) []Workload {
	all := []Workload{WorkloadOf(contract.Party{Deployment: of.Install.Operator})}
	add := func(parties ...string) {
		for _, name := range parties {
			all = append(all, WorkloadOf(of.Parties[name]))
		}
		all = slices.DeleteFunc(all, func(workload Workload) bool { return workload.Key.Name == "" })
	}
	for _, object := range manifests {
		if object.GetAPIVersion() == "apps/v1" && slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet"}, object.GetKind()) {
			all = append(all, Workload{object.GetKind(), client.ObjectKey{Namespace: cmp.Or(object.GetNamespace(), metav1.NamespaceDefault), Name: object.GetName()}})
		}
	}
	for _, certificate := range of.Certificates {
		add(certificate.Party)
	}
	if add(of.RestrictedParties()...); len(all) == 0 && len(of.RestrictedParties()) == 0 {
		add(of.Expand(contract.Everyone)...)
	}
	slices.SortFunc(all, func(a, b Workload) int { return cmp.Compare(a.Key.String()+" "+a.Kind, b.Key.String()+" "+b.Kind) })
	return slices.Compact(all)
}

// Has reports whether all that is in a namespace counts as the subject's. In one that others share by custom, it does not.
func (f *Footprint) Has(namespace string) bool {
	shared := strings.HasPrefix(namespace, "kube-") || slices.Contains([]string{metav1.NamespaceDefault, "operators", "openshift-operators"}, namespace)
	return !shared && slices.Contains(f.Namespaces, namespace)
}

// Shipped reports whether an object came with the subject's manifests.
func (f *Footprint) Shipped(kind string, key client.ObjectKey) bool {
	return slices.ContainsFunc(f.shipped, func(object *unstructured.Unstructured) bool {
		return object.GetKind() == kind && object.GetName() == key.Name && (key.Namespace == "" || cmp.Or(object.GetNamespace(), metav1.NamespaceDefault) == key.Namespace)
	})
}

// PodsOf returns a workload's pods.
func (f *Footprint) PodsOf(workload Workload) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(f.Pods), func(pod corev1.Pod) bool { return !workload.Runs(&pod) })
}

func (f *Footprint) hasService(service *corev1.Service) bool {
	return f.Has(service.Namespace) || f.Shipped("Service", client.ObjectKeyFromObject(service)) ||
		slices.ContainsFunc(f.Workloads, func(workload Workload) bool {
			return slices.ContainsFunc(f.PodsOf(workload), func(pod corev1.Pod) bool { return selects(service, &pod) })
		})
}

func selects(service *corev1.Service, pod *corev1.Pod) bool {
	return len(service.Spec.Selector) > 0 && pod.Namespace == service.Namespace && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

// isWireproofs tells a stand-in, a witness, or another object that wireproof made for its own use.
func isWireproofs(object metav1.Object) bool {
	owner := metav1.GetControllerOf(object)
	return object.GetLabels()["wireproof.dev/party"]+object.GetLabels()[kube.RunLabel] != "" ||
		(strings.HasPrefix(object.GetName(), "wireproof-") && (owner == nil || owner.Kind == "Namespace"))
}
