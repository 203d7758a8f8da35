// Package scanned is what one port was seen to speak. It is apart from package result so that the agent can import it.
package scanned

import (
	"time"

	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// Speech is whether a port encrypts.
type Speech string

// A port that speaks TLS may answer plaintext too, which its pages show.
const (
	TLS       Speech = "tls"
	Plaintext Speech = "plaintext"
	Unknown   Speech = "unknown"
)

// ClientCertificate is what a server wants of its client.
type ClientCertificate string

// A server that only asks also serves a client that has none.
const (
	Asked    ClientCertificate = "asked"
	Required ClientCertificate = "required"
)

// Port holds the answers of one port. All that it lists was seen, under one server name or another.
type Port struct {
	Speaks Speech `json:"speaks"`
	// Unclear is why Speaks is Unknown, or why the lists of TLS may lack something. Unless it is empty, absence proves nothing.
	Unclear string `json:"unclear,omitempty"`
	// Protocol is what was recognised, within TLS or without: "HTTP", "HTTP/2", "PostgreSQL", "text" and so on.
	Protocol string `json:"protocol,omitempty"`

	// Versions has the oldest first.
	Versions []Version `json:"versions,omitempty"`
	// Groups are those of any version.
	Groups []tlsname.Group `json:"groups,omitempty"`
	// DHBits is the size of the smallest prime that a DHE suite used.
	DHBits int `json:"dhBits,omitempty"`
	// Chains has each chain that was served, leaf first. A server may have one for each kind of key, and for each name.
	Chains [][]Certificate `json:"chains,omitempty"`
	// ClientCertificate is empty if the server never asked for one.
	ClientCertificate ClientCertificate `json:"clientCertificate,omitempty"`

	// Pages is empty for a port that speaks no HTTP, or none without a client's certificate.
	Pages []Page `json:"pages,omitempty"`
	// PagesUnclear is why Pages may lack something.
	PagesUnclear string `json:"pagesUnclear,omitempty"`
}

// Version is one that a port accepts, with its suites by number.
type Version struct {
	Version tlsname.Version `json:"version"`
	Suites  []tlsname.Suite `json:"suites"`
}

// Certificate holds the facts of one certificate.
type Certificate struct {
	Subject   string    `json:"subject,omitempty"`
	DNSNames  []string  `json:"dnsNames,omitempty"`
	NotBefore time.Time `json:"notBefore"`
	NotAfter  time.Time `json:"notAfter"`
	// Key is "RSA", "DSA", "ECDSA", "Ed25519" or "Ed448", or else the algorithm's OID with no KeyBits.
	Key     string `json:"key"`
	KeyBits int    `json:"keyBits,omitempty"`
	// Signature reads as in crypto/x509, such as "SHA256-RSA", "ECDSA-SHA1" or "MD5-RSA", or else is the algorithm's OID.
	Signature string `json:"signature"`
	// SelfIssued is set if it names itself as its issuer, as a root does.
	SelfIssued  bool   `json:"selfIssued,omitempty"`
	Fingerprint string `json:"fingerprint"`
}

// PageKind is what a path is for.
type PageKind string

// The kinds of page.
const (
	Metrics  PageKind = "metrics"
	Profiles PageKind = "profiles"
	Health   PageKind = "health"
)

// Page is the answer to a GET with no credentials. Its body is never kept.
type Page struct {
	Kind PageKind `json:"kind"`
	Path string   `json:"path"`
	// Plaintext is set if it was asked for and answered without TLS.
	Plaintext bool `json:"plaintext,omitempty"`
	Status    int  `json:"status"`
	// Served is set if the status is 200 and the body looks like a page of its kind. Many servers give 200 for any path.
	Served bool `json:"served,omitempty"`
}
