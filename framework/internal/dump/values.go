package dump

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

var anyKind schema.GroupVersionKind

var errNoKind = errors.New("an object has no kind, as if it were a patch or cut off")

const fixPatch = "Pass the kustomization that uses it."

// add takes an object, a list or an array of either, and passes over other data. implied is the kind of a typed list's items.
func (r *fileReader) add(at source, value any, implied schema.GroupVersionKind) {
	if items, isArray := value.([]any); isArray {
		for i, item := range items {
			r.add(at.item(i), item, implied)
		}
		return
	}
	fields, isObject := value.(map[string]any)
	if !isObject {
		if implied.Kind != "" {
			r.problem(fmt.Errorf("line %d: an item of the %sList is not an object", at.firstLine(), implied.Kind))
		}
		return
	}
	u := &unstructured.Unstructured{Object: fields}
	if implied.Kind != "" && (u.GetKind() == "" || u.GetAPIVersion() == "") {
		u.SetGroupVersionKind(implied)
	}
	if remaining := u.GetRemainingItemCount(); has(u, "items") && (u.GetContinue() != "" || remaining != nil && *remaining > 0) {
		r.gap(r.file.name+" holds only one page of a list, and the objects after it are unknown", "Dump it with kubectl get, which joins the pages.")
	}
	switch kind := u.GetKind(); {
	case kind == "" || u.GetAPIVersion() == "":
		r.addUntyped(at, u)
	case strings.HasSuffix(kind, "List") && (has(u, "items") || u.GetName() == ""):
		r.addList(at, u)
	case kind == "Template" && fields["objects"] != nil && !kube.IsStored(u):
		r.addTemplate(at, u)
	default:
		r.addObject(at, u)
	}
}

// addUntyped tells an object that lacks its kind from data that is none, such as a chart's values.
func (r *fileReader) addUntyped(at source, u *unstructured.Unstructured) {
	likePolicy := isPolicy(u.GetKind()) || has(u, "spec", "podSelector") || has(u, "spec", "endpointSelector") ||
		has(u, "spec", "policyTypes") || has(u, "podSelector") && has(u, "policyTypes")
	var cause error
	switch {
	case u.GetKind() != "" && (has(u, "items") || has(u, "metadata")):
		cause = fmt.Errorf("the %s has no apiVersion", u.GetKind())
	case u.GetAPIVersion() != "" && has(u, "items"):
		cause = errors.New("it has no kind, as if the file were cut off")
	case u.GetAPIVersion() != "" && has(u, "metadata"), has(u, "metadata", "name") && has(u, "spec"), likePolicy:
		cause = errNoKind
	case has(u, "op") && has(u, "path"):
		r.needsInput = true
		r.gap(r.file.name+" is a JSON patch, which was not applied", fixPatch)
		return
	case has(u, "items"):
		r.add(at.field("items"), u.Object["items"], anyKind)
		return
	default:
		return
	}
	r.problem(fmt.Errorf("line %d: %w", at.firstLine(), cause))
	if likePolicy {
		r.markUnread(reference{networkPolicy, u.GetNamespace(), "in " + r.file.name}, cause)
	}
}

func has(u *unstructured.Unstructured, path ...string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
	return found
}

func itemKindOf(list schema.GroupVersionKind) schema.GroupVersionKind {
	list.Kind = strings.TrimSuffix(list.Kind, "List")
	if list.Kind == "" || list.Version == "" {
		return anyKind
	}
	return list
}

func (r *fileReader) addList(at source, list *unstructured.Unstructured) {
	items, isSequence := list.Object["items"].([]any)
	if !isSequence && list.Object["items"] != nil {
		r.problem(fmt.Errorf("line %d: the items of the %s are not a list", at.firstLine(), list.GetKind()))
		return
	}
	itemKind := itemKindOf(list.GroupVersionKind())
	r.add(at.field("items"), items, itemKind)

	switch namespace := r.file.listNamespace(); {
	case itemKind.Kind == "" || r.problems > 0:
	case isClusterScoped(itemKind.GroupKind()):
		r.collect(itemKind.GroupKind(), "")
	case namespace != "":
		r.mustGather = true
		if len(items)+r.items == 0 {
			r.collect(itemKind.GroupKind(), namespace)
		}
	}
}
