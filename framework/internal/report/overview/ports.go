package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/prove/ports"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// Port is a row of the table of ports.
type Port struct{ result.Port }

// Ports returns the table.
func (o Overview) Ports() (rows []Port) {
	for _, row := range o.Run.Ports {
		rows = append(rows, Port{row})
	}
	return rows
}

// Owner reads like "shop/web, 2 pods". Where replicas disagree it names the pods.
func (p Port) Owner() string {
	owner := p.Workload.Namespace + "/" + p.Workload.Name
	switch {
	case p.Differs:
		return owner + ", only " + prose.Few(p.Pods, 2)
	case len(p.Pods) > 1:
		return owner + ", " + prose.Counted(len(p.Pods), "pod")
	default:
		return owner
	}
}

// Speech reads like "TLS 1.2, 1.3" or "plaintext HTTP".
func (p Port) Speech() string {
	var versions []string
	for i, version := range ports.Versions(p.Port.Port) {
		if i > 0 && p.Versions[i-1].Version >= tlsname.TLS10 {
			versions = append(versions, strings.TrimPrefix(version.String(), "TLS "))
		} else {
			versions = append(versions, version.String())
		}
	}
	if p.Speaks == scanned.Plaintext {
		return prose.Join(" ", "plaintext", p.Protocol)
	}
	return cmp.Or(strings.Join(versions, ", "), "unknown")
}

// SuiteNames are those of any version.
func (p Port) SuiteNames() []string { return spelled(ports.Suites(p.Port.Port)) }

// GroupNames are those of any version.
func (p Port) GroupNames() []string { return spelled(p.Groups) }

func spelled[T fmt.Stringer](values []T) (names []string) {
	for _, value := range values {
		names = append(names, value.String())
	}
	return names
}

// PostQuantum names a group that a quantum computer is not known to break, if there is one: the one that clients offer, if it can.
func (p Port) PostQuantum() string {
	if slices.Contains(p.Groups, tlsname.X25519MLKEM768) {
		return tlsname.X25519MLKEM768.String()
	}
	return prose.Few(slices.DeleteFunc(p.GroupNames(), func(name string) bool { return !strings.Contains(name, "MLKEM") }), 1)
}

// Leaves returns each certificate that was served as the server's own.
func (p Port) Leaves() (leaves []scanned.Certificate) {
	for _, chain := range p.Chains {
		leaves = append(leaves, chain[:min(len(chain), 1)]...)
	}
	return leaves
}

// DescribeKey reads like "RSA 2048".
func DescribeKey(certificate scanned.Certificate) string {
	if certificate.KeyBits == 0 {
		return certificate.Key
	}
	return fmt.Sprintf("%s %d", certificate.Key, certificate.KeyBits)
}

// Cryptography reads like "9 suites, X25519MLKEM768, RSA 2048". It is empty without TLS.
func (p Port) Cryptography() string {
	if len(p.Versions) == 0 {
		return ""
	}
	parts := []string{prose.Counted(len(p.SuiteNames()), "suite"), cmp.Or(p.PostQuantum(), "not post-quantum")}
	for _, leaf := range p.Leaves() {
		parts = append(parts, DescribeKey(leaf))
	}
	return strings.Join(prose.Distinct(parts), ", ")
}

// Remarks say who can get what there, and what is not known.
func (p Port) Remarks() string {
	var remarks []string
	if p.Loopback {
		remarks = append(remarks, "only on loopback")
	}
	if p.Health {
		remarks = append(remarks, "health")
	}
	for _, page := range ports.Served(p.Port.Port) {
		remarks = append(remarks, string(page.Kind)+" without credentials")
	}
	remarks = append(remarks,
		prose.Prefixed("client certificate ", string(p.ClientCertificate)),
		prose.Prefixed("unclear: ", cmp.Or(p.Unclear, p.PagesUnclear)))
	return strings.Join(prose.Distinct(remarks), "; ")
}

// Gist is all that the row says of the port, on one line.
func (p Port) Gist() string { return prose.Join("; ", p.Speech(), p.Cryptography(), p.Remarks()) }
