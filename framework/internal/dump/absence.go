package dump

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// doubts are the reasons why what a dump does not serve may yet exist.
type doubts struct {
	// refused has the objects that could not be read, by namespace. anonymous is set by anything else that could not.
	refused   map[string][]refusedObject
	anonymous bool
	// assumed is set once an object that names no namespace has been given one.
	assumed bool
}

type refusedObject struct {
	kind, name string
	runsPods   bool
	// podLabels is nil if they could not be read either.
	podLabels map[string]string
}

// refusal is a cause of unreadability that concerns only one object, which is known by name.
type refusal struct{ error }

func (d *doubts) add(other doubts) {
	d.anonymous, d.assumed = d.anonymous || other.anonymous, d.assumed || other.assumed
	for namespace, objects := range other.refused {
		d.refused[namespace] = append(d.refused[namespace], objects...)
	}
}

func (d *doubts) addRefused(u *unstructured.Unstructured) {
	object := refusedObject{kind: u.GetKind(), name: u.GetName()}
	path := []string{"spec", "template", "metadata", "labels"}
	switch object.kind {
	case "Pod":
		path = path[2:]
	case "CronJob":
		path = append([]string{"spec", "jobTemplate"}, path...)
	}
	object.runsPods = object.kind == "Pod" || has(u, path[:2]...)
	field, _, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
	if written, is := field.(map[string]any); is {
		object.podLabels = map[string]string{}
		for key, value := range written {
			object.podLabels[key] = fmt.Sprint(value)
		}
	}
	d.refused[u.GetNamespace()] = append(d.refused[u.GetNamespace()], object)
}

// MayHide reports whether an object may be in what could not be read. With no name, it asks about any of the kind. A nil dump hides nothing.
func (d *Dump) MayHide(kind string, key client.ObjectKey) bool {
	return d != nil && (d.anonymous || slices.ContainsFunc(d.refused[key.Namespace], func(o refusedObject) bool {
		return o.kind == kind && (o.name == key.Name || key.Name == "")
	}))
}

// MayHidePods is MayHide for the workloads whose template a selector matches.
func (d *Dump) MayHidePods(namespace string, selector *metav1.LabelSelector) bool {
	return d != nil && (d.anonymous || slices.ContainsFunc(d.refused[namespace], func(o refusedObject) bool {
		return o.runsPods && (o.podLabels == nil || netpol.Selects(selector, o.podLabels))
	}))
}

// IsAssumed reports whether objects were put in a namespace only because neither they nor the user named one. They may be meant for any.
func (d *Dump) IsAssumed(namespace string) bool {
	return d != nil && d.assumed && d.input.Namespace == "" && namespace == d.namespace
}

// CustomResource is an object of a kind that is not Kubernetes' own.
type CustomResource struct {
	Group, Kind, Name string
	Stored            bool
}

// CustomResources returns those of a namespace, in no order.
func (d *Dump) CustomResources(namespace string) (all []CustomResource) {
	for kind, namespaces := range d.kinds {
		if scheme().IsGroupRegistered(kind.Group) {
			continue
		}
		found := []map[string]*object{namespaces[namespace]}
		// One that names no namespace may go where the others do.
		if namespace == d.namespace {
			found = append(found, namespaces[""])
		}
		for _, byName := range found {
			for name, o := range byName {
				all = append(all, CustomResource{kind.Group, kind.Kind, name, o.stored})
			}
		}
	}
	return all
}
