package certificate

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"slices"
	"strings"
	"testing"
	"time"
)

const host = "web.shop.svc"

var issued = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

type identity struct {
	Seen
	key ed25519.PrivateKey
}

// issue makes a 90-day certificate: a CA if it has no names, and self-signed if it has no issuer.
func issue(t *testing.T, source string, issuer *identity, names ...string) identity {
	t.Helper()
	public, key, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: source}, DNSNames: names, NotBefore: issued, NotAfter: issued.AddDate(0, 0, 90),
		BasicConstraintsValid: true, IsCA: len(names) == 0,
	}
	parent, signer := template, key
	if issuer != nil {
		parent, signer = issuer.Chain[0], issuer.key
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, parent, public, signer)
	if err != nil {
		t.Fatal(err)
	}
	seen, err := Parse(source, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded}))
	if err != nil {
		t.Fatal(err)
	}
	return identity{seen, key}
}

func TestValidators(t *testing.T) {
	now, late := issued.Add(time.Hour), issued.AddDate(0, 0, 91)
	old, renewed := issue(t, "old", nil, host), issue(t, "renewed", nil, host)
	root := issue(t, "root", nil)
	middle := issue(t, "middle", &root)
	signed := issue(t, "signed", &middle, host)
	join := func(source string, first, second identity) Seen {
		return Seen{Source: source, Chain: slices.Concat(first.Chain, second.Chain)}
	}
	parse := func(text string) error {
		_, err := Parse("the bundle", []byte(text))
		return err
	}
	for name, test := range map[string]struct {
		got  error
		says string
	}{
		"in date":                  {old.InDate(now), ""},
		"expired":                  {old.InDate(late), "to 2026-04-01T00:00:00Z, and so not at 2026-04-02"},
		"not yet valid":            {old.InDate(issued.Add(-time.Second)), "valid from 2026-01-01"},
		"holds its name":           {old.HoldsNames(host), ""},
		"lacks one name":           {old.HoldsNames(host, host+".cluster.local"), `lacks ["web.shop.svc.cluster.local"]`},
		"equal":                    {old.Equals(old.Seen), ""},
		"stale":                    {old.Equals(renewed.Seen), "while renewed has"},
		"self-signed, in a bundle": {renewed.VerifiedBy(join("both", old, renewed), host, now), ""},
		"self-signed, not in it":   {renewed.VerifiedBy(old.Seen, host, now), "old does not verify the certificate of renewed"},
		"for another host":         {old.VerifiedBy(old.Seen, "other.shop.svc", now), "not other.shop.svc"},
		"trusted but expired":      {old.VerifiedBy(old.Seen, host, late), "expired"},
		"through an intermediate":  {join("chain", signed, middle).VerifiedBy(root.Seen, host, now), ""},
		"without the intermediate": {signed.VerifiedBy(root.Seen, host, now), "unknown authority"},
		"a CA after a leaf":        {join("both", old, root).HoldsCA(now), ""},
		"only a leaf":              {old.HoldsCA(now), "holds no CA"},
		"an expired CA":            {root.HoldsCA(late), "holds no CA"},
		"a CA suits any host":      {root.CanVerify(host, now), ""},
		"a leaf suits its host":    {old.CanVerify(host, now), ""},
		"a leaf suits no other":    {old.CanVerify("other.shop.svc", now), "lacks"},
		"an expired bundle":        {root.CanVerify(host, late), "and so not at"},
		"an empty bundle":          {parse(" \n"), "the bundle is empty"},
		"a bundle that is no PEM":  {parse("nonsense"), "the bundle cannot be read"},
	} {
		if (test.got == nil) != (test.says == "") || test.got != nil && !strings.Contains(test.got.Error(), test.says) {
			t.Errorf("%s: got %v, want %q", name, test.got, test.says)
		}
	}
}
