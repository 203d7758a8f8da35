package footprint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Unheld is what no party holds.
type Unheld struct {
	// Subjects came with the subject, or were made by it. Of Others nothing shows that.
	Subjects, Others []*workload.Workload

	all workload.Namespace
}

// PodsOf returns the pods that a workload has, and those that it would give.
func (u Unheld) PodsOf(w *workload.Workload) []netpol.Endpoint {
	pods := slices.Clone(w.Pods())
	for _, pod := range u.all.PodsOf(w.Ref()) {
		pods = append(pods, pod.Endpoint)
	}
	return pods
}

// Describe reads like "StatefulSet shop/db (labels app=db; pods db-0, db-1)".
func (u Unheld) Describe(w *workload.Workload) string {
	var names []string
	for _, pod := range u.all.PodsOf(w.Ref()) {
		names = append(names, pod.Name)
	}
	has := prose.Prefixed("labels ", labels.Set(workload.Lasting(w.Labels)).String())
	return fmt.Sprintf("%s (%s)", w.Title(), cmp.Or(prose.Join("; ", has, prose.Prefixed("pods ", strings.Join(names, ", "))), "no labels"))
}

// FindUnheld sets every workload, and every pod that has none, against the contract's parties.
func FindUnheld(ctx context.Context, d party.Directory, coverage party.Coverage) (found Unheld, err error) {
	all, err := d.Workloads(ctx, metav1.NamespaceAll)
	if err != nil {
		return found, err
	}
	line := newLineage(d, all)
	for _, w := range all.Templates() {
		if coverage.Holds(w) {
			continue
		}
		switch is, err := line.leadsToRoot(ctx, w.Ref(), w.Owners); {
		case err != nil:
			return found, err
		case is:
			found.Subjects = append(found.Subjects, w)
		default:
			found.Others = append(found.Others, w)
		}
	}
	found.all = all
	return found, nil
}

// lineage follows owners up to something that is known to be the subject's.
type lineage struct {
	party.Directory
	all   workload.Namespace
	roots map[workload.Ref]bool
	// kinds are those that the subject defines, and so acts on.
	kinds map[schema.GroupKind]bool
	// named are the subject's workloads that the contract names.
	named []*workload.Workload
	read  workload.Memo[[]metav1.PartialObjectMetadata]
}

func newLineage(d party.Directory, all workload.Namespace) *lineage {
	l := &lineage{Directory: d, all: all, roots: map[workload.Ref]bool{}, kinds: map[schema.GroupKind]bool{}}
	refs := Workloads(d.Contract, nil)
	for _, name := range d.Contract.RestrictedParties() {
		refs = append(refs, workload.Of(d.Contract.Parties[name]))
	}
	for _, ref := range refs {
		if w := all.Named(ref); w != nil {
			l.roots[ref], l.named = true, append(l.named, w)
		}
	}
	objects := slices.Clone(d.Shipped)
	for _, resource := range d.Contract.Install.Resources {
		objects = append(objects, &unstructured.Unstructured{Object: resource})
	}
	for _, object := range objects {
		l.roots[workload.Ref{Kind: object.GetKind(), Key: client.ObjectKeyFromObject(object)}] = true
		if object.GetKind() == "CustomResourceDefinition" {
			group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
			kind, _, _ := unstructured.NestedString(object.Object, "spec", "names", "kind")
			l.kinds[schema.GroupKind{Group: group, Kind: kind}] = true
		}
	}
	return l
}

// cameAlong reports whether a workload is of the same Helm release as one that the contract names.
// Where the contract names no manifests, so is a manifest in the same namespace.
func (l *lineage) cameAlong(w *workload.Workload) bool {
	return w != nil && slices.ContainsFunc(l.named, func(named *workload.Workload) bool {
		isBeside := len(l.Shipped) == 0 && !w.Stored && w.Namespace == named.Namespace
		return isBeside || w.Release != "" && w.Release == named.Release
	})
}

func (l *lineage) isRoot(ref workload.Ref) bool {
	// An owner may be cluster-scoped, and a resource of the contract's need name no namespace.
	unplaced := workload.Ref{Kind: ref.Kind, Key: client.ObjectKey{Name: ref.Key.Name}}
	return l.roots[ref] || l.roots[unplaced] || l.cameAlong(l.all.Named(ref))
}

func (l *lineage) leadsToRoot(ctx context.Context, ref workload.Ref, owners []metav1.OwnerReference) (bool, error) {
	found := l.isRoot(ref)
	from := &metav1.ObjectMeta{Namespace: ref.Key.Namespace, OwnerReferences: owners}
	err := workload.WalkOwners(from, func(above workload.Ref, owner metav1.OwnerReference) (metav1.Object, error) {
		found = found || l.kinds[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()]
		if found {
			return nil, nil
		}
		itsOwners, err := l.ownersOf(ctx, above, owner)
		found = l.isRoot(above)
		return &metav1.ObjectMeta{Namespace: above.Key.Namespace, OwnerReferences: itsOwners}, err
	})
	return found, err
}

// ownersOf lists the owner's kind, since a run has the right to list every kind, and not to get it.
func (l *lineage) ownersOf(ctx context.Context, ref workload.Ref, owner metav1.OwnerReference) ([]metav1.OwnerReference, error) {
	if w := l.all.Named(ref); w != nil {
		return w.Owners, nil
	} else if l.Run.Confined() {
		return nil, nil
	}
	objects, err := l.read.Get(owner.APIVersion+" "+owner.Kind, func() ([]metav1.PartialObjectMetadata, error) {
		list := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: owner.APIVersion, Kind: owner.Kind + "List"}}
		err := l.Reader.List(ctx, &list)
		return list.Items, kube.IgnoreAbsent(kube.IgnoreNotCollected(err))
	})
	for _, object := range objects {
		if object.Name == owner.Name && (object.Namespace == "" || object.Namespace == ref.Key.Namespace) {
			return object.OwnerReferences, nil
		}
	}
	return nil, err
}
