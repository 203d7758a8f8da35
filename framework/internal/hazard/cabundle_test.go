package hazard

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"testing"
	"time"
)

func certificate(t *testing.T, name string, isCA bool, validFor time.Duration) string {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{
		DNSNames: []string{name}, IsCA: isCA, BasicConstraintsValid: true,
		NotBefore: now.AddDate(-1, 0, 0), NotAfter: now.Add(validFor),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestBadBundles(t *testing.T) {
	const front = `service: {namespace: shop, name: front}`
	apiService := func(metadata, spec string) []string {
		return []string{`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.shop, ` + metadata + `}, spec: {` + spec + `}}`}
	}
	trusting := func(bundle string) []string {
		return apiService(``, front+`, caBundle: "`+base64.StdEncoding.EncodeToString([]byte(bundle))+`"`)
	}
	webhooks := func(kind, config string) []string {
		hook := `{clientConfig: {` + config + `}}`
		return []string{`{apiVersion: admissionregistration.k8s.io/v1, kind: ` + kind + `, metadata: {name: w}, webhooks: [` + hook + `, ` + hook + `]}`}
	}
	converting := func(versions, config string) []string {
		return []string{object("apiextensions.k8s.io/v1 CustomResourceDefinition", "c", "spec: {versions: ["+versions+"], conversion: {webhook: {clientConfig: {"+config+"}}}}")}
	}
	const injected = `annotations: {cert-manager.io/inject-ca-from: shop/front}`
	good, expired := certificate(t, "front.shop.svc", false, time.Hour), certificate(t, "front.shop.svc", false, -time.Hour)
	other := certificate(t, "back.shop.svc", false, time.Hour)
	run(t, "G-ADV-5", []testCase{
		{"the Service's own leaf", trusting(good), quiet},
		{"a CA of any name", trusting(certificate(t, "signer", true, time.Hour)), quiet},
		{"during renewal", trusting(expired + good), quiet},
		{"empty", trusting(""), "APIService v1.shop: the caBundle for front.shop.svc is empty"},
		{"not PEM", trusting("placeholder"), "cannot be read"},
		{"expired", trusting(expired), "expired on 2026-05-31T23:00:00Z"},
		{"another name", trusting(other), `is for ["back.shop.svc"]`},
		{"the right name only on the expired one", trusting(expired + other), "back.shop.svc"},
		{"a manifest that awaits injection", apiService(injected, front), quiet},
		{"an object that never got it", apiService(`uid: u, `+injected, front), "is empty"},
		{"a local APIService", apiService(``, ``), quiet},
		{"validating webhooks", webhooks("ValidatingWebhookConfiguration", front), "ValidatingWebhookConfiguration w"},
		{"mutating webhooks", webhooks("MutatingWebhookConfiguration", front), "MutatingWebhookConfiguration w"},
		{"a URL", webhooks("MutatingWebhookConfiguration", `url: "https://example.com"`), quiet},
		{"a conversion webhook", converting("{name: v1}, {name: v2}", front), "CustomResourceDefinition c"},
		{"one that is never called", converting("{name: v1}", front), quiet},
		{"whose bundle is validated all the same", converting("{name: v1}", front+", caBundle: c29vbg=="), "cannot be read"},
		{"nothing collected", []string{web}, notCollected},
	})
}
