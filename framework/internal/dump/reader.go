package dump

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

var _ client.Reader = (*Dump)(nil)

// Get fills obj, in whichever version it was collected. It returns a NotFound
// API error only if the kind was collected in the key's namespace, and
// otherwise a *kube.NotCollectedError. Cluster-scoped objects are gathered one by
// one, so an absent one is never NotFound.
func (d *Dump) Get(_ context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	gvk, err := apiutil.GVKForObject(obj, scheme())
	if err != nil {
		return err
	}
	if isClusterScoped(gvk.GroupKind()) {
		key.Namespace = ""
	}
	byName, collected := d.kinds[gvk.GroupKind()][key.Namespace]
	found := byName[key.Name]
	if found == nil && key.Namespace == d.namespace {
		// A custom resource that names no namespace may yet have one.
		found = d.kinds[gvk.GroupKind()][""][key.Name]
	}
	ref := reference{gvk.GroupKind(), key.Namespace, key.Name}
	switch cause, withheld := d.withheld[ref]; {
	case withheld:
		return fmt.Errorf("%s could not be read: %s", ref, briefly(cause))
	case found != nil:
		return fill(obj, found.json())
	case d.unmade != "":
		return &kube.NotCollectedError{Kind: gvk.Kind, Reason: d.unmade}
	case key.Namespace == "":
		return &kube.NotCollectedError{Kind: gvk.Kind, Name: key.Name, MustGather: d.mustGather}
	case !collected:
		return &kube.NotCollectedError{Kind: gvk.Kind, Namespace: key.Namespace, MustGather: d.mustGather}
	default:
		resource, _ := meta.UnsafeGuessKindToResource(gvk)
		return apierrors.NewNotFound(resource.GroupResource(), key.Name)
	}
}

// BeforeItsOperatorRuns returns the dump as manifests that lack what an operator makes. No object is then NotFound, for the reason given.
func (d *Dump) BeforeItsOperatorRuns(reason string) *Dump {
	before := *d
	before.unmade = reason
	return &before
}

// List fills list in order of namespace and name, or returns a
// *kube.NotCollectedError. With no namespace given it lists what was collected,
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
	if isClusterScoped(kind) {
		options.Namespace = ""
	}

	var namespaces []string
	if options.Namespace == "" {
		namespaces = slices.Sorted(maps.Keys(d.kinds[kind]))
	} else if d.kinds[kind][options.Namespace] != nil {
		namespaces = []string{options.Namespace}
	}
	if len(namespaces) == 0 {
		return &kube.NotCollectedError{Kind: kind.Kind, Namespace: options.Namespace, MustGather: d.mustGather, Reason: d.unmade}
	}

	var found []*object
	for _, namespace := range namespaces {
		byName := d.kinds[kind][namespace]
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			_, withheld := d.withheld[reference{kind, namespace, name}]
			if o := byName[name]; !withheld && (options.LabelSelector == nil || options.LabelSelector.Matches(o.labels)) {
				found = append(found, o)
			}
		}
	}
	// The token for the next page is the number of objects before it.
	first, _ := strconv.Atoi(options.Continue)
	next := ""
	if found = found[min(first, len(found)):]; options.Limit > 0 && int64(len(found)) > options.Limit {
		found, next = found[:options.Limit], strconv.Itoa(first+int(options.Limit))
	}
	items := make([][]byte, len(found))
	for i, o := range found {
		items[i] = o.json()
	}
	return fill(list, fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"continue":%q},"items":[%s]}`,
		listKind.GroupVersion(), kind.Kind+"List", next, bytes.Join(items, []byte(","))))
}

// WithConditions yields the objects that have status conditions, but for pods, in order of kind, namespace and name.
func (d *Dump) WithConditions() iter.Seq[*unstructured.Unstructured] {
	return func(yield func(*unstructured.Unstructured) bool) {
		for _, kind := range slices.SortedFunc(maps.Keys(d.kinds), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }) {
			for _, namespace := range slices.Sorted(maps.Keys(d.kinds[kind])) {
				byName := d.kinds[kind][namespace]
				for _, name := range slices.Sorted(maps.Keys(byName)) {
					var u unstructured.Unstructured
					if o := byName[name]; o.hasConditions && kind.String() != "Pod" && fill(&u, o.json()) == nil && !yield(&u) {
						return
					}
				}
			}
		}
	}
}

// fill clears into first, since decoding would merge with what it held.
func fill(into runtime.Object, data []byte) error {
	reflect.ValueOf(into).Elem().SetZero()
	return json.Unmarshal(data, into)
}
