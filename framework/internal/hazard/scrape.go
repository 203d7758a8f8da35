package hazard

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// scrapers returns the workloads that may act on monitors. It returns none if there may be others, or too many to tell which is meant.
func (s *survey) scrapers(ctx context.Context) (all []*workload.Workload) {
	const most = 10
	for _, name := range []string{"prometheus", "prometheus-agent", "vmagent", "alloy", "grafana-agent"} {
		all = append(all, s.anywhere(ctx, asSelector(map[string]string{"app.kubernetes.io/name": name}))...)
	}
	all = append(all, s.anywhere(ctx, asSelector(map[string]string{"app.kubernetes.io/component": "opentelemetry-collector"}))...)
	if all = oneOfEach(all); len(all) > most || s.Dump != nil && s.Dump.IsMustGather() {
		return nil
	}
	return all
}

func (s *survey) closedScrape(ctx context.Context, e evaluator, one scrape, scrapers []*workload.Workload) {
	lead := fmt.Sprintf("%s scrapes %s on %s", title(one.by), one.to.Title(), one.port)
	if s.isClosedToAll(e, one.to, one.port) {
		s.reportClosedToAll(ctx, e, attempt{to: one.to, port: one.port}, lead, "Prometheus", one.by)
		return
	}
	var first *attempt
	for _, from := range scrapers {
		// OpenShift's own Prometheus reads only the monitors of the namespaces that ask for it.
		if labels, _ := s.Labels(one.by.Namespace); from.Namespace == "openshift-monitoring" && labels["openshift.io/cluster-monitoring"] != "true" {
			continue
		}
		d := e.Decide(from.Endpoint, one.to.Endpoint, one.port.Number, one.port.Protocol)
		if !s.isStopped(ctx, d, from.Endpoint, one.to.Endpoint) {
			return
		}
		first = cmp.Or(first, &attempt{from, one.to, one.port, d})
	}
	if first == nil {
		return
	}
	stop := func(end netpol.End, pod *workload.Workload, direction networkingv1.PolicyType) {
		if !end.Allowed {
			blockers := s.blockers(ctx, e, end, pod.Endpoint, direction)
			s.report(
				fmt.Sprintf("%s, but %s closes that to %s, and the input has no scraper that gets through.",
					lead, firstAndCount(blockers), first.from.Title()),
				unlessDenied(end, fmt.Sprintf("Add a rule for that connection to the %s of %s.", direction, pod.Title())),
				append(blockers, one.to.Object(), first.from.Object(), one.by)...)
		}
	}
	stop(first.Ingress, one.to, networkingv1.PolicyTypeIngress)
	stop(first.Egress, first.from, networkingv1.PolicyTypeEgress)
}

// unverifiedScrape finds a certificate that Prometheus would refuse.
func (s *survey) unverifiedScrape(ctx context.Context, one scrape) {
	config := one.TLSConfig
	if !strings.EqualFold(one.Scheme, "https") || config.InsecureSkipVerify {
		return
	}
	scraped := &server{
		Address: apihook.Address{Host: config.ServerName, Service: client.ObjectKey{Namespace: one.to.Namespace}},
		found:   one.service, backends: []*workload.Workload{one.to}, awaitsIssue: true,
	}
	if config.CA.Secret != nil && one.by.Namespace == one.to.Namespace {
		scraped.trustedSecret = config.CA.Secret.Name
	} else if one.service != nil {
		scraped.trustedSecret = openShiftAnnotation(one.service.Annotations, servingSecret)
	}
	served := s.servingCertificates(ctx, scraped)
	if len(served) == 0 {
		return
	}
	c := served[0]
	verifies := fmt.Sprintf("%s verifies %s", title(one.by), one.to.Title())
	if config.ServerName == "" {
		// With no CA either, a scrape class may give the whole configuration.
		hasAddress := slices.ContainsFunc(served, func(c servedCertificate) bool { return len(c.chain[0].IPAddresses) > 0 })
		if !hasAddress && (config.CA.Secret != nil || config.CA.ConfigMap != nil) {
			s.report(fmt.Sprintf("%s by the pod's address, since it gives no serverName, but %s is for %q.", verifies, c, c.chain[0].DNSNames),
				"Set tlsConfig.serverName to one of the certificate's names.", one.by, c.source)
		}
		return
	}
	if problem, fix := c.unfitFor(config.ServerName, "Prometheus"); problem != "" {
		if len(c.chain[0].DNSNames) > 0 && c.chain[0].VerifyHostname(config.ServerName) != nil {
			fix = "Set tlsConfig.serverName to one of the certificate's names, or have one issued and served for " + config.ServerName + "."
		}
		if len(served) > 1 {
			problem += ", and no other that it mounts would do"
		}
		s.report(fmt.Sprintf("%s as %s, but %s %s.", verifies, config.ServerName, c, problem), fix, c.source, one.by)
	} else if problem, fix := s.distrustOfScraper(ctx, one, served); problem != "" {
		s.report(fmt.Sprintf("%s against a CA bundle that %s.", verifies, problem), fix, one.by, c.source)
	}
}

func (s *survey) distrustOfScraper(ctx context.Context, one scrape, served []servedCertificate) (problem, fix string) {
	stored := slices.DeleteFunc(slices.Clone(served), servedCertificate.isPlanned)
	if bundle := s.bundleOf(ctx, one); len(bundle) > 0 && len(stored) == len(served) {
		return distrustOfAll(served, bundle, s.now)
	}
	ca := one.TLSConfig.CA.Secret
	if ca == nil || len(s.writers(ctx, one.by.Namespace)[ca.Name]) == 0 {
		return "", ""
	}
	// The CA of a self-signed certificate is in its own Secret, and in no other Certificate's.
	if slices.ContainsFunc(served, func(c servedCertificate) bool {
		writers := s.writers(ctx, c.secret.Namespace)[c.secret.Name]
		return c.secret.Name == ca.Name || len(writers) != 1 || writers[0].request == nil || !s.isSelfSigned(ctx, writers[0].request)
	}) {
		return "", ""
	}
	return fmt.Sprintf("is in Secret %s, but %s is self-signed", ca.Name, served[0]),
		fmt.Sprintf("Take tlsConfig.ca from Secret %s.", served[0].secret.Name)
}

// bundleOf returns no certificates if those that an endpoint trusts are not in the input.
func (s *survey) bundleOf(ctx context.Context, one scrape) []*x509.Certificate {
	read := func(name string, into client.Object) {
		s.have(kube.IgnoreNotCollected(client.IgnoreNotFound(s.Get(ctx, client.ObjectKey{Namespace: one.by.Namespace, Name: name}, into))))
	}
	var text []byte
	if ca := one.TLSConfig.CA; ca.Secret != nil {
		var secret corev1.Secret
		read(ca.Secret.Name, &secret)
		text = valueOf(&secret, ca.Secret.Key)
	} else if ca.ConfigMap != nil {
		var configMap corev1.ConfigMap
		read(ca.ConfigMap.Name, &configMap)
		text = []byte(configMap.Data[ca.ConfigMap.Key])
	}
	bundle, _ := cert.ParseCertsPEM(text)
	return bundle
}
