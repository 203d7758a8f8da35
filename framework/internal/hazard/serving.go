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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

var pemStart = []byte("-----BEGIN")

// servingCertificates returns the certificates for a server's name among those that its pods mount. If there is none, it returns
// those for other names: all of them if nothing that the pods mount is unknown, or else the one that the client trusts.
func (s *survey) servingCertificates(ctx context.Context, one *server) []servedCertificate {
	var names []string
	for _, w := range one.backends {
		names = append(names, w.Secrets...)
	}
	if len(names) == 0 || one.awaitsIssue {
		names = append(names, s.secretsIssuedFor(ctx, one)...)
	}
	var fit, unfit, others []servedCertificate
	complete := true
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		c, known := s.certificateIn(ctx, client.ObjectKey{Namespace: one.Service.Namespace, Name: name}, one.awaitsIssue)
		if complete = complete && known; len(c.chain) == 0 {
			continue
		}
		switch leaf := c.chain[0]; {
		case leaf.VerifyHostname(one.Host) == nil && isForServers(leaf):
			fit = append(fit, c)
		case leaf.VerifyHostname(one.Host) == nil:
			unfit = append(unfit, c)
		case isForServers(leaf) && (!leaf.IsCA || len(leaf.DNSNames) > 0 || isCalled(leaf, one.Host)):
			others = append(others, c)
		}
	}
	trusted := slices.IndexFunc(others, func(c servedCertificate) bool { return c.secret.Name == one.trustedSecret })
	switch {
	case len(fit) > 0:
		return fit
	case len(unfit) > 0:
		return unfit
	case trusted >= 0:
		return others[trusted : trusted+1]
	case complete:
		return others
	default:
		return nil
	}
}

// certificateIn returns one with no chain if a Secret holds none, or if that is not known.
func (s *survey) certificateIn(ctx context.Context, key client.ObjectKey, orPlanned bool) (c servedCertificate, known bool) {
	var secret corev1.Secret
	err := s.Get(ctx, key, &secret)
	s.have(client.IgnoreNotFound(err))
	if c, found := storedIn(&secret); found {
		return c, true
	}
	if writers := s.writers(ctx, key.Namespace)[key.Name]; orPlanned && len(writers) == 1 {
		object := result.Object{Kind: "Secret", Namespace: key.Namespace, Name: key.Name}
		return servedCertificate{secret: object, source: writers[0].Object, chain: []*x509.Certificate{writers[0].planned}}, true
	}
	return c, err == nil && len(secret.Data)+len(secret.StringData) > 0 && secret.Type != corev1.SecretTypeTLS
}

// secretsIssuedFor goes by the annotations, for a server whose pods are unknown or read their Secret from the API.
func (s *survey) secretsIssuedFor(ctx context.Context, one *server) (names []string) {
	if one.found != nil && openShiftAnnotation(one.found.Annotations, servingSecret) != "" {
		return []string{openShiftAnnotation(one.found.Annotations, servingSecret)}
	}
	for _, c := range s.certificates(ctx)[one.Service.Namespace] {
		if c.isFor(one.Host) {
			names = append(names, c.Spec.SecretName)
		}
	}
	return names
}

func unfitCertificates(ctx context.Context, s *survey, one *server) {
	if !slices.ContainsFunc(one.callers, apihook.Hook.Verifies) {
		return
	}
	first := one.callers[0]
	// A server that does not ask cert-manager for its CA may make its own certificate, whichever it mounts.
	one.awaitsIssue = first.Annotations[fromCertificate]+first.Annotations[fromSecret] != ""
	for _, c := range s.servingCertificates(ctx, one) {
		s.checked = true
		which := fmt.Sprintf("%s, which the pods behind %s serve,", c, one.calledBy())
		// G-ADV-5 judges the names of the Certificate that the bundle comes from.
		isSource := c.isPlanned() && first.Annotations[fromCertificate] == c.source.Namespace+"/"+c.source.Name && !c.chain[0].IsCA
		if problem, fix := c.unfitFor(one.Host, "the API server"); problem != "" && (!isSource || c.chain[0].VerifyHostname(one.Host) == nil) {
			s.report(which+" "+problem+".", fix, c.source, first.Object())
		}
		if !c.isPlanned() {
			s.outOfDate(c, which, first.Object())
		}
	}
}

// outOfDate reports a certificate once, whoever uses it.
func (s *survey) outOfDate(c servedCertificate, which string, user result.Object) {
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
