// Package platform reads the resources around Config, whose Go types belong to other projects.
package platform

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
)

// The objects that the controller reads.
var (
	DefaultTenant = Ref{
		Kind:      v1alpha1.GroupVersion.WithKind("AITenant"),
		Namespace: "ai-tenants", Name: "models-as-a-service",
	}
	DefaultTenantConfig = Ref{
		Kind:      v1alpha1.GroupVersion.WithKind("MaasTenantConfig"),
		Namespace: "models-as-a-service", Name: "default-tenant",
	}
	Initialization = Ref{
		Kind: schema.GroupVersionKind{Group: "dscinitialization.opendatahub.io", Version: "v1", Kind: "DSCInitialization"},
		Name: "default-dsci",
	}
)

// Ref names one object.
type Ref struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Name      string
}

// Key returns what a client finds the object by.
func (r Ref) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// Object returns an object that has only this kind and name.
func (r Ref) Object() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(r.Kind)
	object.SetNamespace(r.Namespace)
	object.SetName(r.Name)
	return object
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind.Kind + " " + r.Name
	}
	return r.Kind.Kind + " " + r.Key().String()
}
