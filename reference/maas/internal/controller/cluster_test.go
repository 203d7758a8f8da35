package controller

import (
	"context"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

// cluster is a fake API server with a Ready default tenant, telemetry on, and no garbage collector.
type cluster struct {
	client.Client
	t *testing.T
}

func newCluster(t *testing.T) cluster {
	tenant, tenantConfig := platform.DefaultTenant.Object(), platform.DefaultTenantConfig.Object()
	tenantConfig.Object["spec"] = map[string]any{"telemetry": map[string]any{"enabled": true}}
	for _, object := range []*unstructured.Unstructured{tenant, tenantConfig} {
		object.Object["status"] = map[string]any{"conditions": []any{tenantReady()}}
	}
	giveUID := func(ctx context.Context, api client.WithWatch, object client.Object, options ...client.CreateOption) error {
		object.SetUID(uuid.NewUUID())
		return api.Create(ctx, object, options...)
	}
	c := cluster{t: t, Client: fake.NewClientBuilder().
		WithScheme(v1alpha1.NewScheme()).
		WithTypeConverters(managedfields.NewDeducedTypeConverter()).
		WithObjects(tenant, tenantConfig).
		WithStatusSubresource(&v1alpha1.Config{}, tenantConfig).
		WithInterceptorFuncs(interceptor.Funcs{Create: giveUID}).
		Build()}
	c.settle()
	return c
}

func tenantReady() map[string]any {
	return map[string]any{"type": "Ready", "status": "True", "note": "not a field of a standard condition"}
}

func (c cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// settle makes two passes, since the first may only create Config.
func (c cluster) settle() {
	c.t.Helper()
	for range 2 {
		_, err := (&reconciler{client: c}).Reconcile(c.t.Context(), reconcile.Request{})
		c.must(err)
	}
}

func (c cluster) config() *v1alpha1.Config {
	c.t.Helper()
	config := &v1alpha1.Config{}
	c.must(c.Get(c.t.Context(), configRef.Key(), config))
	return config
}

func (c cluster) configure(spec v1alpha1.ConfigSpec) {
	c.t.Helper()
	config := c.config()
	config.Spec = spec
	config.Generation++
	c.must(c.Update(c.t.Context(), config))
	c.settle()
}

// get returns an object with no UID or version if there is none.
func (c cluster) get(ref platform.Ref) *unstructured.Unstructured {
	c.t.Helper()
	object := ref.Object()
	c.must(client.IgnoreNotFound(c.Get(c.t.Context(), ref.Key(), object)))
	return object
}

func (c cluster) uid(ref platform.Ref) types.UID {
	c.t.Helper()
	return c.get(ref).GetUID()
}

func (c cluster) expectReady(status metav1.ConditionStatus) {
	c.t.Helper()
	config := c.config()
	ready := meta.FindStatusCondition(config.Status.Conditions, "Ready")
	if ready == nil || ready.Status != status || ready.ObservedGeneration != config.Generation {
		c.t.Errorf("Ready is %+v, want %s at generation %d", ready, status, config.Generation)
	}
}
