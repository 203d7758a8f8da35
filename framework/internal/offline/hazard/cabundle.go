package hazard

import (
	"bytes"
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func badBundles(ctx context.Context, reader client.Reader, now time.Time) ([]string, error) {
	var s survey
	for _, list := range []func(context.Context, client.Reader) ([]trust, error){apiServices, validatingWebhooks, mutatingWebhooks, conversionWebhooks} {
		trusts, err := list(ctx, reader)
		s.checked = s.have(err) || s.checked
		for _, t := range trusts {
			if problem := t.problem(now); problem != "" {
				s.findings = append(s.findings, fmt.Sprintf("%s %s: the caBundle for %s %s", t.kind, t.owner.GetName(), t.host, problem))
			}
		}
	}
	// The many webhooks of one configuration share a bundle.
	slices.Sort(s.findings)
	s.findings = slices.Compact(s.findings)
	return s.result()
}

func (t trust) problem(now time.Time) string {
	if len(bytes.TrimSpace(t.bundle)) == 0 {
		if t.mayUseSystemRoots || t.awaitsInjection() {
			return ""
		}
		return "is empty, so the API server cannot verify the server. Set it to the CA of the serving certificate, or find out why it was not injected."
	}
	certificates, err := cert.ParseCertsPEM(t.bundle)
	if err != nil {
		return fmt.Sprintf("cannot be read (%v). Set it to the CA of the serving certificate, in PEM form.", err)
	}
	last := slices.MaxFunc(certificates, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	if now.After(last.NotAfter) {
		return fmt.Sprintf("expired on %s. Renew the certificate and update the bundle.", last.NotAfter.UTC().Format(time.RFC3339))
	}
	// A CA can sign for any name, but a leaf vouches only for itself.
	if !slices.ContainsFunc(certificates, func(c *x509.Certificate) bool {
		return !now.After(c.NotAfter) && (c.IsCA || !c.BasicConstraintsValid && len(c.DNSNames) == 0 || c.VerifyHostname(t.host) == nil)
	}) {
		return fmt.Sprintf("holds no CA, and its certificate is for %q. Issue one for %s, or inject the bundle from the right certificate.", last.DNSNames, t.host)
	}
	return ""
}

// awaitsInjection is true of a manifest that has not been applied yet, and
// asks cert-manager or OpenShift to fill its bundle.
func (t trust) awaitsInjection() bool {
	if t.owner.GetUID() != "" || t.owner.GetResourceVersion() != "" {
		return false
	}
	for key := range t.owner.GetAnnotations() {
		if strings.HasPrefix(key, "cert-manager.io/inject-") || strings.HasSuffix(key, "openshift.io/inject-cabundle") {
			return true
		}
	}
	return false
}
