// Package footprint finds what a subject has put in a cluster: its pods, its Services, and what the API server calls it for.
package footprint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// Footprint is a subject as it is now.
type Footprint struct {
	// Workloads are those that the contract or the manifests name. An operand need not be among them.
	Workloads  []workload.Ref
	Namespaces []string
	// Pods are all that run in those namespaces, but for wireproof's own.
	Pods     []corev1.Pod
	Services []corev1.Service

	shipped kube.Objects
}

// Find reads a subject's footprint. Its manifests are not known in a cluster that wireproof did not create.
func Find(ctx context.Context, reader client.Reader, of *contract.Contract, manifests kube.Objects) (*Footprint, error) {
	return Of(ctx, reader, Workloads(of, manifests), manifests)
}

// Of reads the footprint of some workloads.
func Of(ctx context.Context, reader client.Reader, workloads []workload.Ref, manifests kube.Objects) (*Footprint, error) {
	found := &Footprint{Workloads: workloads, shipped: manifests}
	for _, ref := range found.Workloads {
		found.Namespaces = append(found.Namespaces, ref.Key.Namespace)
	}
	slices.Sort(found.Namespaces)
	found.Namespaces = slices.Compact(found.Namespaces)
	for _, namespace := range found.Namespaces {
		var services corev1.ServiceList
		pods, err := workload.RunningPods(ctx, reader, namespace)
		if err := errors.Join(err, reader.List(ctx, &services, client.InNamespace(namespace))); err != nil {
			return nil, err
		}
		found.Pods = append(found.Pods, slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return kube.IsWireproofs(&pod) })...)
		found.Services = append(found.Services, slices.DeleteFunc(services.Items, func(service corev1.Service) bool { return !found.hasService(&service) })...)
	}
	return found, nil
}

// Workloads returns the subject's. A party is one only where the contract treats it so, since a party may be a peer such as the cluster's DNS.
func Workloads(of *contract.Contract, manifests kube.Objects) []workload.Ref {
	all := []workload.Ref{workload.Of(contract.Party{Deployment: of.Install.Operator})}
	add := func(parties ...string) {
		for _, name := range parties {
			if of.Parties[name].KeepsPods() {
				all = append(all, workload.Of(of.Parties[name]))
			}
		}
		all = slices.DeleteFunc(all, func(ref workload.Ref) bool { return ref.Key.Name == "" })
	}
	for _, object := range manifests {
		if object.GetAPIVersion() == "apps/v1" && slices.Contains(workload.PartyKinds, object.GetKind()) {
			key := client.ObjectKey{Namespace: cmp.Or(object.GetNamespace(), metav1.NamespaceDefault), Name: object.GetName()}
			all = append(all, workload.Ref{Kind: object.GetKind(), Key: key})
		}
	}
	for _, certificate := range of.Certificates {
		add(certificate.Party)
	}
	add(of.RestrictedParties()...)
	if len(all) == 0 && len(of.RestrictedParties()) == 0 {
		add(of.Expand(contract.Everyone)...)
	}
	slices.SortFunc(all, func(a, b workload.Ref) int { return cmp.Compare(a.Key.String()+" "+a.Kind, b.Key.String()+" "+b.Kind) })
	return slices.Compact(all)
}

// Has reports whether all that is in a namespace counts as the subject's. In one that operators usually share, it does not.
func (f *Footprint) Has(namespace string) bool {
	shared := strings.HasPrefix(namespace, "kube-") || slices.Contains([]string{metav1.NamespaceDefault, "operators", "openshift-operators"}, namespace)
	return !shared && slices.Contains(f.Namespaces, namespace)
}

// Shipped reports whether an object came with the subject's manifests.
func (f *Footprint) Shipped(kind string, key client.ObjectKey) bool {
	return includes(f.shipped, kind, key)
}

func includes(objects kube.Objects, kind string, key client.ObjectKey) bool {
	return slices.ContainsFunc(objects, func(object *unstructured.Unstructured) bool {
		namespace := cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
		return object.GetKind() == kind && object.GetName() == key.Name && (key.Namespace == "" || key.Namespace == namespace)
	})
}

// HasPod reports whether a pod is the subject's.
func (f *Footprint) HasPod(pod *corev1.Pod) bool {
	return f.Has(pod.Namespace) || slices.Contains(f.Workloads, workload.OwnerOf(pod))
}

// Service returns one of the subject's Services, or nil.
func (f *Footprint) Service(name client.ObjectKey) *corev1.Service {
	if at := slices.IndexFunc(f.Services, func(service corev1.Service) bool { return client.ObjectKeyFromObject(&service) == name }); at >= 0 {
		return &f.Services[at]
	}
	return nil
}

// Hooks returns the subject's: those that call it, and those that came with its manifests, whatever they call.
func (f *Footprint) Hooks(ctx context.Context, reader client.Reader, list apihook.Lister) ([]apihook.Hook, error) {
	hooks, err := list(ctx, reader)
	return slices.DeleteFunc(hooks, func(hook apihook.Hook) bool { return !f.HasHook(hook) }), err
}

// HasHook reports whether a hook is the subject's.
func (f *Footprint) HasHook(hook apihook.Hook) bool {
	return f.Has(hook.Service.Namespace) || f.Shipped(hook.Kind, client.ObjectKey{Name: hook.Name}) || f.Service(hook.Service) != nil
}

func (f *Footprint) hasService(service *corev1.Service) bool {
	return f.Has(service.Namespace) || f.Shipped("Service", client.ObjectKeyFromObject(service)) ||
		slices.ContainsFunc(f.Pods, func(pod corev1.Pod) bool {
			return f.HasPod(&pod) && workload.Selects(service, netpol.PodEndpoint(&pod, nil))
		})
}
