package controller

import (
	"context"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/health"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

func (r *reconciler) writeConfigStatus(ctx context.Context, config *v1alpha1.Config, state platform.State, problems []error) error {
	changed := false
	for _, condition := range []metav1.Condition{health.Ready(state, problems), health.TenantsHealthy(state.Tenants)} {
		condition.ObservedGeneration = config.Generation
		changed = meta.SetStatusCondition(&config.Status.Conditions, condition) || changed
	}
	if !changed {
		return nil
	}
	return client.IgnoreNotFound(r.client.Status().Update(ctx, config))
}

// writeTenantStatus updates the version that was read, so it cannot undo another writer's Ready condition.
func (r *reconciler) writeTenantStatus(ctx context.Context, spec v1alpha1.ConfigSpec, state platform.State) error {
	if state.TenantConfig.Object == nil {
		return nil
	}
	phase, degraded := health.Tenant(spec, state)
	updated := state.TenantConfig.DeepCopy()
	if err := platform.SetCondition(updated, degraded, time.Now()); err != nil {
		return err
	}
	if err := unstructured.SetNestedField(updated.Object, phase, "status", "phase"); err != nil {
		return err
	}
	if reflect.DeepEqual(updated.Object, state.TenantConfig.Object) {
		return nil
	}
	return client.IgnoreNotFound(r.client.Status().Update(ctx, updated))
}
