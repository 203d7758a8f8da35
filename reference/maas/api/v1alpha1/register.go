// Package v1alpha1 holds the Config resource, from which its CRD is generated.
//
// +kubebuilder:object:generate=true
// +groupName=maas.opendatahub.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:generate go tool -modfile=../../../../scripts/modules/generate/go.mod controller-gen object crd paths=. output:crd:dir=../../deploy

var (
	// GroupVersion is where the API server serves Config.
	GroupVersion = schema.GroupVersion{Group: "maas.opendatahub.io", Version: "v1alpha1"}
	// ConfigKind identifies Config.
	ConfigKind = GroupVersion.WithKind("Config")
)

// NewScheme returns a scheme that knows Config.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(GroupVersion, &Config{}, &ConfigList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return scheme
}
