// Command follower serves TLS on two ports, as OpenShift's APIServer/cluster says. The port in $IGNORES speaks only TLS 1.3, whatever it says.
// If that is "ciphers", it does not notice a change of only those.
package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"regexp"
	"time"
)

const account = "/var/run/secrets/kubernetes.io/serviceaccount/"

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type settings struct {
	TLSAdherence       string
	TLSSecurityProfile struct {
		Type   string
		Custom struct{ Ciphers []string }
	}
}

func read(client *http.Client) string {
	request := must(http.NewRequest(http.MethodGet, "https://kubernetes.default.svc/apis/config.openshift.io/v1/apiservers/cluster", nil))
	request.Header.Set("Authorization", "Bearer "+string(must(os.ReadFile(account+"token"))))
	response := must(client.Do(request))
	defer response.Body.Close()
	var object struct{ Spec json.RawMessage }
	_ = json.NewDecoder(response.Body).Decode(&object)
	return string(object.Spec)
}

var suites = map[string]uint16{
	"ECDHE-ECDSA-AES128-GCM-SHA256": tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
	"ECDHE-ECDSA-AES256-GCM-SHA384": tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
}

// noticed is the part of a spec whose change makes it listen anew.
func noticed(spec string) string {
	if os.Getenv("IGNORES") == "ciphers" {
		return regexp.MustCompile(`"ciphers":\[.*?\]`).ReplaceAllString(spec, "")
	}
	return spec
}

// configFor keeps Go's defaults until the cluster tells every component to heed its profile.
func configFor(spec string) *tls.Config {
	var cluster settings
	_ = json.Unmarshal([]byte(spec), &cluster)
	config := &tls.Config{}
	if cluster.TLSAdherence != "StrictAllComponents" {
		return config
	}
	if cluster.TLSSecurityProfile.Type == "Modern" {
		config.MinVersion = tls.VersionTLS13
	}
	for _, name := range cluster.TLSSecurityProfile.Custom.Ciphers {
		if suite, known := suites[name]; known {
			config.CipherSuites = append(config.CipherSuites, suite)
		}
	}
	return config
}

func main() {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(account + "ca.crt")))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotBefore: time.Now(), NotAfter: time.Now().Add(24 * time.Hour)}
	chain := [][]byte{must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}

	go func() {
		log.Fatal(http.ListenAndServe(":8081", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	}()
	var servers []*http.Server
	for last := "none"; ; time.Sleep(time.Second) {
		spec := read(client)
		if noticed(spec) == noticed(last) {
			continue
		}
		for _, server := range servers {
			_ = server.Close()
		}
		servers, last = nil, spec
		for _, port := range []string{"8443", "9443"} {
			config := configFor(spec)
			if port == os.Getenv("IGNORES") {
				config = &tls.Config{MinVersion: tls.VersionTLS13}
			}
			config.Certificates = []tls.Certificate{{Certificate: chain, PrivateKey: key}}
			server := &http.Server{Addr: ":" + port, TLSConfig: config}
			servers = append(servers, server)
			go func() { _ = server.ListenAndServeTLS("", "") }()
		}
	}
}
