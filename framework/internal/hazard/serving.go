package hazard

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

var pemStart = []byte("-----BEGIN")

// storedCertificate is a certificate in a Secret.
type storedCertificate struct {
	secret result.Object
	field  string
	// chain has the leaf first.
	chain []*x509.Certificate
}

func (c storedCertificate) String() string { return c.field + " of " + title(c.secret) }

func valueOf(secret *corev1.Secret, field string) []byte {
	if text, given := secret.StringData[field]; given {
		return []byte(text)
	}
	return secret.Data[field]
}

// storedIn finds none in a Secret that is redacted, or is yet to be filled.
func storedIn(secret *corev1.Secret) (c storedCertificate, found bool) {
	for _, field := range []string{corev1.TLSCertKey, "cert", "cert.pem", "server.crt"} {
		if chain, err := cert.ParseCertsPEM(valueOf(secret, field)); err == nil {
			return storedCertificate{result.Object{Kind: "Secret", Namespace: secret.Namespace, Name: secret.Name}, field, chain}, true
		}
	}
	return c, false
}

// verifiedBy leaves the leaf's own dates and names to other checks.
func (c storedCertificate) verifiedBy(bundle []*x509.Certificate, now time.Time) bool {
	leaf := c.chain[0]
	options := x509.VerifyOptions{CurrentTime: now, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	if now.After(leaf.NotAfter) || now.Before(leaf.NotBefore) {
		options.CurrentTime = leaf.NotAfter
	}
	for _, root := range bundle {
		options.Roots.AddCert(root)
	}
	for _, intermediate := range c.chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := leaf.Verify(options)
	return err == nil ||
		options.CurrentTime != now && slices.ContainsFunc(bundle, func(root *x509.Certificate) bool { return leaf.CheckSignatureFrom(root) == nil })
}

// servingCertificates returns the certificates for a server's name among those that its pods mount. If there is none,
// and nothing that they mount is unknown, it returns those for other names.
func (s *survey) servingCertificates(ctx context.Context, one *server) []storedCertificate {
	var names []string
	for _, w := range one.backends {
		names = append(names, w.Secrets...)
	}
	if len(names) == 0 {
		names = s.secretsIssuedFor(ctx, one)
	}
	var named, others []storedCertificate
	complete := true
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		var secret corev1.Secret
		err := s.Get(ctx, client.ObjectKey{Namespace: one.Service.Namespace, Name: name}, &secret)
		s.have(client.IgnoreNotFound(err))
		c, found := storedIn(&secret)
		switch {
		case !found:
			complete = complete && err == nil && len(secret.Data)+len(secret.StringData) > 0 && secret.Type != corev1.SecretTypeTLS
		case c.chain[0].VerifyHostname(one.Host) == nil:
			named = append(named, c)
		case mayServe(c.chain[0]):
			others = append(others, c)
		}
	}
	if len(named) == 0 && complete {
		return others
	}
	return named
}

func mayServe(leaf *x509.Certificate) bool {
	return (len(leaf.ExtKeyUsage) == 0 || slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageServerAuth)) && (!leaf.IsCA || len(leaf.DNSNames) > 0)
}

// secretsIssuedFor goes by the annotations, for a server whose pods are unknown or read their Secret from the API.
func (s *survey) secretsIssuedFor(ctx context.Context, one *server) (names []string) {
	if one.found != nil && openShiftAnnotation(one.found.Annotations, servingSecret) != "" {
		return []string{openShiftAnnotation(one.found.Annotations, servingSecret)}
	}
	for _, c := range s.certificates(ctx) {
		if c.Namespace == one.Service.Namespace && c.isFor(one.Host) {
			names = append(names, c.Spec.SecretName)
		}
	}
	return names
}

func wrongNames(ctx context.Context, s *survey, one *server) {
	if !slices.ContainsFunc(one.callers, apihook.Hook.Verifies) {
		return
	}
	for _, c := range s.servingCertificates(ctx, one) {
		s.checked = true
		which := fmt.Sprintf("%s, which the pods behind %s serve,", c, one.calledBy())
		if leaf := c.chain[0]; leaf.VerifyHostname(one.Host) != nil {
			s.report(fmt.Sprintf("%s is for %q, and lacks %s.", which, leaf.DNSNames, one.Host),
				fmt.Sprintf("Issue it again with %s among its DNS names; the common name does not count.", one.Host), c.secret, one.callers[0].Object())
		}
		s.outOfDate(c, which, one.callers[0].Object())
	}
}

// outOfDate reports a certificate once, whoever uses it.
func (s *survey) outOfDate(c storedCertificate, which string, user result.Object) {
	if slices.ContainsFunc(s.findings, func(f result.Finding) bool { return f.Objects[0] == c.secret && f.Fix == renew }) {
		return
	}
	// Without a timestamp file, a dump's time is only the earliest at which it can have been taken.
	latest := s.now
	if s.Dump != nil && !s.Dump.IsMustGather() {
		latest = time.Now()
	}
	if leaf := c.chain[0]; s.now.After(leaf.NotAfter) {
		s.report(fmt.Sprintf("%s expired on %s.", which, formatTime(leaf.NotAfter)), renew, c.secret, user)
	} else if latest.Before(leaf.NotBefore) {
		s.report(fmt.Sprintf("%s is not valid until %s.", which, formatTime(leaf.NotBefore)), renew, c.secret, user)
	}
}

const renew = "Issue it again, and find out why that did not happen by itself."

// badSecrets judges the key of every certificate, and the dates of those that a pod mounts.
func badSecrets(ctx context.Context, s *survey) {
	s.checked, s.missing = false, &kube.NotCollectedError{Kind: "TLS Secret"}
	for _, namespace := range s.Namespaces {
		var list corev1.SecretList
		s.have(s.List(ctx, &list, client.InNamespace(namespace)))
		for i := range list.Items {
			secret := &list.Items[i]
			c, found := storedIn(secret)
			if !found {
				continue
			}
			s.checked = true
			// The error is left out, since it can quote the key's file.
			if key := valueOf(secret, corev1.TLSPrivateKeyKey); bytes.Contains(key, []byte("PRIVATE KEY-----")) && len(key) > shortestKey {
				if _, err := tls.X509KeyPair(valueOf(secret, c.field), key); err != nil {
					s.report(fmt.Sprintf("%s does not match its tls.key, so no server can load the pair.", c),
						"Issue both again, and write them together, with the server's own certificate first in the chain.", c.secret)
				}
			}
			all, err := s.Workloads(ctx, namespace)
			s.have(kube.IgnoreNotCollected(err))
			if at := slices.IndexFunc(all.All, func(w *workload.Workload) bool { return !w.Historical && slices.Contains(w.Secrets, secret.Name) }); at >= 0 {
				s.outOfDate(c, fmt.Sprintf("%s, which %s mounts,", c, all.All[at].Title()), all.All[at].Object())
			}
		}
	}
}

// shortestKey is less than an Ed25519 key in PEM, and more than one that was redacted between its first and last lines.
const shortestKey = 100
