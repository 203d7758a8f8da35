// Command kueue imitates Kueue's manager where images are built. It wires up upstream's packages, but only those
// that a cluster without other operators can use, so that it needs fewer modules. docs/kueue.md lists what it leaves out.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/flowcontrol"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	configv1beta1 "sigs.k8s.io/kueue/apis/config/v1beta1"
	configapi "sigs.k8s.io/kueue/apis/config/v1beta2"
	kueuev1beta1 "sigs.k8s.io/kueue/apis/kueue/v1beta1"
	kueuev1beta2 "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/kueue/pkg/config"
	"sigs.k8s.io/kueue/pkg/util/useragent"
)

func main() {
	file := flag.String("config", "", "Kueue's configuration file")
	gates := flag.String("feature-gates", "", "feature gates, as NAME=BOOL,...")
	visibilityPort := flag.Int("visibility-server-port", configapi.DefaultVisibilityBindPort, "the port of the visibility API")
	var logging zap.Options
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logging)))

	if err := run(ctrl.SetupSignalHandler(), *file, *gates, *visibilityPort); err != nil {
		fmt.Fprintln(os.Stderr, "wireproof's stand-in for Kueue's manager:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, file, gates string, visibilityPort int) error {
	options, settings, err := load(file, gates)
	if err != nil {
		return fmt.Errorf("load the configuration: %w", err)
	}
	servers, err := newServers(&options, &settings)
	if err != nil {
		return err
	}
	connection, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	// The API server names a field's manager after the user agent.
	connection.UserAgent = useragent.Default()
	if limit := settings.ClientConnection; *limit.QPS >= 0 {
		connection.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(*limit.QPS, int(*limit.Burst))
	}
	manager, err := ctrl.NewManager(connection, options)
	if err != nil {
		return err
	}
	queueing, err := newQueueing(ctx, manager, &settings)
	if err != nil {
		return err
	}
	if err := queueing.addControllers(ctx, manager); err != nil {
		return fmt.Errorf("set up the controllers: %w", err)
	}
	if err := queueing.addIntegrations(ctx, manager); err != nil {
		return fmt.Errorf("set up the integrations: %w", err)
	}
	if err := servers.addTo(manager, queueing); err != nil {
		return fmt.Errorf("set up the servers: %w", err)
	}

	// Every replica serves visibility, without waiting for the manager's caches or its lease.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if err := servers.serveVisibility(ctx, connection, queueing, visibilityPort); err != nil {
			stop(err)
		}
	}()
	if err := manager.Start(ctx); err != nil || errors.Is(context.Cause(ctx), context.Canceled) {
		return err
	}
	return context.Cause(ctx)
}

func load(file, gates string) (options ctrl.Options, settings configapi.Configuration, err error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, configv1beta1.AddToScheme, configapi.AddToScheme,
		kueuev1beta1.AddToScheme, kueuev1beta2.AddToScheme, registerTrainJob)
	if err := kinds.AddToScheme(scheme); err != nil {
		return options, settings, err
	}
	if options, settings, err = config.Load(scheme, file); err != nil {
		return options, settings, fmt.Errorf("%w; for a Kueue that has more, use --operand-image or --images pull", err)
	}
	if *settings.InternalCertManagement.Enable {
		return options, settings, errors.New("internalCertManagement is left out: disable it, or use --operand-image or --images pull")
	}
	return options, settings, config.LoadAndValidateFeatureGates(gates, settings.FeatureGates).ToAggregate()
}
