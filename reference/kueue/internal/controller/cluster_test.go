package controller

import (
	"context"
	"encoding/json"
	"os"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
	"github.com/wireproof/wireproof/reference/kueue/internal/upstreamtest"
)

// cluster is an in-memory API server with a Kueue resource, an APIServer resource, and the reconciler.
type cluster struct {
	client.Client
	t          *testing.T
	reconciler *reconciler
	mapper     *meta.DefaultRESTMapper
	// applied and deleted hold "Kind/name" for each write of the latest reconciliation.
	applied, deleted []string
}

func newCluster(t *testing.T) *cluster {
	source, err := manifests.Load(os.DirFS("../../operand"), upstreamtest.Components(t), "kueue")
	c := &cluster{t: t, mapper: meta.NewDefaultRESTMapper(nil)}
	c.must(err)
	scheme := runtime.NewScheme()
	c.must(clientgoscheme.AddToScheme(scheme))
	// With its default converters the fake cannot apply a NetworkPolicy: it adds a status that the schema lacks.
	server := fake.NewClientBuilder().WithScheme(scheme).WithRESTMapper(c.mapper).WithStatusSubresource(objectOf(kueueKind)).
		WithTypeConverters(managedfields.NewDeducedTypeConverter()).Build()
	c.Client = server
	c.reconciler = newReconciler(interceptor.NewClient(server, interceptor.Funcs{Apply: c.recordApply, Delete: c.recordDelete}), server, source)
	c.create(kueueKind, "", singleton.Name)
	c.create(apiServerKind, "", singleton.Name)
	c.setFrameworks("TrainJob", "Deployment")
	return c
}

// newHealthyCluster has Kueue installed and both managers ready.
func newHealthyCluster(t *testing.T) *cluster {
	c := newCluster(t)
	c.installCertManager()
	c.issueCertificates()
	c.serveCRDs()
	c.reconcile()
	manager := c.manager()
	manager.Status = appsv1.DeploymentStatus{ObservedGeneration: manager.Generation, Replicas: 2, UpdatedReplicas: 2, ReadyReplicas: 2}
	c.must(c.Status().Update(t.Context(), manager))
	c.reconcileTo(healthy)
	return c
}

func (c *cluster) recordApply(ctx context.Context, server client.WithWatch, configuration runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	text, err := json.Marshal(configuration)
	c.must(err)
	var object manifests.Object
	c.must(object.UnmarshalJSON(text))
	c.applied = append(c.applied, object.GetKind()+"/"+object.GetName())
	return server.Apply(ctx, configuration, options...)
}

func (c *cluster) recordDelete(ctx context.Context, server client.WithWatch, object client.Object, options ...client.DeleteOption) error {
	kind, err := server.GroupVersionKindFor(object)
	c.must(err)
	c.deleted = append(c.deleted, kind.Kind+"/"+object.GetName())
	return server.Delete(ctx, object, options...)
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func named(kind schema.GroupVersionKind, namespace, name string) *manifests.Object {
	object := objectOf(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func (c *cluster) create(kind schema.GroupVersionKind, namespace, name string) {
	c.t.Helper()
	object := named(kind, namespace, name)
	object.SetUID("uid")
	c.must(c.Create(c.t.Context(), object))
}

func (c *cluster) setSpec(kind schema.GroupVersionKind, spec map[string]any) {
	c.t.Helper()
	object := objectOf(kind)
	c.must(c.Get(c.t.Context(), singleton, object))
	object.Object["spec"] = spec
	c.must(c.Update(c.t.Context(), object))
}

func (c *cluster) setFrameworks(frameworks ...any) {
	c.setSpec(kueueKind, map[string]any{"config": map[string]any{"integrations": map[string]any{"frameworks": frameworks}}})
}

func (c *cluster) setTLSProfile(profile string) {
	c.setSpec(apiServerKind, map[string]any{"tlsSecurityProfile": map[string]any{"type": profile}})
}

func (c *cluster) installCertManager() {
	for _, name := range certManagerCRDs {
		c.create(crdKind, "", name)
	}
}

func (c *cluster) issueCertificates() {
	for _, name := range []string{"kueue-webhook-server-cert", "kueue-visibility-server-cert", "metrics-server-cert"} {
		c.create(secretKind, manifests.Namespace, name)
	}
}

func (c *cluster) serveCRDs() {
	for _, crd := range c.reconciler.source.CRDs {
		kind, versions := manifests.ServedKind(crd)
		for _, version := range versions {
			c.mapper.Add(kind.WithVersion(version), meta.RESTScopeRoot)
		}
	}
}

func (c *cluster) manager() *appsv1.Deployment {
	c.t.Helper()
	deployment, err := c.reconciler.deployment(c.t.Context())
	c.must(err)
	return deployment
}

func (c *cluster) reconcile() {
	c.t.Helper()
	c.applied, c.deleted = nil, nil
	_, err := c.reconciler.Reconcile(c.t.Context(), ctrl.Request{})
	c.must(err)
}

func (c *cluster) kueue() kueue {
	c.t.Helper()
	object := objectOf(kueueKind)
	c.must(c.Get(c.t.Context(), singleton, object))
	var resource kueue
	c.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &resource))
	return resource
}

func (c *cluster) reconcileTo(conditions string) {
	c.t.Helper()
	c.reconcile()
	if got := summary(c.kueue().Status.Conditions); got != conditions {
		c.t.Fatalf("got  %s\nwant %s", got, conditions)
	}
}
