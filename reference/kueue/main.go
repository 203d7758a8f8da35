// Command kueue is the reference Kueue operator. It installs upstream Kueue as the resource Kueue/cluster asks.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/wireproof/wireproof/reference/kueue/internal/controller"
	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

func main() {
	ctrl.SetLogger(klog.Background())
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	image := os.Getenv("RELATED_IMAGE_OPERAND_IMAGE")
	if image == "" {
		return errors.New("RELATED_IMAGE_OPERAND_IMAGE must name Kueue's image")
	}
	source, err := manifests.Load(os.DirFS("/operand"), os.DirFS("/upstream"), image)
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Metrics: metricsserver.Options{BindAddress: "0"},
		Cache: cache.Options{
			DefaultNamespaces: map[string]cache.Config{manifests.Namespace: {}},
			DefaultTransform:  cache.TransformStripManagedFields(),
		},
		LeaderElection:                true,
		LeaderElectionID:              "openshift-kueue-operator",
		LeaderElectionNamespace:       manifests.Namespace,
		LeaderElectionReleaseOnCancel: true,
		// The leader outlasts a minute without the API server, as when its 6443 policy is deleted.
		LeaseDuration: new(100 * time.Second),
		RenewDeadline: new(90 * time.Second),
	})
	if err != nil {
		return fmt.Errorf("create the manager: %w", err)
	}
	if err := controller.Register(manager, source); err != nil {
		return fmt.Errorf("register the controller: %w", err)
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
