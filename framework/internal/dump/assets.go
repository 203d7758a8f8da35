package dump

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// isAsset is true of a manifest that a program has built in, and completes when it runs.
func (o *object) isAsset() bool {
	return o.file.isInProject && strings.Contains("/"+o.file.name, "/bindata/")
}

func (d *Dump) hasAssets() bool {
	for _, o := range d.all() {
		if o.isAsset() {
			return true
		}
	}
	return false
}

// WithoutAssets returns the dump without what its operator has built in.
func (d *Dump) WithoutAssets() *Dump {
	if !d.hasAssets() {
		return d
	}
	others := *d
	others.kinds = map[schema.GroupKind]map[string]map[string]*object{}
	for ref, o := range d.all() {
		if !o.isAsset() {
			others.collect(ref.GroupKind, ref.namespace)[ref.name] = o
		}
	}
	return &others
}

// dropUnwiredAssets leaves out the webhooks among the assets that lead to a namespace with no Service. The operator points them at its own.
func (d *Dump) dropUnwiredAssets() {
	services := d.kinds[schema.GroupKind{Kind: "Service"}]
	for _, namespaces := range d.kinds {
		maps.DeleteFunc(namespaces[""], func(_ string, o *object) bool {
			if !o.isAsset() || !slices.ContainsFunc(o.calledNamespaces(), func(namespace string) bool { return services[namespace] == nil }) {
				return false
			}
			d.note(wholeInput, "the webhooks in bindata/ that lead to no Service of the input were left out: their operator completes them when it runs")
			return true
		})
	}
}
