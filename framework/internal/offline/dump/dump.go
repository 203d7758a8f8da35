// Package dump reads Kubernetes objects from a must-gather, a folder of
// manifests or the output of kubectl, and serves them as a client.Reader, so
// that one check can run on a cluster and on a dump of it.
package dump

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Dump is the objects of one input. It is safe for concurrent use.
type Dump struct {
	// kinds has an entry for each namespace in which a kind was collected, even
	// if none was found. Cluster-scoped objects are in the namespace "".
	kinds      map[schema.GroupKind]map[string]map[string]*object
	mustGather bool
	// gathered is from a timestamp file, and lastSeen from the objects.
	gathered, lastSeen time.Time
	unreadable         []string
}

// object stays JSON until it is asked for, which takes far less memory.
type object struct {
	json            []byte
	labels          labels.Set
	created         time.Time
	resourceVersion uint64
	file            string
}

// CapturedAt returns the time in a must-gather's timestamp file, or else the
// latest event that the objects record. It is zero for plain manifests.
func (d *Dump) CapturedAt() time.Time {
	return cmp.Or(d.gathered, d.lastSeen).UTC()
}

// Unreadable names each file that was not read in full, with the cause.
func (d *Dump) Unreadable() []string {
	return slices.Sorted(slices.Values(d.unreadable))
}

// Namespaces returns, sorted, every namespace that the dump says anything of.
func (d *Dump) Namespaces() []string {
	names := slices.Collect(maps.Keys(d.kinds[schema.GroupKind{Kind: "Namespace"}][""]))
	for _, namespaces := range d.kinds {
		names = slices.AppendSeq(names, maps.Keys(namespaces))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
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

// supersedes ends on the file's name so that a folder and its archive agree,
// whatever the order of the archive.
func (o *object) supersedes(other *object) bool {
	return cmp.Or(
		o.created.Compare(other.created),
		cmp.Compare(o.resourceVersion, other.resourceVersion),
		cmp.Compare(o.file, other.file),
	) >= 0
}
