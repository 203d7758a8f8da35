// Package controller keeps the cluster as Config/default asks.
package controller

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/operand"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

var configRef = platform.Ref{Kind: v1alpha1.ConfigKind, Name: v1alpha1.ConfigName}

// Run reconciles until ctx ends.
func Run(ctx context.Context, cluster *rest.Config) error {
	watched := watches()
	mgr, err := manager.New(cluster, manager.Options{
		Scheme:  v1alpha1.NewScheme(),
		Cache:   cache.Options{ByObject: watched},
		Metrics: metrics.Options{BindAddress: "0"},
	})
	if err != nil {
		return fmt.Errorf("create the manager: %w", err)
	}
	// Watches only wake the controller. It reads past their cache, which could show a Config that is
	// already being deleted as alive, or an operand as current when it is not.
	live, err := client.New(cluster, client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return fmt.Errorf("create the client: %w", err)
	}

	request := reconcile.Request{NamespacedName: configRef.Key()}
	onStart := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		queue.Add(request)
		return nil
	})
	onChange := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{request}
	})
	controller := builder.ControllerManagedBy(mgr).Named("config").WatchesRawSource(onStart)
	for object := range watched {
		controller = controller.Watches(object, onChange)
	}
	if err := controller.Complete(&reconciler{client: live}); err != nil {
		return fmt.Errorf("create the controller: %w", err)
	}
	return mgr.Start(ctx)
}

// watches covers every AITenant, and each other object by its name, which is all that RBAC allows.
func watches() map[client.Object]cache.ByObject {
	named := []platform.Ref{configRef, platform.DefaultTenantConfig, platform.Initialization}
	for _, owned := range operand.All {
		named = append(named, owned.Ref)
	}
	watched := map[client.Object]cache.ByObject{platform.DefaultTenant.Object(): {}}
	for _, ref := range named {
		scope := cache.ByObject{Field: fields.OneTermEqualSelector("metadata.name", ref.Name)}
		if ref.Namespace != "" {
			scope.Namespaces = map[string]cache.Config{ref.Namespace: {}}
		}
		watched[ref.Object()] = scope
	}
	return watched
}
