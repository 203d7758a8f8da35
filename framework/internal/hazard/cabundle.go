package hazard

import (
	"bytes"
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

func badBundles(ctx context.Context, s *survey, one *server) {
	s.checked = true
	served := s.servingCertificates(ctx, one)
	for _, c := range one.callers {
		if !c.Verifies() {
			continue
		}
		if problem, fix, others := s.bundleProblem(ctx, c, served); problem != "" {
			s.report(fmt.Sprintf("%s: the caBundle for %s %s.", title(c.Object()), one.Host, problem), fix, append([]result.Object{c.Object()}, others...)...)
		}
	}
}

// badUnusedBundles is for a CRD with one version. Its webhook is never called, but the API server validates its bundle.
func badUnusedBundles(ctx context.Context, s *survey) {
	hooks, _ := apihook.DeclaredConversionWebhooks(ctx, s.Reader)
	for _, c := range hooks {
		if _, err := cert.ParseCertsPEM(c.CABundle); err != nil && len(c.CABundle) > 0 && len(c.Conversion.Spec.Versions) < 2 {
			badBundles(ctx, s, &server{Address: apihook.Address{Host: c.Host}, callers: []apihook.Hook{c}})
		}
	}
}

func (s *survey) bundleProblem(ctx context.Context, c apihook.Hook, served []servedCertificate) (problem, fix string, others []result.Object) {
	isEmpty := len(bytes.TrimSpace(c.CABundle)) == 0
	if !c.Stored && !bytes.Contains(c.CABundle, pemStart) && (asksForInjection(c) || isEmpty && s.mayInjectItself(ctx, c)) {
		return "", "", nil
	}
	if isEmpty {
		// A public CA may sign for a URL, and none does for a Service.
		if c.Service.Name == "" {
			return "", "", nil
		}
		return "is empty, so the API server cannot verify the server", "Set it to the CA of the serving certificate, or find out why it was not injected.", nil
	}
	bundle, err := cert.ParseCertsPEM(c.CABundle)
	if err != nil {
		return fmt.Sprintf("cannot be read (%v)", err), "Set it to the CA of the serving certificate, in PEM form.", nil
	}
	last := slices.MaxFunc(bundle, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	if s.now.After(last.NotAfter) {
		return "expired on " + formatTime(last.NotAfter), "Renew the certificate and update the bundle.", nil
	}
	if len(served) > 0 {
		problem, fix = distrustOfAll(served, bundle, s.now)
		return problem, fix, []result.Object{served[0].secret}
	}
	// A CA can sign for any name, but a leaf vouches only for itself.
	if !slices.ContainsFunc(bundle, func(one *x509.Certificate) bool {
		return !s.now.After(one.NotAfter) && (one.IsCA || !one.BasicConstraintsValid && len(one.DNSNames) == 0 || one.VerifyHostname(c.Host) == nil)
	}) {
		problem, _ := servedCertificate{chain: []*x509.Certificate{last}}.unfitFor(c.Host, "the API server")
		return "holds no CA, and its certificate " + problem,
			fmt.Sprintf("Set it to a certificate with %s among its DNS names, or to the CA of one, and serve that.", c.Host),
			nil
	}
	return "", "", nil
}

// mayInjectItself is true of a program that makes its own certificate.
func (s *survey) mayInjectItself(ctx context.Context, c apihook.Hook) bool {
	return s.mayWrite(ctx, strings.ToLower(c.Kind)+"s", c.Name, "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io")
}

// mayWrite reports whether the manifests give some program the right to change a cluster-scoped object.
func (s *survey) mayWrite(ctx context.Context, resource, name string, groups ...string) bool {
	roles, err := s.clusterRoles.Get("", func() ([]rbacv1.ClusterRole, error) {
		var list rbacv1.ClusterRoleList
		err := s.List(ctx, &list)
		return list.Items, kube.IgnoreNotCollected(err)
	})
	s.have(err)
	return s.Dump.MayHide("ClusterRole", client.ObjectKey{}) || slices.ContainsFunc(roles, func(role rbacv1.ClusterRole) bool {
		return slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
			return lists(rule.APIGroups, groups...) && lists(rule.Resources, resource) && lists(rule.Verbs, "update", "patch") &&
				(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, name))
		})
	})
}

func formatTime(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }
