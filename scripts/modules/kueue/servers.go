package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"

	configapi "sigs.k8s.io/kueue/apis/config/v1beta2"
	"sigs.k8s.io/kueue/pkg/config"
	"sigs.k8s.io/kueue/pkg/features"
	"sigs.k8s.io/kueue/pkg/util/tlsconfig"
	"sigs.k8s.io/kueue/pkg/visibility"
	"sigs.k8s.io/kueue/pkg/webhooks"
)

// Where upstream's manager reads the certificate of its metrics.
const metricsCertificates = "/etc/kueue/metrics/certs/"

// servers are what the manager listens with: metrics, webhooks, visibility and its probes.
type servers struct {
	profile            *tlsconfig.TLS
	metricsCertificate *certwatcher.CertWatcher
}

// newServers puts the settings of the metrics and webhook servers in the manager's options.
func newServers(options *ctrl.Options, settings *configapi.Configuration) (s servers, err error) {
	if features.Enabled(features.TLSOptions) {
		if s.profile, err = tlsconfig.ParseTLSOptions(settings.TLS); err != nil {
			return s, fmt.Errorf("read the TLS options: %w", err)
		}
	}
	if s.metricsCertificate, err = certwatcher.New(metricsCertificates+"tls.crt", metricsCertificates+"tls.key"); err != nil {
		return s, fmt.Errorf("read the certificate of the metrics: %w", err)
	}
	options.Metrics.SecureServing = true
	options.Metrics.FilterProvider = filters.WithAuthenticationAndAuthorization
	options.Metrics.TLSOpts = append(tlsconfig.BuildTLSOptions(s.profile), func(server *tls.Config) {
		server.GetCertificate = s.metricsCertificate.GetCertificate
	})
	config.AddWebhookSettingsTo(options, settings)
	return s, nil
}

func (s servers) addTo(manager ctrl.Manager, q *queueing) error {
	if name, err := webhooks.Setup(manager, q.role); err != nil {
		return fmt.Errorf("the %s webhook: %w", name, err)
	}
	return errors.Join(
		manager.Add(s.metricsCertificate),
		manager.AddHealthzCheck("healthz", healthz.Ping),
		manager.AddReadyzCheck("readyz", manager.GetWebhookServer().StartedChecker()),
	)
}

func (s servers) serveVisibility(ctx context.Context, connection *rest.Config, q *queueing, port int) error {
	if !features.Enabled(features.VisibilityOnDemand) {
		return nil
	}
	return visibility.CreateAndStartVisibilityServer(ctx, q.pending, q.settings, connection, port, s.profile)
}
