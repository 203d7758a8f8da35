package hazard

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// servedCertificate is the certificate in a Secret, or the one that is to be issued there.
type servedCertificate struct {
	// source is the Secret itself, or else its writer.
	secret, source result.Object
	field          string
	// chain has the leaf first.
	chain []*x509.Certificate
}

func (c servedCertificate) isPlanned() bool { return c.source != c.secret }

func (c servedCertificate) String() string {
	if c.isPlanned() {
		return fmt.Sprintf("the certificate of %s in Secret %s", title(c.source), c.secret.Name)
	}
	return c.field + " of " + title(c.secret)
}

func valueOf(secret *corev1.Secret, field string) []byte {
	if text, given := secret.StringData[field]; given {
		return []byte(text)
	}
	return secret.Data[field]
}

// storedIn finds none in a Secret that is redacted, or is yet to be filled.
func storedIn(secret *corev1.Secret) (c servedCertificate, found bool) {
	object := result.Object{Kind: "Secret", Namespace: secret.Namespace, Name: secret.Name}
	for _, field := range []string{corev1.TLSCertKey, "cert", "cert.pem", "server.crt"} {
		if chain, err := cert.ParseCertsPEM(valueOf(secret, field)); err == nil {
			return servedCertificate{object, object, field, chain}, true
		}
	}
	return c, false
}

func isForServers(leaf *x509.Certificate) bool {
	return len(leaf.ExtKeyUsage) == 0 ||
		slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageServerAuth) ||
		slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageAny)
}

// isCalled reports whether a certificate's common name is a host, in a longer or a shorter form.
func isCalled(leaf *x509.Certificate, host string) bool {
	name := leaf.Subject.CommonName
	isForm := strings.HasPrefix(name, host+".") || strings.Contains(name, ".") && strings.HasPrefix(host, name+".")
	return isForm || (&x509.Certificate{DNSNames: []string{name}}).VerifyHostname(host) == nil
}

// unfitFor says why a client refuses the leaf whoever issued it, in words that follow its name. Dates are judged apart.
func (c servedCertificate) unfitFor(host, client string) (problem, fix string) {
	leaf := c.chain[0]
	fix = fmt.Sprintf("Issue it again with %s among its DNS names; the common name does not count.", host)
	switch lacksName := leaf.VerifyHostname(host) != nil; {
	case lacksName && isCalled(leaf, host):
		problem = fmt.Sprintf("has %s only as its common name, which %s refuses", leaf.Subject.CommonName, client)
	case lacksName:
		problem = fmt.Sprintf("is for %q, and lacks %s", leaf.DNSNames, host)
	case isForServers(leaf):
		return "", ""
	default:
		problem, fix = "is not for server authentication", `Issue it again with the usage "server auth".`
		if slices.Equal(leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}) {
			problem = "is for client authentication only"
		}
	}
	if !c.isPlanned() && bytes.Equal(leaf.RawIssuer, leaf.RawSubject) {
		fix += " It is its own CA, so put the new one in its clients' bundle too."
	}
	return problem, fix
}

// distrustOfAll returns no problem if a bundle verifies any of some certificates.
func distrustOfAll(served []servedCertificate, bundle []*x509.Certificate, now time.Time) (problem, fix string) {
	for _, c := range slices.Backward(served) {
		if problem, fix = c.distrustBy(bundle, now); problem == "" {
			break
		}
	}
	return problem, fix
}

// distrustBy says why a bundle does not vouch for the certificate, in words that follow the bundle's name.
// It leaves the leaf's own dates, names and uses to other checks.
func (c servedCertificate) distrustBy(bundle []*x509.Certificate, now time.Time) (problem, fix string) {
	leaf := c.chain[0]
	options := x509.VerifyOptions{CurrentTime: now, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	if now.After(leaf.NotAfter) || now.Before(leaf.NotBefore) {
		options.CurrentTime = leaf.NotAfter
	}
	if !isForServers(leaf) {
		options.KeyUsages = []x509.ExtKeyUsage{x509.ExtKeyUsageAny}
	}
	for _, root := range bundle {
		options.Roots.AddCert(root)
	}
	for _, intermediate := range c.chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := leaf.Verify(options)
	hasSigned := func(root *x509.Certificate) bool { return leaf.CheckSignatureFrom(root) == nil }
	if err == nil || options.CurrentTime != now && slices.ContainsFunc(bundle, hasSigned) {
		return "", ""
	}
	const fromAnother = "Issue it from a CA that may sign for this server, and put that CA in the bundle."
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case isInvalid && invalid.Reason == x509.Expired:
		return fmt.Sprintf("does not verify %s, since its CA %s is valid only from %s to %s",
				c, invalid.Cert.Subject, formatTime(invalid.Cert.NotBefore), formatTime(invalid.Cert.NotAfter)),
			"Issue it from a CA that is in date, and put that CA in the bundle."
	case isInvalid && invalid.Reason == x509.IncompatibleUsage:
		return fmt.Sprintf("does not verify %s, since its CA may not sign for servers", c), fromAnother
	case isInvalid:
		return fmt.Sprintf("does not verify %s (%v)", c, err), fromAnother
	}
	for _, link := range c.chain {
		for _, issuer := range slices.Concat(bundle, c.chain[1:]) {
			if !bytes.Equal(issuer.RawSubject, link.RawIssuer) {
				continue
			}
			switch err := link.CheckSignatureFrom(issuer); {
			case errors.As(err, &x509.ConstraintViolationError{}):
				return fmt.Sprintf("does not verify %s, since its issuer %s is not marked as a CA that may sign", c, issuer.Subject), fromAnother
			case errors.As(err, new(x509.InsecureAlgorithmError)):
				return fmt.Sprintf("does not verify %s, since %s is signed with %s, which is refused", c, link.Subject, link.SignatureAlgorithm),
					"Issue it again, signed with SHA-256 or better."
			case err != nil:
				return fmt.Sprintf("holds a CA named %s, but another of that name, with another key, issued %s", issuer.Subject, c),
					"Put the CA that has the issuing key in the bundle, or issue the certificate again from the bundle's CA."
			}
		}
	}
	return fmt.Sprintf("(%s) does not verify %s (issued by %s)", bundle[0].Subject, c, leaf.Issuer),
		"Set the bundle to the CA that issued the certificate, or issue the certificate from the bundle's CA. " +
			"If the one signed the other, add the issuer to the chain in the Secret instead."
}
