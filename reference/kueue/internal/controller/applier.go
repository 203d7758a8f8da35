package controller

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

// applier applies objects server-side, and skips those that nobody has changed since it last did.
type applier struct {
	live  client.Client
	cache client.Reader
	last  map[identity]applied
}

type identity struct {
	kind schema.GroupVersionKind
	key  client.ObjectKey
}

type applied struct {
	object   *manifests.Object
	revision string
}

func newApplier(live client.Client, cache client.Reader) *applier {
	return &applier{live: live, cache: cache, last: map[identity]applied{}}
}

// apply stops at the first failure, since a later object may be safe only once an earlier one exists.
func (a *applier) apply(ctx context.Context, objects ...*manifests.Object) error {
	for _, object := range objects {
		if err := a.applyOne(ctx, object); err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func (a *applier) applyOne(ctx context.Context, object *manifests.Object) error {
	id := identity{kind: object.GroupVersionKind(), key: client.ObjectKeyFromObject(object)}
	if unchanged, err := a.unchanged(ctx, id, object); err != nil || unchanged {
		return err
	}
	if id.kind.Group == "admissionregistration.k8s.io" {
		if err := a.dropUnwantedWebhooks(ctx, id, object); err != nil {
			return err
		}
	}
	result := object.DeepCopy()
	if err := a.live.Apply(ctx, client.ApplyConfigurationFromUnstructured(result), client.ForceOwnership); err != nil {
		return err
	}
	a.last[id] = applied{object: object, revision: revision(id.kind, result)}
	return nil
}

func (a *applier) unchanged(ctx context.Context, id identity, object *manifests.Object) (bool, error) {
	watched := slices.Contains(watchedKinds, id.kind) && (id.key.Namespace == "" || id.key.Namespace == manifests.Namespace)
	last := a.last[id]
	if !watched || !reflect.DeepEqual(last.object, object) {
		return false, nil
	}
	current := metadataOf(id.kind)
	if err := a.cache.Get(ctx, id.key, current); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	return revision(id.kind, current) == last.revision, nil
}

// revision changes when an object needs applying again. A CRD takes seconds to apply and changes with
// every injected CA, so only its replacement counts.
func revision(kind schema.GroupVersionKind, object metav1.Object) string {
	if kind == crdKind {
		return string(object.GetUID())
	}
	return object.GetResourceVersion()
}

// dropUnwantedWebhooks does what server-side apply cannot. The CA injector owns each webhook's caBundle,
// so a webhook that is merely left out would remain as an invalid stub, and the apply would be refused.
func (a *applier) dropUnwantedWebhooks(ctx context.Context, id identity, wanted *manifests.Object) error {
	current := objectOf(id.kind)
	if err := a.live.Get(ctx, id.key, current); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !manifests.KeepWebhooks(current, manifests.WebhookNames(wanted)) {
		return nil
	}
	return a.live.Update(ctx, current)
}
