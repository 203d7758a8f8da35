package hazard

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/platform"
)

const (
	gateHost   = "gate.castle.svc"
	injectSeal = "annotations: {cert-manager.io/inject-ca-from: castle/seal}"
	gateClient = "service: {namespace: castle, name: gate, port: 444}"
	forCarts   = "rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [carts]}]"
	forPods    = `rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]`
	wholeMount = "volumeMounts: [{name: tls, mountPath: /tls}]"
	keysVolume = "{name: tls, secret: {secretName: keys}}"
	gateRule   = "ingress: [{ports: [{port: 8443}]}]"
	year       = 365 * 24 * time.Hour
)

func certificateFor(name, secret, spec string) string {
	return object("cert-manager.io/v1 Certificate", "castle/"+name, "spec: {secretName: "+secret+", "+spec+", issuerRef: {name: crown}}")
}

var (
	seal  = certificateFor("seal", "keys", "dnsNames: ["+gateHost+"]")
	guard = deployment("castle/guard", "app: guard", "containers: [{ports: [{name: webhook, containerPort: 8443}], "+wholeMount+"}], volumes: ["+keysVolume+"]")
	gate  = object("v1 Service", "castle/gate", "spec: {selector: {app: guard}, ports: [{port: 444, targetPort: 8443}]}")

	// castle is the sound manifests of a webhook, with cert-manager.
	castle = inputOf(
		object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", "tolls, "+injectSeal,
			"webhooks: [{name: tolls.example.com, "+forCarts+", clientConfig: {"+gateClient+"}}]"),
		gate, guard, seal,
		object("cert-manager.io/v1 Issuer", "castle/crown", "spec: {selfSigned: {}}"),
		networkPolicy("castle/wall", gateRule),
	)
	onOpenShift = castle.with(seal, "", injectSeal, `annotations: {service.beta.openshift.io/inject-cabundle: "true"}`,
		"name: gate}", "name: gate, annotations: {service.beta.openshift.io/serving-cert-secret-name: keys}}")
	gating = castle.with(forCarts, forPods)
)

// selecting gives the gating webhook more fields.
func selecting(fields string) input { return gating.with(forPods, forPods+", "+fields) }

