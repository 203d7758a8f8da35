package footprint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// Inventory is the metadata of every object in a cluster.
type Inventory []metav1.PartialObjectMetadata

// TakeInventory lists every kind that is stored, but for events. An aggregated API is not asked: it goes with its APIService.
func TakeInventory(ctx context.Context, cluster *kube.Cluster) (all Inventory, err error) {
	aggregated, err := apihook.APIServices(ctx, cluster)
	if err != nil {
		return nil, err
	}
	groups, err := cluster.Clientset.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	for _, group := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, groups) {
		for _, resource := range group.APIResources {
			if resource.Kind == "Event" || slices.ContainsFunc(aggregated, func(hook apihook.Hook) bool { return hook.Path == "/apis/"+group.GroupVersion }) {
				continue
			}
			list := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: group.GroupVersion, Kind: resource.Kind + "List"}}
			if err := kube.IgnoreAbsent(cluster.List(ctx, &list)); err != nil {
				return nil, fmt.Errorf("list every %s: %w", resource.Kind, err)
			}
			for _, object := range list.Items {
				object.Kind = resource.Kind
				all = append(all, object)
			}
		}
	}
	return all, nil
}

// Traces are the signs by which a subject's objects are known once it has been uninstalled.
type Traces struct {
	*Footprint
	// KeptByHelm are the objects of the manifests that uninstalling does not delete.
	KeptByHelm kube.Objects
	// writers are the field managers under which the subject's programs write.
	writers map[string]bool
	hooks   []apihook.Hook
}

// The field managers of a cluster's own programs start with one of these.
var platformManagers = []string{"wireproof", "kube-", "kubelet", "kubectl", "kubeadm", "clusterrole-aggregation-controller", "cilium", "cert-manager-"}

// Traces reads those signs from the cluster as it is before the subject is uninstalled.
func (f *Footprint) Traces(before Inventory, hooks []apihook.Hook) Traces {
	traces := Traces{Footprint: f, writers: map[string]bool{}, hooks: hooks}
	for _, object := range before {
		shipped := f.Shipped(object.Kind, client.ObjectKeyFromObject(&object))
		for _, entry := range object.ManagedFields {
			if (shipped || f.Has(object.Namespace)) &&
				!slices.ContainsFunc(platformManagers, func(prefix string) bool { return strings.HasPrefix(entry.Manager, prefix) }) {
				traces.writers[entry.Manager] = true
			}
		}
	}
	return traces
}

// Leftovers returns the subject's objects that are still there, each with how it is known to be the subject's.
// Those in a namespace that came with the manifests would go with it, and are returned apart.
func (t Traces) Leftovers(after Inventory, keeps []string) (left, withNamespace []string) {
	exists := map[types.UID]bool{}
	for _, object := range after {
		exists[object.UID] = true
	}
	for _, object := range after {
		name := prose.Join("/", object.Kind, object.Namespace, object.Name)
		hasOwner := slices.ContainsFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool { return exists[owner.UID] })
		kept := slices.Contains(keeps, name) || slices.Contains(keeps, object.Kind) || slices.Contains(keeps, object.Kind+"/"+object.Name)
		namespace := client.ObjectKey{Name: object.Namespace}
		switch sign := t.whySubjects(&object); {
		case sign == "" || hasOwner || kept:
		case object.Namespace != "" && object.Kind != "Pod" && t.Shipped("Namespace", namespace) && !includes(t.KeptByHelm, "Namespace", namespace):
			withNamespace = append(withNamespace, name)
		default:
			left = append(left, name+", which "+sign)
		}
	}
	return left, withNamespace
}

func (t Traces) whySubjects(object *metav1.PartialObjectMetadata) string {
	name := object.Kind + "/" + object.Name
	shipped := t.Shipped(object.Kind, client.ObjectKeyFromObject(object))
	switch {
	// Uninstalling spares namespaces, no leader deletes its lease, and every namespace has these two.
	case object.Kind == "Namespace" && shipped, object.Kind == "Lease",
		name == "ServiceAccount/default", name == "ConfigMap/kube-root-ca.crt", kube.IsWireproofs(object):
		return ""
	case includes(t.KeptByHelm, object.Kind, client.ObjectKeyFromObject(object)):
		return "Helm keeps, as it does crds/ and all with helm.sh/resource-policy: keep"
	case shipped:
		return "came with its manifests"
	case slices.ContainsFunc(t.hooks, func(hook apihook.Hook) bool { return hook.Kind == object.Kind && hook.Name == object.Name }):
		return "has the API server call it"
	case t.Has(object.Namespace):
		return "is in its namespace"
	case t.writers[soleManager(object)]:
		return fmt.Sprintf("it wrote, as the field manager %q", soleManager(object))
	default:
		return ""
	}
}

// soleManager returns the manager that made an object, or nothing if another shares more than its status.
// An object that the subject has only changed is not its own.
func soleManager(object metav1.Object) (writer string) {
	for _, entry := range object.GetManagedFields() {
		switch {
		case entry.Subresource != "", entry.Manager == writer:
		// These fill in what the maker asks of them.
		case strings.HasPrefix(entry.Manager, "cert-manager-"), entry.Manager == "clusterrole-aggregation-controller":
		case writer != "":
			return ""
		default:
			writer = entry.Manager
		}
	}
	return writer
}
