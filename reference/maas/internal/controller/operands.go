package controller

import (
	"context"
	"errors"
	"maps"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/operand"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

var errBeingCollected = errors.New("waiting for the previous copy to go")

// syncOperand creates, repairs or removes one operand. If its content cannot be worked out, the last good one stays.
func (r *reconciler) syncOperand(ctx context.Context, config *v1alpha1.Config, telemetry platform.Telemetry, owned operand.Operand) error {
	content, err := owned.Desired(config.Spec, telemetry)
	if err != nil {
		return err
	}
	object := owned.Object()
	err = r.client.Get(ctx, owned.Key(), object)
	switch {
	case apierrors.IsNotFound(err):
		return r.create(ctx, config, object, content)
	case err != nil:
		return err
	case content == nil:
		return r.removeIfOwned(ctx, config, object)
	case owned.YieldsToUser && metav1.GetControllerOf(object) == nil:
		return nil
	case object.GetDeletionTimestamp() != nil || ownedByEarlierConfig(object, config):
		// Adopting it would save it from the collection that deleting a Config promises.
		return errBeingCollected
	default:
		return r.repair(ctx, config, object, content)
	}
}

func (r *reconciler) create(ctx context.Context, config *v1alpha1.Config, object *unstructured.Unstructured, content operand.Content) error {
	if content == nil {
		return nil
	}
	if err := r.fill(config, object, content); err != nil {
		return err
	}
	return r.client.Create(ctx, object)
}

// repair updates rather than applies, because an apply would keep the fields that someone else added.
func (r *reconciler) repair(ctx context.Context, config *v1alpha1.Config, object *unstructured.Unstructured, content operand.Content) error {
	repaired := object.DeepCopy()
	if err := r.fill(config, repaired, content); err != nil {
		return err
	}
	if reflect.DeepEqual(object, repaired) {
		return nil
	}
	return client.IgnoreNotFound(r.client.Update(ctx, repaired))
}

func (r *reconciler) removeIfOwned(ctx context.Context, config *v1alpha1.Config, object *unstructured.Unstructured) error {
	if !metav1.IsControlledBy(object, config) {
		return nil
	}
	unchanged := client.Preconditions{ResourceVersion: new(object.GetResourceVersion())}
	return client.IgnoreNotFound(r.client.Delete(ctx, object, unchanged))
}

func (r *reconciler) fill(config *v1alpha1.Config, object *unstructured.Unstructured, content operand.Content) error {
	maps.Copy(object.Object, content)
	return controllerutil.SetControllerReference(config, object, r.client.Scheme())
}

func ownedByEarlierConfig(object metav1.Object, config *v1alpha1.Config) bool {
	owner := metav1.GetControllerOf(object)
	return owner != nil && owner.APIVersion == v1alpha1.GroupVersion.String() &&
		owner.Kind == v1alpha1.ConfigKind.Kind && owner.UID != config.UID
}