func webhookFaults() []fault {
	const notCastle = "namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [castle]}]}"
	const notGuard = "objectSelector: {matchExpressions: [{key: app, operator: NotIn, values: [guard]}]}"
	const unlessFree = "namespaceSelector: {matchExpressions: [{key: toll-free, operator: DoesNotExist}]}"
	exempt := func(field string) edit { return edit{"name: tolls.example.com", "name: tolls.example.com, " + field} }
	secret := func(metadata string) string { return object("v1 Secret", "castle/"+metadata, "type: Opaque") }
	fromSecret := castle.with("inject-ca-from: castle/seal", "inject-ca-from-secret: castle/root")
	const allowed = `root, annotations: {cert-manager.io/allow-direct-injection: "true"}`
	byPath := func(mount string) input {
		return castle.with(wholeMount, "volumeMounts: [{name: tls, mountPath: /tls/x, "+mount+"}]")
	}
	const projected = "{name: tls, projected: {sources: [{secret: {name: keys, items: [{key: tls.key, path: private/key}]}}]}}"
	const byVariable = "env: [{name: KEY, valueFrom: {secretKeyRef: {name: keys, key: tls.key}}}]"
	postern := certificateFor("postern", "keys", "dnsNames: [postern.castle.svc]")
	return []fault{
		broken(castle.with("castle/seal", "seal"), "5 is not NAMESPACE/NAME", edit{"from: seal", "from: castle/seal"}),
		broken(castle.with("castle/seal", "castle/stamp"), "5 Certificate castle/stamp, which does not exist", edit{"stamp", "seal"}),
		broken(castle.with("castle, name: seal", "keep, name: seal"), "5 (there is only keep/seal)", edit{"keep, name: seal", "castle, name: seal"}),
		broken(castle.with("issuerRef: {name: crown}", "issuerRef: {name: tiara}"), "5 Issuer castle/tiara does not exist", edit{"tiara", "crown"}),
		broken(castle.with("dnsNames: ["+gateHost+"]", "dnsNames: [], commonName: "+gateHost), "5 lack "+gateHost, edit{"dnsNames: []", "dnsNames: [" + gateHost + "]"}),
		broken(castle.with("secretName: keys,", "secretName: rings,"), "5 mounts only keys", edit{"rings", "keys"}, edit{"secretName: keys", "secretName: rings"}),
		broken(fromSecret.with("", secret("root")), "5 does not allow that", edit{"name: root", "name: " + allowed}),
		broken(fromSecret.with("", secret(allowed), "castle/root", "castle/roots", "name: tolls,", "name: tolls, uid: u,", gateClient, `url: "https://tolls.example.com"`),
			"5 Secret castle/roots, which does not exist", edit{"roots", "root"}),
		broken(onOpenShift.with("service.beta.openshift.io/serving-cert-secret-name: keys", "a: b"), "5 does not ask that CA", edit{"a: b", "service.beta.openshift.io/serving-cert-secret-name: keys"}),

		broken(onOpenShift.with("name: gate, port", "name: gates, port"), "6 does not exist", edit{"gates", "gate"}),
		broken(castle.with("port: 444}", "port: 8443}"), "6 which has only 444/TCP", edit{"gate, port: 8443", "gate, port: 444"}, edit{"port: 444, ", "port: 8443, "}),
		broken(castle.with("selector: {app: guard}", "selector: {app: gard}"), "6 matches no pod or workload", edit{"gard", "guard"}),
		broken(castle.with("spec: {template", "spec: {replicas: 0, template"), "6 has 0 replicas", edit{"replicas: 0", "replicas: 1"}),
		broken(castle.with("targetPort: 8443", "targetPort: tls"), "6 port named tls", edit{"targetPort: tls", "targetPort: webhook"}, edit{"targetPort: tls", "targetPort: 8443"}),
		broken(castle.with("targetPort: 8443", "targetPort: 9443"), "6 declares webhook as 8443", edit{"9443", "8443"}),
		broken(castle.with("", deployment("castle/cook", "app: guard, post: kitchen", "")), "6 also selects Deployment castle/cook", edit{"{app: guard}", "{app: guard, post: gate}"}),
		broken(onOpenShift.with("namespace: castle, name: gate", "namespace: system, name: gate"), "6 selects app=guard ... Deployment castle/guard does", edit{"namespace: system", "namespace: castle"}),
		broken(onOpenShift.with("namespace: castle, name: gate", "namespace: system, name: gate", "Validating", "Mutating", "", deployment("system/clock", "app: clock", "")),
			"6 Move the Service to castle", edit{"system, name: gate", "castle, name: gate"}),
		broken(onOpenShift.with("castle, name: gate, port", "system, name: gate, port"), "6 Service system/gate ... does not exist, but Service castle/gate does", edit{"system", "castle"}),

		broken(castle.with(gateRule, "ingress: []"), "7 no rule opens to the API server", edit{"ingress: []", gateRule}),
		broken(castle.at(platform.GKE).with(gateRule, "ingress: []"), "7 or to the konnectivity-agent pods", edit{"ingress: []", gateRule},
			edit{"ingress: []", "ingress: [{from: [{" + inNamespace("kube-system") + ", podSelector: {matchLabels: {k8s-app: konnectivity-agent}}}]}]"}),
		broken(castle.with("[{ports: [{port: 8443", "[{from: ["+everyPeer+"], ports: [{port: 8443", "", apiServerAt("2001:db8::6")), "7 only IPv4 blocks and no ::/0", edit{"from: [" + everyPeer + "], ", ""}),

		broken(byPath("subPath: tls.crt"), "8 Deployment castle/guard takes Secret keys of Certificate castle/seal by subPath", edit{", subPath: tls.crt", ""}),
		broken(byPath("subPathExpr: $(FILE)"), "8 by subPathExpr", edit{", subPathExpr: $(FILE)", ""}),
		broken(byPath("subPath: private").with(keysVolume, projected), "8 by subPath", edit{", subPath: private", ""}),
		broken(castle.with(wholeMount, byVariable), "8 by secretKeyRef", edit{byVariable, wholeMount}),
		broken(onOpenShift.with("mountPath: /tls", "mountPath: /tls, subPath: tls.key"), "8 of Service castle/gate by subPath", edit{", subPath: tls.key", ""}),
		broken(inputOf(guard, secret("keys, annotations: {cert-manager.io/certificate-name: seal}")).with("mountPath: /tls", "mountPath: /tls, subPath: tls.key"),
			"8 of Certificate castle/seal", edit{", subPath: tls.key", ""}),
		broken(castle.with("", postern), "8 Certificate castle/postern and Certificate castle/seal both write Secret castle/keys", edit{"keys, dnsNames: [postern", "spare, dnsNames: [postern"}),
		broken(onOpenShift.with("", postern), "8 Certificate castle/postern and Service castle/gate both write", edit{"keys, dnsNames: [postern", "spare, dnsNames: [postern"}),
		broken(castle.with("issuerRef", "usages: [digital signature, client auth], issuerRef"), "8 Certificate castle/seal ... is for client authentication only", edit{"client auth", "client auth, server auth"}),
		broken(castle.with("castle/seal", "castle/root", "", certificateFor("root", "root", "isCA: true"), "dnsNames: ["+gateHost+"]", "dnsNames: [], commonName: "+gateHost),
			"8 only as its common name", edit{"dnsNames: []", "dnsNames: [" + gateHost + "]"}),

		broken(gating, "15 its webhook tolls.example.com fails closed on new pods, those of its own server Deployment castle/guard",
			exempt(notCastle), exempt(notGuard), exempt("failurePolicy: Ignore")),
		broken(gating.with("Validating", "Mutating", `[""]`, `["*"]`, "[CREATE]", `["*"]`, "[pods]", `["*/*"]`), "15 fails closed", exempt(notCastle), exempt(notGuard)),
		broken(selecting(notCastle).with("values: [castle]", "values: [kube-system]"), "15 fails closed", edit{"[kube-system]", "[kube-system, castle]"}),
		broken(selecting(notGuard).with("values: [guard]", "values: [cook]"), "15 fails closed", edit{"[cook]", "[cook, guard]"}),
		broken(selecting(unlessFree).with("", object("v1 Namespace", "castle", "spec: {}")), "15 fails closed", edit{"name: castle}", "name: castle, labels: {toll-free: always}}"}),
	}
}

