package kueue

import (
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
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

func (s tlsSettings) section() map[string]any {
	section := map[string]any{"minVersion": s.MinVersion}
	if len(s.CipherSuites) > 0 {
		utilruntime.Must(unstructured.SetNestedStringSlice(section, s.CipherSuites, "cipherSuites"))
	}
	return section
}

// A custom profile names the suites of TLS 1.2 as OpenSSL does.
var toOpenSSL = strings.NewReplacer(
	"TLS_RSA_WITH_", "", "TLS_", "", "WITH_", "", "3DES_EDE_CBC", "DES-CBC3", "AES_", "AES", "_CBC", "", "POLY1305_SHA256", "POLY1305", "_", "-")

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
		for _, known := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
			if slices.Contains(ciphers, known.Name) || slices.Contains(ciphers, toOpenSSL.Replace(known.Name)) {
				settings.CipherSuites = append(settings.CipherSuites, known.Name)
			}
		}
		return settings, nil
	default:
		return tlsSettings{}, fmt.Errorf("APIServer/cluster has a TLS profile of type %s that Kueue does not support", kind)
	}
}

// negotiates passes when each port of each manager accepts all that the settings ask for, and nothing else.
func negotiates(settings tlsSettings) suite.Check {
	// Go accepts the suites of TLS 1.3 whichever of them are listed.
	ofTLS12 := slices.DeleteFunc(slices.Clone(settings.CipherSuites), func(name string) bool { return !strings.Contains(name, "_WITH_") })
	asked := contract.TLSSettings{MinVersion: settings.MinVersion, CipherSuites: ofTLS12}
	var ports []contract.TLSPort
	for _, name := range allCertificates {
		served := suite.Contract().Certificates[name]
		ports = append(ports, contract.TLSPort{Party: served.Party, Port: served.Port, TLSSettings: asked})
	}
	return checks.SpeaksExactly(contract.TLS{Ports: ports})
}

// warnsAnew passes once the operator's namespace has a Warning event with the reason that it does not have now.
func warnsAnew(ctx context.Context, reason string) suite.Check {
	matching := []client.ListOption{client.InNamespace(namespace), client.MatchingFields{"type": corev1.EventTypeWarning, "reason": reason}}
	earlier := map[string]bool{}
	for _, event := range suite.List(ctx, &corev1.EventList{}, matching...).Items {
		earlier[event.ResourceVersion] = true
	}
	return func(ctx context.Context) error {
		var events corev1.EventList
		err := suite.Cluster().List(ctx, &events, matching...)
		if err == nil && !slices.ContainsFunc(events.Items, func(event corev1.Event) bool { return !earlier[event.ResourceVersion] }) {
			err = fmt.Errorf("the namespace %s has no new Warning event %s", namespace, reason)
		}
		return err
	}
}
