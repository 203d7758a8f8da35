package kueue

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	return &unstructured.Unstructured{Object: *decode[map[string]any](t, text)}
}

func TestCheckConfiguration(t *testing.T) {
	for name, test := range map[string]struct {
		frameworks        []string
		profile, from, to string
		says              string
	}{
		"as specified":        {},
		"an extra key":        {from: "webhook: {", to: "webhook: {host: here, "},
		"another order":       {from: "deployment, trainer.kubeflow.org/trainjob", to: "trainer.kubeflow.org/trainjob, deployment"},
		"another value":       {from: "port: 9443", to: "port: 443", says: "webhook.port is 443, expected 9443"},
		"a missing false":     {from: "manageJobsWithoutQueueName: false", says: "manageJobsWithoutQueueName is missing"},
		"an extra suite":      {from: "cipherSuites:", to: "cipherSuites:\n    - TLS_RSA_WITH_RC4_128_SHA", says: "tls.cipherSuites is"},
		"no YAML":             {from: "kind: ", to: "kind: [", says: "cannot be read"},
		"other frameworks":    {frameworks: []string{"BatchJob"}, from: "deployment, trainer.kubeflow.org/trainjob", to: "batch/job"},
		"a framework ignored": {frameworks: []string{"BatchJob"}, says: "expected [batch/job]"},
		"Modern":              {profile: "Modern", from: fromTLS12, to: fromTLS13},
		"Modern ignored":      {profile: "Modern", says: "tls.minVersion is VersionTLS12, expected VersionTLS13"},
	} {
		settings, err := settingsFor(object(t, `spec: {tlsSecurityProfile: {type: "`+test.profile+`"}}`))
		must(t, err)
		expected, err := expectedConfiguration(test.frameworks, settings)
		must(t, err)
		text := strings.Replace(string(specifiedConfiguration), test.from, test.to, 1)
		says(t, name, checkConfiguration(expected, &corev1.ConfigMap{Data: map[string]string{configurationKey: text}}), test.says)
	}
}

func TestCustomAndUnsupportedProfiles(t *testing.T) {
	settings, err := settingsFor(object(t, `spec: {tlsSecurityProfile: {type: Custom, custom: {minTLSVersion: VersionTLS12,
    ciphers: [TLS_AES_128_GCM_SHA256, ECDHE-RSA-AES128-SHA, ECDHE-RSA-CHACHA20-POLY1305, DES-CBC3-SHA, DHE-RSA-AES128-GCM-SHA256]}}}`))
	must(t, err)
	says(t, "Custom", equal("the suites", strings.Join(settings.CipherSuites, " "),
		"TLS_AES_128_GCM_SHA256 TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256 TLS_RSA_WITH_3DES_EDE_CBC_SHA"), "")
	_, err = settingsFor(object(t, `spec: {tlsSecurityProfile: {type: Old}}`))
	says(t, "Old", err, "does not support")
}
