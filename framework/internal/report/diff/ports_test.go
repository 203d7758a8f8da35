package diff_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/report/diff"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

func webhook(changes ...func(*result.Port)) result.Port {
	port := result.Port{Suite: "shop", Workload: result.Object{Kind: "Deployment", Namespace: "shop", Name: "web"}, Number: 9443, Port: scanned.Port{
		Speaks:            scanned.TLS,
		Versions:          []scanned.Version{{Version: tlsname.TLS12, Suites: []tlsname.Suite{0xC02F}}, {Version: tlsname.TLS13, Suites: []tlsname.Suite{0x1301}}},
		Groups:            []tlsname.Group{tlsname.X25519, tlsname.X25519MLKEM768},
		Chains:            [][]scanned.Certificate{{{Key: "RSA", KeyBits: 2048, Signature: "SHA256-RSA"}}},
		ClientCertificate: scanned.Required,
	}}
	for _, change := range changes {
		change(&port)
	}
	return port
}

func comparePorts(old, now []result.Port) string {
	return diff.Compare(result.Run{Ports: old}, result.Run{Ports: now}).Text()
}

func TestAPortThatGotWeaker(t *testing.T) {
	g, sound := NewWithT(t), []result.Port{webhook()}
	for says, change := range map[string]func(*result.Port){
		"speaks plaintext":                     func(p *result.Port) { p.Port = scanned.Port{Speaks: scanned.Plaintext} },
		"gives no clear answer":                func(p *result.Port) { p.Port = scanned.Port{Speaks: scanned.Unknown, Unclear: "it hung"} },
		"accepts TLS 1.0":                      func(p *result.Port) { p.Versions[0].Version = tlsname.TLS10 },
		"refuses TLS 1.3":                      func(p *result.Port) { p.Versions = p.Versions[:1] },
		"accepts TLS_RSA_WITH_AES_128_GCM":     func(p *result.Port) { p.Versions[0].Suites[0] = 0x009C },
		"has no post-quantum key exchange":     func(p *result.Port) { p.Groups = p.Groups[:1] },
		"accepts secp160r1":                    func(p *result.Port) { p.Groups[0] = 16 },
		"uses Diffie-Hellman of 1024 bits":     func(p *result.Port) { p.DHBits = 1024 },
		"has a weaker key":                     func(p *result.Port) { p.Chains[0][0].KeyBits = 1024 },
		"has a broken signature":               func(p *result.Port) { p.Chains[0][0].Signature = "SHA1-RSA" },
		"needs no client certificate":          func(p *result.Port) { p.ClientCertificate = scanned.Asked },
		"serves metrics without credentials\n": func(p *result.Port) { p.Pages = []scanned.Page{{Kind: scanned.Metrics, Served: true}} },
	} {
		oneWeak := []result.Port{webhook(), webhook(change)}
		g.Expect(comparePorts(sound, oneWeak)).To(ContainSubstring("✕ shop: Deployment shop/web 9443: weaker: now " + says))
		g.Expect(comparePorts(oneWeak[1:], sound)).To(HavePrefix("No "), says)
		g.Expect(comparePorts(oneWeak, oneWeak)).To(Equal("No difference\n"), says)
	}
	local := []result.Port{webhook(func(p *result.Port) { p.Loopback = true })}
	g.Expect(comparePorts(local, sound)).To(ContainSubstring("weaker: now can be reached from outside"))
	g.Expect(comparePorts(sound, local)).To(HavePrefix("No regression"))
	curve := webhook(func(p *result.Port) { p.Chains[0][0].Key, p.Chains[0][0].KeyBits = "ECDSA", 256 })
	g.Expect(comparePorts(sound, []result.Port{curve})).To(HavePrefix("No regression, 1 change"))
}

func TestAReportWithNoPortsStillCompares(t *testing.T) {
	old, now := read(t, "report-v2.json"), read(t, "report-v2.json")
	now.Ports = []result.Port{webhook()}
	NewWithT(t).Expect(diff.Compare(old, now)).To(BeEmpty())
	NewWithT(t).Expect(diff.Compare(now, old)).To(BeEmpty())
}