func keysSecret(s *signer) string {
	return object("v1 Secret", "castle/keys", "type: kubernetes.io/tls, data: {"+s.pair()+"}")
}

// signedWithSHA1 returns a CA, and the fields of a Secret with a certificate that it has issued so.
func signedWithSHA1(t *testing.T, like *signer) (ca, pair string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	root := &x509.Certificate{Subject: like.Issuer, IsCA: true, BasicConstraintsValid: true, NotAfter: now.Add(year)}
	leaf := &x509.Certificate{DNSNames: like.DNSNames, NotAfter: now.Add(year), SignatureAlgorithm: x509.SHA1WithRSA}
	rootDER, _ := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, root, like.key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return encoded("CERTIFICATE", rootDER), "tls.crt: " + encoded("CERTIFICATE", leafDER) + ", tls.key: " + like.pemKey()
}

func certificateFaults(t *testing.T) []fault {
	ca := issue(t, nil, "crown", year)
	leaf := issue(t, ca, gateHost, year)
	stored := castle.with(seal, keysSecret(leaf), injectSeal, "uid: u", gateClient, gateClient+", caBundle: "+ca.crt())
	// Each of these gives the input with a CA or a leaf of its own, and the edit that puts the sound ones back.
	with := func(badCA, badLeaf *signer, says string) fault {
		return broken(stored.with(leaf.pair(), badLeaf.pair(), "caBundle: "+ca.crt(), "caBundle: "+badCA.crt()), says,
			edit{badLeaf.pair(), leaf.pair(), "caBundle: " + badCA.crt(), "caBundle: " + ca.crt()})
	}
	leafWith := func(says string, change func(*x509.Certificate)) fault {
		return with(ca, issue(t, ca, gateHost, year, change), says)
	}
	caWith := func(says string, change func(*x509.Certificate)) fault {
		bad := issue(t, nil, "crown", year, change)
		return with(bad, issue(t, bad, gateHost, year), says)
	}
	forClients := func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} }
	asLeaf := func(c *x509.Certificate) { c.IsCA = false }
	own, short, bare := issue(t, nil, gateHost, year), issue(t, nil, "gate.castle", year), issue(t, nil, gateHost, year, asLeaf)
	renamed := issue(t, nil, gateHost, year, func(c *x509.Certificate) { c.DNSNames = []string{gateHost} })
	middle := issue(t, ca, "steward", year, func(c *x509.Certificate) { c.IsCA, c.DNSNames = true, nil })
	deep := issue(t, middle, gateHost, year)
	chain := base64.StdEncoding.EncodeToString(slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: deep.Raw}), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: middle.Raw})))
	oldCA, oldPair := signedWithSHA1(t, leaf)
	return []fault{
		broken(stored.with(ca.crt(), `""`), "5 is empty", edit{`caBundle: ""`, "caBundle: " + ca.crt()}),
		broken(stored.with(ca.crt(), "c29vbg=="), "5 cannot be read", edit{"c29vbg==", ca.crt()}),
		caWith("5 expired on", func(c *x509.Certificate) { c.NotAfter = now.Add(-time.Hour) }),
		caWith("5 its CA CN=crown is valid only from", func(c *x509.Certificate) { c.NotBefore = now.Add(time.Hour) }),
		caWith("5 its CA may not sign for servers", forClients),
		caWith("5 is not marked as a CA", asLeaf),
		caWith("5 is not permitted", func(c *x509.Certificate) { c.PermittedDNSDomains = []string{"example.com"} }),
		with(issue(t, nil, "crown", year), leaf, "5 holds a CA named CN=crown, but another of that name"),
		with(issue(t, nil, "tiara", year), leaf, "5 (CN=tiara) does not verify"),
		broken(stored.with(leaf.pair(), deep.pair()), "5 (issued by CN=steward)", edit{deep.crt(), chain}, edit{ca.crt(), middle.crt()}),
		broken(stored.with(ca.crt(), oldCA, leaf.pair(), oldPair), "5 is signed with SHA1-RSA", edit{oldCA, ca.crt(), oldPair, leaf.pair()}),
		broken(stored.with(keysSecret(leaf), "", ca.crt(), bare.crt()), "5 holds no CA, and its certificate has "+gateHost+" only as its common name",
			edit{bare.crt(), leaf.crt()}, edit{bare.crt(), ca.crt()}),

		leafWith("8 is for client authentication only", forClients),
		leafWith("8 is not for server authentication", func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning} }),
		leafWith("8 only as its common name, which the API server refuses", func(c *x509.Certificate) { c.DNSNames = nil }),
		leafWith("8 expired on", func(c *x509.Certificate) { c.NotAfter = now.Add(-time.Hour) }),
		with(ca, issue(t, ca, "moat.castle.svc", year), "8 lacks "+gateHost),
		broken(stored.with(leaf.pair(), own.pair(), ca.crt(), own.crt()), "8 has "+gateHost+" only as its common name ... It is its own CA",
			edit{own.crt(), renamed.crt(), own.pemKey(), renamed.pemKey()}),
		with(short, short, "8 has gate.castle only as its common name"),
		broken(stored.with(leaf.pemKey(), ca.pemKey()), "8 does not match its tls.key", edit{ca.pemKey(), leaf.pemKey()}),
	}
}

