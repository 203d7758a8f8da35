package faults

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// objects is one object or, without a name, all of a kind.
type objects struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

func (o objects) String() string { return strings.TrimSpace(o.Kind + " " + o.Name) }

func (o objects) object() *unstructured.Unstructured {
	return kube.Object(o.APIVersion, o.Kind, client.ObjectKey{Namespace: o.Namespace, Name: o.Name})
}

func (o objects) read(ctx context.Context, reader client.Reader) ([]unstructured.Unstructured, error) {
	object := o.object()
	if o.Name != "" {
		err := reader.Get(ctx, client.ObjectKeyFromObject(object), object)
		return []unstructured.Unstructured{*object}, err
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(object.GroupVersionKind())
	err := reader.List(ctx, &list, client.InNamespace(o.Namespace))
	return list.Items, err
}

func (o objects) delete(ctx context.Context, writer client.Writer) error {
	if o.Name == "" {
		return writer.DeleteAllOf(ctx, o.object(), client.InNamespace(o.Namespace))
	}
	return client.IgnoreNotFound(writer.Delete(ctx, o.object()))
}

// sign is how a fault shows in the cluster: some of the objects has a text, or all lack it.
// The text is sought in compact JSON with sorted keys.
type sign struct {
	Of    objects        `json:"of"`
	Has   *regexp.Regexp `json:"has"`
	Lacks *regexp.Regexp `json:"lacks"`
}

// is says so if the sign is not there when it should be, or the reverse.
func (s sign) is(ctx context.Context, reader client.Reader, there bool) error {
	items, err := s.Of.read(ctx, reader)
	if err != nil {
		return err
	}
	pattern, found := cmp.Or(s.Has, s.Lacks), false
	for _, item := range items {
		item.SetManagedFields(nil)
		text, err := item.MarshalJSON()
		if err != nil {
			return err
		}
		found = found || pattern.Match(text)
	}
	switch wanted := there == (s.Has != nil); {
	case found && !wanted:
		return fmt.Errorf("a %s has `%s`", s.Of, pattern)
	case !found && wanted:
		return fmt.Errorf("no %s has `%s`", s.Of, pattern)
	default:
		return nil
	}
}
