package dump

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

var _ client.Reader = (*Dump)(nil)

// Get fills obj, in whichever version it was collected. It returns a NotFound
// API error only if the kind was collected in the key's namespace, and
// otherwise a *NotCollectedError. Cluster-scoped objects are gathered one by
// one, so an absent one is never NotFound.
func (d *Dump) Get(_ context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	gvk, err := apiutil.GVKForObject(obj, scheme())
	if err != nil {
		return err
	}
	if clusterScoped.Has(gvk.GroupKind().String()) {
		key.Namespace = ""
	}
	byName, collected := d.kinds[gvk.GroupKind()][key.Namespace]
	switch found := byName[key.Name]; {
	case found != nil:
		return fill(obj, found.json)
	case key.Namespace == "":
		return &NotCollectedError{Kind: gvk.Kind, Name: key.Name, MustGather: d.mustGather}
	case !collected:
		return &NotCollectedError{Kind: gvk.Kind, Namespace: key.Namespace, MustGather: d.mustGather}
	default:
		resource, _ := meta.UnsafeGuessKindToResource(gvk)
		return apierrors.NewNotFound(resource.GroupResource(), key.Name)
	}
}

// List fills list in order of namespace and name, or returns a
// *NotCollectedError. With no namespace given it lists what was collected,
// which may be less than the cluster had.
func (d *Dump) List(_ context.Context, list client.ObjectList, opts ...client.ListOption) error {
	listKind, err := apiutil.GVKForObject(list, scheme())
	if err != nil {
		return err
	}
	kind := listKind.GroupKind()
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	options := (&client.ListOptions{}).ApplyOptions(opts)
	if options.FieldSelector != nil && !options.FieldSelector.Empty() {
		return fmt.Errorf("a dump cannot select %s objects by field (%s)", kind.Kind, options.FieldSelector)
	}
	if clusterScoped.Has(kind.String()) {
		options.Namespace = ""
	}

	var namespaces []string
	if options.Namespace == "" {
		namespaces = slices.Sorted(maps.Keys(d.kinds[kind]))
	} else if d.kinds[kind][options.Namespace] != nil {
		namespaces = []string{options.Namespace}
	}
	if len(namespaces) == 0 {
		return &NotCollectedError{Kind: kind.Kind, Namespace: options.Namespace, MustGather: d.mustGather}
	}

	var items [][]byte
	for _, namespace := range namespaces {
		byName := d.kinds[kind][namespace]
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if o := byName[name]; options.LabelSelector == nil || options.LabelSelector.Matches(o.labels) {
				items = append(items, o.json)
			}
		}
	}
	return fill(list, fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"items":[%s]}`,
		listKind.GroupVersion(), kind.Kind+"List", bytes.Join(items, []byte(","))))
}

// fill clears into first, since decoding would merge with what it held.
func fill(into runtime.Object, data []byte) error {
	reflect.ValueOf(into).Elem().SetZero()
	return json.Unmarshal(data, into)
}
