package sslscan

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/prove/scan"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

func keys(t *testing.T) string {
	for _, program := range []string{"openssl", "sslscan"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("it needs %s", program)
		}
	}
	dir := t.TempDir()
	NewWithT(t).Expect(MakeKeys(t.Context(), dir)).To(Succeed())
	return dir
}

func TestOurAnswersAreThoseOfSslscan(t *testing.T) {
	dir := keys(t)
	for _, configuration := range Configurations {
		t.Run(configuration, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			address, err := Serve(t.Context(), dir, configuration)
			g.Expect(err).NotTo(HaveOccurred())
			theirs, err := Theirs(t.Context(), address)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(len(theirs)).To(BeNumerically(">=", 3))
			ours, err := Ours(t.Context(), address)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(Compare(ours, theirs)).To(Succeed())
			g.Expect(Compare(ours[1:], theirs)).NotTo(Succeed())
		})
	}
}

func scanOf(t *testing.T, dir, configuration string) scanned.Port {
	g := NewWithT(t)
	address, err := Serve(t.Context(), dir, configuration)
	g.Expect(err).NotTo(HaveOccurred())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	port, err := scan.Port(ctx, scan.Target{Address: address})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(port.Unclear).To(BeEmpty(), configuration)
	return port
}

// Neither Go's client nor sslscan finishes a handshake with all of these.
func TestTheOnlySuiteAndGroupOfAServerAreSeenWithItsCertificate(t *testing.T) {
	g, dir := NewWithT(t), keys(t)
	const tls13, tls12 = "-tls1_3 -ciphersuites ", "-tls1_2 -cipher "
	servers := []struct{ flag, suite, group string }{
		{tls13, "TLS_CHACHA20_POLY1305_SHA256", "X448"},
		{tls13, "TLS_AES_128_CCM_SHA256", "ffdhe2048"},
		{tls13, "TLS_AES_128_CCM_8_SHA256", "ffdhe3072"},
		{tls13, "TLS_AES_256_GCM_SHA384", "ffdhe4096"},
		{tls12, "ECDHE-ARIA128-GCM-SHA256", "brainpoolP384r1"},
		{tls12, "ECDHE-RSA-NULL-SHA", "sect163k1"},
	}
	for _, server := range servers {
		port := scanOf(t, dir, "-cert rsa.pem -verify 1 -cipher ALL"+weak+" -groups "+server.group+" "+server.flag+server.suite)
		suite, _ := tlsname.ParseSuite(server.suite)
		group, _ := tlsname.ParseGroup(server.group)
		g.Expect(port.Versions).To(ConsistOf(HaveField("Suites", ConsistOf(suite))))
		g.Expect(port.Groups).To(ConsistOf(group))
		g.Expect(port.Chains).To(ConsistOf(ConsistOf(HaveField("Subject", "CN=rsa.pem"))))
		g.Expect(port.ClientCertificate).To(Equal(scanned.Asked))
	}
}

func TestEachKindOfKeyIsDescribedThoughAnotherIsPreferred(t *testing.T) {
	g, dir := NewWithT(t), keys(t)
	kinds := map[string]string{
		"rsa:1024 -sha1": "RSA 1024 SHA1-RSA",
		"rsa:1024 -md5":  "RSA 1024 MD5-RSA",
		"rsa-pss -pkeyopt rsa_keygen_bits:1024 -sha1": "RSA 1024 SHA1-RSAPSS",
		"ed25519": "Ed25519 256 Ed25519",
		"ed448":   "Ed448 0 Ed448",
	}
	for key, want := range kinds {
		g.Expect(MakeKey(t.Context(), dir, "other.pem", key)).To(Succeed())
		var got []string
		for _, chain := range scanOf(t, dir, "-tls1_3 -cert ecdsa.pem -dcert other.pem -cipher ALL"+weak+" -sigalgs "+schemes).Chains {
			got = append(got, fmt.Sprint(chain[0].Key, " ", chain[0].KeyBits, " ", chain[0].Signature))
		}
		g.Expect(got).To(ConsistOf("ECDSA 256 ECDSA-SHA256", want))
	}
}

const schemes = "ECDSA+SHA256:rsa_pss_rsae_sha256:rsa_pss_pss_sha256:ed25519:ed448"

func TestACertificateThatOpenSSLRequiresIsSeenAsRequired(t *testing.T) {
	dir := keys(t)
	for _, version := range []string{"-tls1_2", "-tls1_3"} {
		NewWithT(t).Expect(scanOf(t, dir, "-cert ecdsa.pem -Verify 1 "+version).ClientCertificate).To(Equal(scanned.Required))
	}
}

func TestOurNamesOfSuitesAreOpenSSLs(t *testing.T) {
	g := NewWithT(t)
	listed, err := openssl(t.Context(), keys(t), "ciphers -V -stdname ALL:COMPLEMENTOFALL"+weak).Output()
	g.Expect(string(listed), err).To(ContainSubstring("ECDHE-RSA-AES128-GCM-SHA256"))
	for line := range strings.Lines(string(listed)) {
		fields := strings.Fields(line)
		suite, err := tlsname.ParseSuite(strings.Replace(fields[0], ",0x", "", 1))
		g.Expect(suite.String(), err).To(Equal(fields[2]))
		g.Expect(tlsname.ParseSuite(fields[4])).To(Equal(suite))
		isBroken := strings.Contains(line, "Enc=None") || strings.Contains(line, "Au=None") || strings.Contains(line, "DES") || strings.Contains(line, "RC4")
		isFlagged := suite.WhyBroken() != ""
		g.Expect(isFlagged).To(Equal(isBroken), line)
	}
}
