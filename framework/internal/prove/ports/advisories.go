package ports

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// Advisory is something that no port should do, whatever the contract says.
type Advisory struct {
	ID, Title string
	// ofPages is set for one that is about what is served. The others are about TLS.
	ofPages bool
	find    func(result.Port, Calendar) []result.Finding
}

// Calendar is what an expiry is judged by.
type Calendar struct {
	Now time.Time
	// Shipped has the fingerprints of the certificates that came with the manifests.
	Shipped []string
}

// CalendarOf finds the certificates in the Secrets of a subject's manifests.
func CalendarOf(now time.Time, manifests kube.Objects) Calendar {
	calendar := Calendar{Now: now}
	for _, object := range manifests {
		var secret corev1.Secret
		if object.GetKind() != "Secret" || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret) != nil {
			continue
		}
		values := slices.Collect(maps.Values(secret.Data))
		for _, text := range secret.StringData {
			values = append(values, []byte(text))
		}
		for _, value := range values {
			for block, rest := pem.Decode(value); block != nil; block, rest = pem.Decode(rest) {
				calendar.Shipped = append(calendar.Shipped, fmt.Sprintf("%x", sha256.Sum256(block.Bytes)))
			}
		}
	}
	return calendar
}

// Advisories returns them all.
func Advisories() []Advisory {
	return []Advisory{
		{ID: "G-TLS-1", Title: "accepts no version below TLS 1.2", find: oldVersions},
		{ID: "G-TLS-2", Title: "uses no broken cipher suite, key or signature", find: brokenParts},
		{ID: "G-TLS-3", Title: "serves no certificate that is about to expire", find: expiring},
		{ID: "G-TLS-4", Title: "serves no metrics or profiles in plaintext", ofPages: true, find: pagesInPlaintext},
		{ID: "G-TLS-5", Title: "serves no metrics or profiles to a client without credentials", ofPages: true, find: pagesForAnyone},
	}
}

// Find also reports whether there was any port of the kind that the advisory is about.
func (a Advisory) Find(table []result.Port, calendar Calendar) (findings []result.Finding, gaps []result.Gap, judged bool) {
	for _, row := range table {
		if !row.Loopback && (a.ofPages || row.Speaks != scanned.Plaintext) {
			findings = append(findings, a.find(row, calendar)...)
			gaps = append(gaps, unclear(row, a.ofPages)...)
			judged = true
		}
	}
	return findings, gaps, judged
}

// Versions returns those that a port accepts, the oldest first.
func Versions(port scanned.Port) (all []tlsname.Version) {
	for _, version := range port.Versions {
		all = append(all, version.Version)
	}
	return all
}

// Suites returns those that a port accepts in any version.
func Suites(port scanned.Port) (all []tlsname.Suite) {
	for _, version := range port.Versions {
		all = append(all, version.Suites...)
	}
	return prose.Distinct(all)
}

func below(least tlsname.Version, port scanned.Port) []tlsname.Version {
	return slices.DeleteFunc(Versions(port), func(version tlsname.Version) bool { return version >= least })
}

func oldVersions(row result.Port, _ Calendar) []result.Finding {
	old := below(tlsname.TLS12, row.Port)
	if len(old) == 0 {
		return nil
	}
	return []result.Finding{about(row, "version", "accepts "+names(old)+", and every version before TLS 1.2 has known attacks",
		"raise the server's least version to 1.2: MinVersion in Go's tls.Config, or a flag such as --tls-min-version=VersionTLS12")}
}

const (
	leastFieldBits = 2048
	leastCurveBits = 224
)

// Relied returns the certificates that a client checks: each leaf, and each issuer but a root.
func Relied(port scanned.Port) (all []scanned.Certificate) {
	for _, chain := range port.Chains {
		for i, certificate := range chain {
			if i == 0 || !certificate.SelfIssued {
				all = append(all, certificate)
			}
		}
	}
	return all
}

// BrokenSignature reports whether a certificate is signed over a hash for which collisions can be made.
func BrokenSignature(certificate scanned.Certificate) bool {
	return slices.ContainsFunc(strings.Split(certificate.Signature, "-"), func(part string) bool {
		return slices.Contains([]string{"MD2", "MD4", "MD5", "SHA1"}, part)
	})
}

