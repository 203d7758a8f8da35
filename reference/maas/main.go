// Command maas is the reference controller of the MaaS Config resource.
package main

import (
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/wireproof/wireproof/reference/maas/internal/controller"
)

func main() {
	log.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := controller.Run(signals.SetupSignalHandler(), config.GetConfigOrDie()); err != nil {
		slog.Error("the controller stopped", "cause", err)
		os.Exit(1)
	}
}
