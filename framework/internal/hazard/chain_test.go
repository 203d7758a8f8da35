package hazard

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// signer is a certificate with its key.
type signer struct {
	*x509.Certificate
	key ed25519.PrivateKey
}

// issue makes a CA if there is no parent.
func issue(t *testing.T, parent *signer, name string, validFor time.Duration, changes ...func(*x509.Certificate)) *signer {
	t.Helper()
	_, key, _ := ed25519.GenerateKey(rand.Reader)
	made := &signer{&x509.Certificate{Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true, NotBefore: now.AddDate(-1, 0, 0), NotAfter: now.Add(validFor)}, key}
	if parent == nil {
		made.IsCA, parent = true, made
	} else {
		made.DNSNames = []string{name}
	}
	for _, change := range changes {
		change(made.Certificate)
	}
	der, err := x509.CreateCertificate(rand.Reader, made.Certificate, parent.Certificate, key.Public(), parent.key)
	if err == nil {
		made.Certificate, err = x509.ParseCertificate(der)
	}
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func encoded(kind string, der []byte) string {
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func (s *signer) crt() string { return encoded("CERTIFICATE", s.Raw) }

func (s *signer) pair() string { return "tls.crt: " + s.crt() + ", tls.key: " + s.pemKey() }

func (s *signer) pemKey() string {
	der, _ := x509.MarshalPKCS8PrivateKey(s.key)
	return encoded("PRIVATE KEY", der)
}

// change breaks a sound input by replacing texts, in pairs, or by adding objects. Only the check with its ID may notice.
type change struct {
	name, id, want string
	replace        []string
	add            string
}

func expectOnly(t *testing.T, sound string, changes []change) {
	t.Helper()
	for _, c := range append(changes, change{name: "sound"}) {
		t.Run(c.name, func(t *testing.T) {
			for pair := range slices.Chunk(c.replace, 2) {
				if !strings.Contains(sound, pair[0]) {
					t.Fatalf("there is no %q to replace", pair[0])
				}
			}
			d := load(t, strings.NewReplacer(c.replace...).Replace(sound), c.add)
			var ids []string
			var all strings.Builder
			for _, check := range Checks(nothingAsked) {
				findings, _ := check.Find(t.Context(), d, now)
				for _, finding := range findings {
					if fmt.Fprintln(&all, finding.Message, finding.Fix); finding.Fix == "" || len(finding.Objects) == 0 {
						t.Errorf("%+v lacks a fix or an object", finding)
					}
					ids = append(ids, strings.TrimPrefix(check.ID, "G-ADV-"))
				}
			}
			if strings.Join(ids, " ") != c.id || !strings.Contains(all.String(), c.want) || strings.Contains(all.String(), "PRIVATE") {
				t.Errorf("want %q from G-ADV-%s, and got from %s:\n%s", c.want, c.id, ids, &all)
			}
		})
	}
}

func TestEachLinkFromTheAPIServerToAWebhook(t *testing.T) {
	const host = "judge.court.svc"
	ca, otherCA := issue(t, nil, "high", year), issue(t, nil, "low", year)
	leaf := issue(t, ca, host, time.Hour)
	pair := (*signer).pair
	const rule, injection = `ingress: [{ports: [{port: 8443}]}]`, `cert-manager.io/inject-ca-from: court/seal`
	sound := `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: rulings, uid: u, annotations: {` + injection + `}},
  webhooks: [{clientConfig: {service: {namespace: court, name: judge, port: 444}, caBundle: ` + ca.crt() + `}}]}
---
{apiVersion: v1, kind: Service, metadata: {namespace: court, name: judge}, spec: {selector: {role: judge}, ports: [{port: 444, targetPort: 8443}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: court, name: bench}, spec: {replicas: 2, template: {metadata: {labels: {role: judge, app: bench}},
  spec: {containers: [{ports: [{name: webhook, containerPort: 8443}]}], volumes: [{projected: {sources: [{secret: {name: robe}}]}}]}}}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: court, name: robe}, type: kubernetes.io/tls, data: {` + pair(leaf) + `}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {namespace: court, name: seal}, spec: {secretName: robe, dnsNames: [` + host + `], issuerRef: {name: crown}}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {namespace: court, name: crown}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: court, name: door}, spec: {` + rule + `}}`
	const master = `{apiVersion: v1, kind: Node, metadata: {name: m, labels: {node-role.kubernetes.io/control-plane: ""}}, status: {addresses: [{address: 10.1.0.2}]}}`
	from := func(peer string) []string { return []string{rule, `ingress: [{from: [` + peer + `]}]`} }
	expectOnly(t, sound, []change{
		{"no such Service", "5 6", `Service court/judges, which MutatingWebhookConfiguration rulings calls, does not exist; did you mean "judge"?`, []string{"name: judge, port", "name: judges, port"}, ""},
		{"the pod's port for the Service's", "6", "calls port 8443 of Service court/judge, which has only 444/TCP", []string{"port: 444}", "port: 8443}"}, ""},
		{"a selector for nothing", "6 11", "has the selector role=jugde", []string{"selector: {role: judge}", "selector: {role: jugde}"}, ""},
		{"an undeclared name", "6", "port named https, which Deployment court/bench does not declare", []string{"targetPort: 8443", "targetPort: https"}, ""},
		{"the wrong number", "6 7", "sends to port 9443, but Deployment court/bench declares webhook as 8443", []string{"targetPort: 8443", "targetPort: 9443"}, ""},
		{"no port declared", "", "", []string{"ports: [{name: webhook, containerPort: 8443}]", ""}, ""},
		{"another pod behind it", "6", "also selects Pod court/clerk", nil, `{apiVersion: v1, kind: Pod, metadata: {namespace: court, name: clerk, labels: {role: judge}}}`},
		{"no Ready replica", "6", "has no Ready replica", []string{"name: bench}, spec", "name: bench}, status: {observedGeneration: 1}, spec"}, ""},
		{"none Ready, and all published", "", "", []string{"name: bench}, spec", "name: bench}, status: {observedGeneration: 1}, spec", "selector:", "publishNotReadyAddresses: true, selector:"}, ""},
		{"a StatefulSet scaled to nothing", "6", "has 0 replicas", []string{"Deployment", "StatefulSet", "replicas: 2", "replicas: 0"}, ""},
		{"scaled to nothing", "6", "has 0 replicas", []string{"replicas: 2", "replicas: 0"}, ""},

		{"a closed port", "7", "on 8443/TCP, which NetworkPolicy court/door isolates", []string{rule, ""}, ""},
		{"only pods", "7", "leaves out an API server on the host network", from(`{namespaceSelector: {}}`), ""},
		{"a block, and no known address", "", "", from(`{ipBlock: {cidr: 10.2.0.0/16}}`), ""},
		{"a block with the control plane", "", "", from(`{ipBlock: {cidr: 10.1.0.0/16}}`), master},
		{"a block without it", "7", "no rule opens to the API server", from(`{ipBlock: {cidr: 10.2.0.0/16}}`), master},
		{"a block on Cilium", "7", "on Cilium", from(`{ipBlock: {cidr: 0.0.0.0/0}}`), `{apiVersion: v1, kind: Pod, metadata: {namespace: kube-system, name: c, labels: {k8s-app: cilium}}}`},
		{"OpenShift's label", "", "", from(`{namespaceSelector: {matchLabels: {policy-group.network.openshift.io/host-network: ""}}}`), ""},
		{"Cilium's entity", "", "", []string{rule, ""}, `{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {namespace: court, name: c}, spec: {endpointSelector: {}, ingress: [{fromEntities: [kube-apiserver]}]}}`},
		{"a policy that is not evaluated", "", "", []string{rule, ""}, `{apiVersion: projectcalico.org/v3, kind: GlobalNetworkPolicy, metadata: {name: c}}`},

		{"an expired certificate", "8", "tls.crt of Secret court/robe, which the pods behind MutatingWebhookConfiguration rulings serve, expired on 2026-05-31", []string{pair(leaf), pair(issue(t, ca, host, -time.Hour))}, ""},
		{"another name", "8", "lacks " + host, []string{pair(leaf), pair(issue(t, ca, "judge.default.svc", time.Hour))}, ""},
		{"another key", "8", "does not match its tls.key", []string{leaf.pemKey(), ca.pemKey()}, ""},
		{"a redacted key", "", "", []string{leaf.pemKey(), "119 bytes long"}, ""},
		{"another CA", "5", "(CN=low) does not verify tls.crt of Secret court/robe (issued by CN=high)", []string{ca.crt(), otherCA.crt()}, ""},

		{"no such Certificate", "5", "Certificate court/stamp, which does not exist (there is only court/seal)", []string{"court/seal", "court/stamp"}, ""},
		{"the wrong namespace", "5", "Certificate system/seal, which does not exist", []string{"court/seal", "system/seal"}, ""},
		{"no namespace", "5", "is not NAMESPACE/NAME", []string{"court/seal", "seal"}, ""},
		{"no such Issuer", "5", "Issuer court/king does not exist", []string{"issuerRef: {name: crown}", "issuerRef: {name: king}"}, ""},
		{"a Certificate for another name", "5", "lack " + host, []string{"dnsNames: [judge", "dnsNames: [jury"}, ""},
		{"a Secret that is not mounted", "5", "writes Secret wig, but Deployment court/bench mounts only robe", []string{"secretName: robe", "secretName: wig"}, ""},
		{"a Secret that does not allow it", "5", "allow-direct-injection", []string{injection, "cert-manager.io/inject-ca-from-secret: court/robe"}, ""},
		{"OpenShift's CA, not asked", "5", "does not ask that CA", []string{injection, `service.beta.openshift.io/inject-cabundle: "true"`}, ""},
		{"a manifest that nothing injects", "5", "is empty", []string{"uid: u, annotations: {" + injection + "}", "", ca.crt(), `""`}, ""},
		{"a manifest that injects itself", "", "", []string{"uid: u, annotations: {" + injection + "}", "", ca.crt(), "Cg=="},
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}, rules: [{apiGroups: ["*"], resources: [mutatingwebhookconfigurations], verbs: [patch]}]}`},
	})
}
