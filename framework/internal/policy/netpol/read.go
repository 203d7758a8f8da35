package netpol

import (
	"cmp"
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// isUncollected is true of what a dump lacks, and of what is outside --namespaces.
func isUncollected(err error) bool {
	return kube.IsNotCollected(err) || kube.IsOutOfReach(err)
}

// withholder is a dump that leaves out of its lists the policies that it cannot take as written.
type withholder interface {
	UnreadPolicies() []Unread
}

// discoverer is a cluster, which tells in one request what it would take one for each kind to find out.
type discoverer interface {
	ServedGroups(context.Context) ([]string, error)
}

// kindFinder is a cluster or a dump, which may have kinds of policy that we have never heard of.
type kindFinder interface {
	KindsEndingIn(suffix string) ([]metav1.APIResource, error)
}

// kindsOf returns the known kinds, and those of the reader whose names say that they are policies.
func kindsOf(reader client.Reader) ([]Kind, error) {
	finder, is := reader.(kindFinder)
	if !is {
		return kinds, nil
	}
	all := Kinds()
	found, err := finder.KindsEndingIn(networkPolicyKind)
	for _, resource := range found {
		kind := kindOf(resource.Group, resource.Kind, resource.Namespaced, nil, resource.Version)
		if !slices.ContainsFunc(all, func(known Kind) bool { return known.GroupKind == kind.GroupKind }) {
			all = append(all, kind)
		}
	}
	return all, err
}

// mayServe is true of every group unless the reader says otherwise.
func mayServe(ctx context.Context, reader client.Reader) func(group string) bool {
	if cluster, is := reader.(discoverer); is {
		if groups, err := cluster.ServedGroups(ctx); err == nil {
			return func(group string) bool { return group == kinds[0].Group || slices.Contains(groups, group) }
		}
	}
	return func(string) bool { return true }
}

// Read lists every kind of policy: those of the namespaces, or of all if none is given, and the cluster's own.
// A kind that is not served or was not collected has none, and one that may not be listed is unread for every pod
// that it could select. If a dump lacks NetworkPolicies, its error is returned along with all that it does have.
func Read(ctx context.Context, reader client.Reader, plugin Plugin, namespaces ...string) (Policies, error) {
	if len(namespaces) == 0 || slices.Contains(namespaces, "") {
		namespaces = []string{""}
	} else {
		namespaces = prose.Distinct(namespaces)
	}
	kinds, err := kindsOf(reader)
	if err != nil {
		return Policies{}, err
	}
	found, forbidden, failures := make([][]client.Object, len(kinds)), make([][]*model, len(kinds)), make([]error, len(kinds))
	var lists sync.WaitGroup
	served := mayServe(ctx, reader)
	for i, kind := range kinds {
		if served(kind.Group) {
			lists.Go(func() { found[i], forbidden[i], failures[i] = kind.list(ctx, reader, namespaces) })
		}
	}
	lists.Wait()
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil && !isUncollected(err) }); i >= 0 {
		return Policies{}, failures[i]
	}
	unlisted := slices.Concat(forbidden...)
	if dump, withholds := reader.(withholder); withholds {
		for _, unread := range dump.UnreadPolicies() {
			if namespace := unread.Policy.Namespace; namespace == "" || namespaces[0] == "" || slices.Contains(namespaces, namespace) {
				unlisted = append(unlisted, unreadable(unread.Policy, scope(unread.Policy), unread.Cause))
			}
		}
	}
	policies := reading(plugin, slices.Concat(found...), unlisted)
	if policies.poolsNames() {
		plugin.Site = plugin.Site.withRunningPods(ctx, reader, namespaces)
		policies = reading(plugin, policies.objects, unlisted)
	}
	return policies, cmp.Or(failures...)
}

func (k Kind) list(ctx context.Context, reader client.Reader, namespaces []string) (all []client.Object, forbidden []*model, missing error) {
	if !k.Namespaced {
		namespaces = []string{""}
	}
	for _, namespace := range namespaces {
		objects, err := k.listIn(ctx, reader, namespace)
		switch optional := k.Group != kinds[0].Group; {
		case apierrors.IsForbidden(err):
			object := k.object(namespace, "*")
			forbidden = append(forbidden, unreadable(object, scope(object), "listing this kind is forbidden"))
		case optional && unserved(err):
			return all, forbidden, nil
		case optional && isUncollected(err):
		case isUncollected(err):
			missing = cmp.Or(missing, err)
		case err != nil:
			return nil, nil, err
		}
		for i := range objects {
			all = append(all, &objects[i])
		}
	}
	return all, forbidden, missing
}

func (k Kind) listIn(ctx context.Context, reader client.Reader, namespace string) (objects []unstructured.Unstructured, err error) {
	for _, version := range k.Versions {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(k.WithVersion(version).GroupVersion().WithKind(k.Kind + "List"))
		if err = reader.List(ctx, &list, client.InNamespace(namespace)); !unserved(err) {
			return list.Items, err
		}
	}
	return nil, err
}

func unserved(err error) bool {
	return meta.IsNoMatchError(err) || apierrors.IsNotFound(err)
}
