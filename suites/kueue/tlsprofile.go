package kueue

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"
)

const (
	fromTLS12 = "VersionTLS12"
	fromTLS13 = "VersionTLS13"
)

// tlsSettings is the tls section of Kueue's configuration.
type tlsSettings struct {
	MinVersion   string   `json:"minVersion"`
	CipherSuites []string `json:"cipherSuites"`
}

// A custom profile names the suites of TLS 1.2 as OpenSSL does.
var toOpenSSL = strings.NewReplacer(
	"TLS_RSA_WITH_", "", "TLS_", "", "WITH_", "", "3DES_EDE_CBC", "DES-CBC3", "AES_", "AES", "_CBC", "", "POLY1305_SHA256", "POLY1305", "_", "-")

func goSuites() []*tls.CipherSuite { return append(tls.CipherSuites(), tls.InsecureCipherSuites()...) }

// settingsFor returns what the TLS profile of APIServer/cluster asks of the manager.
func settingsFor(apiServer *unstructured.Unstructured) (tlsSettings, error) {
	profile, _, _ := unstructured.NestedMap(apiServer.Object, "spec", "tlsSecurityProfile")
	kind, _, _ := unstructured.NestedString(profile, "type")
	minVersion, _, _ := unstructured.NestedString(profile, "custom", "minTLSVersion")
	switch {
	case kind == "" || kind == "Intermediate":
		var specified struct{ TLS tlsSettings }
		utilruntime.Must(yaml.Unmarshal(specifiedConfiguration, &specified))
		return specified.TLS, nil
	case kind == "Modern" || kind == "Custom" && minVersion == fromTLS13:
		return tlsSettings{MinVersion: fromTLS13}, nil
	case kind == "Custom" && minVersion == fromTLS12:
		settings := tlsSettings{MinVersion: fromTLS12}
		ciphers, _, _ := unstructured.NestedStringSlice(profile, "custom", "ciphers")
		for _, known := range goSuites() {
			if slices.Contains(ciphers, known.Name) || slices.Contains(ciphers, toOpenSSL.Replace(known.Name)) {
				settings.CipherSuites = append(settings.CipherSuites, known.Name)
			}
		}
		return settings, nil
	default:
		return tlsSettings{}, fmt.Errorf("APIServer/cluster has a TLS profile of type %s that Kueue does not support", kind)
	}
}
