// Package dump reads Kubernetes objects from a must-gather, manifests, a chart,
// a kustomization or the output of kubectl, and serves them as a client.Reader,
// so that one check can run on a cluster and on a dump of it.
package dump

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// Dump is the objects of one input, or of one of its units. It is safe for concurrent use.
type Dump struct {
	*reading
	// kinds has an entry for each namespace in which a kind was collected, even
	// if none was found. Cluster-scoped objects are in the namespace "".
	kinds map[schema.GroupKind]map[string]map[string]*object
	// withheld says why a policy is not served.
	withheld   map[reference]error
	mustGather bool
	// operator is set by the manifests of an operator, and hasBundleBase by a ClusterServiceVersion that makes no objects.
	operator, hasBundleBase bool
	// unmade says why an object that is not there is not missing.
	unmade string
	// gathered is from a timestamp file, and latestEvent from the objects.
	gathered, latestEvent time.Time
	// unreadable has the lines of Unreadable, by file.
	unreadable map[string][]string
	gaps       map[string]result.Gap
	notes      map[Note]bool
	doubts
	// defaultedPolicies and defaulted name the objects that name no namespace.
	defaultedPolicies, defaulted []string
}

func (r *reading) newDump() *Dump {
	return &Dump{
		reading: r, kinds: map[schema.GroupKind]map[string]map[string]*object{}, withheld: map[reference]error{},
		notes: map[Note]bool{}, gaps: map[string]result.Gap{}, unreadable: map[string][]string{},
		doubts: doubts{refused: map[string][]refusedObject{}},
	}
}

type reference struct {
	schema.GroupKind
	namespace, name string
}

func referenceTo(u *unstructured.Unstructured) reference {
	return reference{u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName()}
}

func (r reference) String() string {
	return strings.TrimSpace(r.Kind + " " + strings.TrimPrefix(r.namespace+"/"+r.name, "/"))
}

func (r reference) object() result.Object {
	return result.Object{Kind: r.Kind, Namespace: r.namespace, Name: r.name}
}

// CapturedAt returns the time in a must-gather's timestamp file, or else the
// latest event that the objects record. It is zero for plain manifests.
func (d *Dump) CapturedAt() time.Time {
	return cmp.Or(d.gathered, d.latestEvent).UTC()
}

// IsMustGather reports whether the input is laid out as a must-gather, which holds a part of a cluster.
func (d *Dump) IsMustGather() bool { return d.mustGather }

// IsManifests reports whether most of the input has yet to be applied.
func (d *Dump) IsManifests() bool { return !isCapture(&part{Dump: d}) }

// ShipsOperator reports whether the input holds the manifests of an operator, which makes objects that it lacks.
func (d *Dump) ShipsOperator() bool { return d.operator }

// Namespaces returns, sorted, every namespace that the dump says anything of.
func (d *Dump) Namespaces() []string {
	names := slices.Collect(maps.Keys(d.kinds[schema.GroupKind{Kind: "Namespace"}][""]))
	for _, namespaces := range d.kinds {
		names = slices.AppendSeq(names, maps.Keys(namespaces))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// HoldsGroup reports whether the dump has an object or a CRD of an API group.
func (d *Dump) HoldsGroup(group string) bool {
	for name := range d.kinds[schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}][""] {
		if _, of, _ := strings.Cut(name, "."); of == group {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(d.kinds)), func(kind schema.GroupKind) bool { return kind.Group == group })
}

// collect records that a kind was collected in a namespace, and returns its
// objects there by name.
func (d *Dump) collect(kind schema.GroupKind, namespace string) map[string]*object {
	if d.kinds[kind] == nil {
		d.kinds[kind] = map[string]map[string]*object{}
	}
	if d.kinds[kind][namespace] == nil {
		d.kinds[kind][namespace] = map[string]*object{}
	}
	return d.kinds[kind][namespace]
}