func brokenParts(row result.Port, _ Calendar) (findings []result.Finding) {
	add := func(kind, verb string, parts []string, fix string) {
		if len(parts) > 0 {
			findings = append(findings, about(row, kind, verb+" "+prose.Few(parts, 6), fix))
		}
	}
	var groups, keys, signatures []string
	if row.DHBits > 0 && row.DHBits < leastFieldBits {
		groups = append(groups, fmt.Sprintf("Diffie-Hellman of %d bits (it needs %d)", row.DHBits, leastFieldBits))
	}
	for _, certificate := range Relied(row.Port) {
		least := map[string]int{"RSA": leastFieldBits, "DSA": leastFieldBits, "ECDSA": leastCurveBits}[certificate.Key]
		if certificate.KeyBits < least {
			keys = append(keys, fmt.Sprintf("%s of %d bits (it needs %d)", certificate.Key, certificate.KeyBits, least))
		}
		if BrokenSignature(certificate) {
			signatures = append(signatures, certificate.Signature)
		}
	}
	add("suite", "accepts the broken", whyBroken(Suites(row.Port)),
		"take them out of the server's cipher suites: CipherSuites in Go's tls.Config, or a flag such as --tls-cipher-suites")
	add("group", "exchanges keys by the breakable", append(groups, whyBroken(row.Groups)...),
		"leave the server only ECDHE, over X25519, P-256 or larger curves")
	add("key", "serves a certificate whose key is too short:", keys,
		"issue it again with a new key: ECDSA on P-256, or RSA of 2048 bits or more")
	add("signature", "serves a certificate whose signature can be forged:", signatures,
		"have its issuer sign it again with SHA-256")
	return findings
}

func whyBroken[T interface {
	fmt.Stringer
	WhyBroken() string
}](all []T) (reasons []string) {
	for _, each := range all {
		if why := each.WhyBroken(); why != "" {
			reasons = append(reasons, fmt.Sprintf("%s (%s)", each, why))
		}
	}
	return reasons
}

const day = 24 * time.Hour

// notice is how long before its end a certificate is about to expire. Whatever renews one has done so by the last tenth of its life,
// however short that is. One that came with the manifests has nothing to renew it.
func (c Calendar) notice(certificate scanned.Certificate) time.Duration {
	notice := min(certificate.NotAfter.Sub(certificate.NotBefore)/10, 30*day)
	if slices.Contains(c.Shipped, certificate.Fingerprint) {
		return max(notice, 7*day)
	}
	return notice
}

func expiring(row result.Port, calendar Calendar) []result.Finding {
	due := slices.DeleteFunc(Relied(row.Port), func(certificate scanned.Certificate) bool {
		return certificate.NotAfter.Sub(calendar.Now) > calendar.notice(certificate)
	})
	if len(due) == 0 {
		return nil
	}
	first := slices.MinFunc(due, func(a, b scanned.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	when := "expires on " + first.NotAfter.UTC().Format("2006-01-02 15:04 UTC") + ", and clients will then refuse it"
	if first.NotAfter.Before(calendar.Now) {
		when = "expired on " + first.NotAfter.UTC().Format("2006-01-02 15:04 UTC")
	}
	which := "a certificate" + prose.Prefixed(" for ", prose.Few(append(slices.Clone(first.DNSNames), first.Subject), 1))
	return []result.Finding{about(row, "expiry", "serves "+which+" that "+when,
		"renew it, and have something do so in time, such as cert-manager. If it was renewed, the server does not load the new one")}
}

func describePage(page scanned.Page) string { return string(page.Kind) + " at " + page.Path }

// pageFindings makes one finding for each kind of page.
func pageFindings(row result.Port, pages []scanned.Page, fault, fix string) (findings []result.Finding) {
	for _, kind := range []scanned.PageKind{scanned.Metrics, scanned.Profiles} {
		if at := slices.IndexFunc(pages, func(page scanned.Page) bool { return page.Kind == kind }); at >= 0 {
			findings = append(findings, about(row, string(kind), "serves "+describePage(pages[at])+" "+fault, fix))
		}
	}
	return findings
}

// InPlaintext returns the metrics and profiles that a port serves without TLS.
func InPlaintext(row result.Port) []scanned.Page {
	// Many servers refuse every path. So a refusal shows metrics only by the port's name, or where another path is not found.
	isMeant := strings.Contains(row.Name, "metrics") ||
		slices.ContainsFunc(row.Pages, func(page scanned.Page) bool { return page.Plaintext && page.Status == http.StatusNotFound })
	return slices.DeleteFunc(slices.Clone(row.Pages), func(page scanned.Page) bool {
		refused := page.Status == http.StatusUnauthorized || page.Status == http.StatusForbidden
		guarded := refused && page.Kind == scanned.Metrics && isMeant
		return !page.Plaintext || page.Kind == scanned.Health || !page.Served && !guarded
	})
}

func pagesInPlaintext(row result.Port, _ Calendar) []result.Finding {
	return pageFindings(row, InPlaintext(row), "in plaintext, so whoever sees the traffic reads them, and any token that is sent",
		"serve them over TLS (SecureServing in controller-runtime, or --metrics-secure), or bind the port to 127.0.0.1")
}

func pagesForAnyone(row result.Port, _ Calendar) []result.Finding {
	return pageFindings(row, Served(row.Port), "to anyone who reaches it, with no token or client certificate",
		"require a token (filters.WithAuthenticationAndAuthorization in controller-runtime), or bind the port to 127.0.0.1")
}
