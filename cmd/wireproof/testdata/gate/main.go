// Gate is a subject for the tests of disruptions. It is a webhook or, given no name, an operator that keeps policies in several ways.
package main

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const account = "/var/run/secrets/kubernetes.io/serviceaccount/"

var (
	name  = flag.String("webhook", "", "the name of its Service and its configuration")
	eager = flag.Bool("eager", false, "say that it is ready long before it is")
)

func main() {
	flag.Parse()
	// The default client then trusts the API server.
	check(os.Setenv("SSL_CERT_FILE", account+"ca.crt"))
	if *name == "" {
		go keepPolicies()
	} else {
		go serveWebhook()
	}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGTERM)
	<-ended
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func call(method, path, contentType, body string, answer any) bool {
	token, err := os.ReadFile(account + "token")
	check(err)
	request, err := http.NewRequest(method, "https://"+os.Getenv("KUBERNETES_SERVICE_HOST")+path, bytes.NewBufferString(body))
	check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + string(token)}, "Content-Type": {contentType}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(&answer) == nil && response.StatusCode < 300
}

// keepPolicies keeps one in each way. Each denies all ingress, and so lists no rule for it.
func keepPolicies() {
	const path = "/apis/networking.k8s.io/v1/namespaces/gate/networkpolicies"
	const spec = `{"podSelector": {"matchLabels": {"app": "kept"}}, "policyTypes": ["Ingress", "Egress"], "egress": [{"to": [{"podSelector": {}}]}]}`
	policy := func(name string) string {
		return fmt.Sprintf(`{"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": %q}, "spec": %s}`, name, spec)
	}
	// Like an operator that is ready before it leads.
	time.Sleep(5 * time.Second)
	for range time.Tick(time.Second) {
		for _, name := range []string{"created", "merged", "replaced"} {
			call("POST", path, "application/json", policy(name), nil)
		}
		call("PATCH", path+"/applied?fieldManager=gate&force=true", "application/apply-patch+yaml", policy("applied"), nil)
		call("PATCH", path+"/merged", "application/merge-patch+json", policy("merged"), nil)
		call("PUT", path+"/replaced", "application/json", policy("replaced"), nil)
	}
}

// serveWebhook makes up a certificate and adds it to the caBundle, which so changes with every new pod.
func serveWebhook() {
	ready := func() {
		check(http.ListenAndServe(":8081", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	}
	if *eager {
		go ready()
		time.Sleep(15 * time.Second)
	}
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(err)
	template := &x509.Certificate{DNSNames: []string{*name + ".gate.svc"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(err)
	for !trust(certificate) {
		time.Sleep(time.Second)
	}
	listener, err := tls.Listen("tcp", ":9443", &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}})
	check(err)
	if !*eager {
		go ready()
	}
	check(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		_ = json.NewDecoder(r.Body).Decode(&review)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": %q, "allowed": true}}`, review.Request.UID)
	})))
}

func trust(certificate []byte) bool {
	var now struct {
		Metadata struct{ ResourceVersion string }
		Webhooks []struct{ ClientConfig struct{ CABundle []byte } }
	}
	path := "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/gate-" + *name
	if !call("GET", path, "application/json", "", &now) {
		return false
	}
	bundle := append(now.Webhooks[0].ClientConfig.CABundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...)
	patch, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/resourceVersion", "value": now.Metadata.ResourceVersion},
		{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": bundle},
	})
	check(err)
	return call("PATCH", path, "application/json-patch+json", string(patch), nil)
}
