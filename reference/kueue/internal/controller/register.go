// Package controller keeps Kueue installed as the resource Kueue/cluster asks, and reports how it is doing.
package controller

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

const (
	firstRetry   = 100 * time.Millisecond
	longestRetry = 5 * time.Second
)

var (
	kueueKind     = schema.GroupVersionKind{Group: "kueue.openshift.io", Version: "v1", Kind: "Kueue"}
	apiServerKind = schema.GroupVersionKind{Group: "config.openshift.io", Version: "v1", Kind: "APIServer"}
	crdKind       = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
	secretKind    = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}

	// singleton names both the Kueue and the APIServer resource.
	singleton = client.ObjectKey{Name: "cluster"}
)

// watchedKinds leaves out cert-manager's kinds, whose CRDs may come and go under a running informer.
var watchedKinds = []schema.GroupVersionKind{
	apiServerKind,
	crdKind,
	secretKind,
	{Version: "v1", Kind: "ConfigMap"},
	{Version: "v1", Kind: "Service"},
	{Version: "v1", Kind: "ServiceAccount"},
	{Group: "apps", Version: "v1", Kind: "Deployment"},
	{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"},
	{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "MutatingWebhookConfiguration"},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "ValidatingWebhookConfiguration"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "ClusterRole"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "ClusterRoleBinding"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "Role"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "RoleBinding"},
}

// Register adds the controller to a manager whose cache covers manifests.Namespace.
func Register(manager ctrl.Manager, source *manifests.Source) error {
	live, err := client.New(manager.GetConfig(), client.Options{
		HTTPClient: manager.GetHTTPClient(),
		Mapper:     manager.GetRESTMapper(),
	})
	if err != nil {
		return err
	}
	toSingleton := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: singleton}}
	})
	build := ctrl.NewControllerManagedBy(manager).
		Named("kueue").
		WithOptions(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](firstRetry, longestRetry),
		}).
		WatchesMetadata(metadataOf(kueueKind), toSingleton, builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	for _, kind := range watchedKinds {
		build = build.WatchesMetadata(metadataOf(kind), toSingleton)
	}
	return build.Complete(newReconciler(live, manager.GetCache(), source))
}

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	metadata := &metav1.PartialObjectMetadata{}
	metadata.SetGroupVersionKind(kind)
	return metadata
}

func objectOf(kind schema.GroupVersionKind) *manifests.Object {
	object := &manifests.Object{}
	object.SetGroupVersionKind(kind)
	return object
}