func TestTheUsageOfACertificateIsNotBlamedOnItsCA(t *testing.T) {
	ca := issue(t, nil, "crown", year)
	leaf := issue(t, ca, gateHost, year, func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} })
	objects := load(t, castle.with(seal, keysSecret(leaf), injectSeal, "uid: u", gateClient, gateClient+", caBundle: "+ca.crt()).text)
	expect(t, "G-ADV-5", objects, now, quiet)
}

func TestAWebhookWhosePodsAreUnknownDoesNotPass(t *testing.T) {
	expect(t, "G-ADV-6", load(t, castle.with(guard, "").text), now, notCollected)
	expect(t, "G-ADV-15", load(t, gating.with(guard, "").text), now, notCollected)
}

func TestSoundServers(t *testing.T) {
	const unlessFree = "namespaceSelector: {matchExpressions: [{key: toll-free, operator: DoesNotExist}]}"
	byPath := castle.with("mountPath: /tls", "mountPath: /tls, subPath: tls.crt")
	ca := issue(t, nil, "crown", year)
	forClients := issue(t, ca, gateHost, year, func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} })
	stored := castle.with(seal, "", injectSeal, "uid: u", gateClient, gateClient+", caBundle: "+ca.crt())
	labeller := object("rbac.authorization.k8s.io/v1 ClusterRole", "labeller", `rules: [{apiGroups: [""], resources: [namespaces], verbs: [patch]}]`)
	expectSound(t, map[string]input{
		"with cert-manager": castle,
		"on OpenShift":      onOpenShift,

		"only the CA by subPath":          byPath.with("tls.crt", "ca.crt"),
		"subPath, and Reloader":           byPath.with("name: guard}", `name: guard, annotations: {reloader.stakater.com/auto: "true"}}`),
		"subPath, and nothing renews it":  inputOf(guard).with("mountPath: /tls", "mountPath: /tls, subPath: tls.crt"),
		"subPath in an init container":    byPath.with("containers: [{ports: [{name: webhook, containerPort: 8443}], ", "initContainers: [{"),
		"subPath in a Job":                inputOf(guard, seal).with("mountPath: /tls", "mountPath: /tls, subPath: tls.crt", "apps/v1, kind: Deployment", "batch/v1, kind: Job"),
		"subPath of another source":       byPath.with("tls.crt", "motd", keysVolume, "{name: tls, projected: {sources: [{secret: {name: keys}}, {configMap: {name: notes}}]}}"),
		"one Secret's name, two places":   castle.with("", object("cert-manager.io/v1 Certificate", "keep/seal", "spec: {secretName: keys}")),
		"usages that name no purpose":     castle.with("issuerRef", "usages: [digital signature, key encipherment], issuerRef"),
		"a CA from which it mints":        stored.with("", keysSecret(ca)),
		"a client's certificate as well":  stored.with("", keysSecret(forClients), "name: keys}, type", "name: pass}, type", "", keysSecret(issue(t, ca, gateHost, year)), keysVolume, keysVolume+", {name: b, secret: {secretName: pass}}"),
		"its own certificate, and others": castle.with(injectSeal, "labels: {}", gateHost, "gauges.castle.svc", "", labeller, `[""], resources: [namespaces]`, `["*"], resources: ["*"]`),

		"a cluster's dump without the pods": onOpenShift.with("castle, name: guard", "keep, name: guard", "secretName: keys", "secretName: own", "name: tolls,", "name: tolls, uid: u,", gateClient, gateClient+", caBundle: "+ca.crt()),
		"a Certificate with no namespace":   castle.with("namespace: castle, name: seal", "name: seal", "namespace: castle, name: crown", "name: crown"),
		"a workload with no namespace":      onOpenShift.with("namespace: castle, name: guard", "name: guard"),
		"an unreadable server":              castle.with("containerPort: 8443", "containerPort: many", "", deployment("castle/cook", "app: cook", "")+" "+unreadable),
		"an unreadable Service":             castle.with("port: 444, target", "port: many, target", "", object("v1 Service", "castle/well", "spec: {}")+" "+unreadable),

		"only changes to pods":           gating.with("[CREATE]", "[UPDATE]"),
		"only a subresource":             gating.with("[pods]", "[pods/exec]"),
		"only what has no namespace":     gating.with("[pods]", `["*"], scope: Cluster`),
		"pods that opt in":               selecting("objectSelector: {matchLabels: {tolled: always}}"),
		"namespaces that opt in":         selecting("namespaceSelector: {matchLabels: {tolled: always}}"),
		"a namespace of unknown labels":  selecting(unlessFree),
		"a namespace that gets labelled": selecting(unlessFree).with("", object("v1 Namespace", "castle", "spec: {}"), "", labeller),
		"a condition":                    selecting(`matchConditions: [{name: others, expression: "request.namespace != 'castle'"}]`).with("Validating", "Mutating"),
	})
}

func TestAnOperatorGivesItsEmbeddedManifestsTheirNamespace(t *testing.T) {
	manifests := onOpenShift.with("castle, name: gate, port", "upstream, name: gate, port").text
	for folder, want := range map[string]string{"deploy": "but Service castle/gate does", "bindata": notCollected} {
		path := filepath.Join(t.TempDir(), folder)
		err := os.CopyFS(path, fstest.MapFS{"all.yaml": {Data: []byte("---\n" + manifests)}})
		objects, readErr := dump.Read(path, nil)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		expect(t, "G-ADV-6", objects, now, want)
	}
}
