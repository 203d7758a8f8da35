package main

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/manifests"
)

const example = "../../examples/coredns"

func TestAuditOfTheSpecifiedDumps(t *testing.T) {
	for _, name := range []string{"must-gather", "live-capture"} {
		t.Run(name, func(t *testing.T) { auditsAsKueue(t, shared(t, "spec/"+name)) })
	}
}

func TestAuditOfTheReferenceOperatorsObjects(t *testing.T) { auditsAsKueue(t, referenceDump(t)) }

// auditsAsKueue takes a sound dump of the Kueue operator. It must pass whole, and fail once it is damaged.
func auditsAsKueue(t *testing.T, dump string) {
	clean := wireproof(t, "", "audit", dump)
	clean.expect(t, 0, "K-ADV-3", "K-ADV-5")
	clean.expectSpec(t, "K-OBJ-1", "passed", "")
	clean.expectSpec(t, "K-TLS-1", "skipped", "Secret objects in namespace openshift-kueue-operator were not collected")
	// None has the DNS pods, so the denials alone must not pass for the requirement.
	NewWithT(t).Expect(clean.Specs).NotTo(ContainElement(And(HaveField("ID", "K-NET-1"), HaveField("Outcome", "passed"))))
	wireproof(t, "", "audit", dump, "--strict").expect(t, 1, "K-ADV-3")
	expectAnnotations(t, dump, "K-ADV-3", "K-ADV-5")

	widened := edited(t, dump, `(?m)^( +)- port: 6443$`, "$1- port: 22\n$0")
	wireproof(t, "", "audit", widened).expect(t, 1, "K-OBJ-1", "kueue-allow-egress-kube-apiserver", "22/TCP")
	expectAnnotations(t, widened, "K-OBJ-1")
	emptied := edited(t, dump, `caBundle: LS0\S+`, `caBundle: ""`)
	wireproof(t, "", "audit", emptied).expect(t, 1, "K-TLS-3", "v1beta1.visibility.kueue.x-k8s.io", "caBundle")
	expectAnnotations(t, emptied, "K-TLS-3")

	for folder, status := range map[string]int{edited(t, dump, `\z`, "\n"): 2, widened: 1} {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(folder, "pasted.yaml"), []byte("apiVersion: v1 kind: Pod metadata: name: a"), 0o600)).To(Succeed())
		ended := wireproof(t, "", "audit", folder)
		ended.expect(t, status, "pasted.yaml", "line breaks")
		ended.expectSpec(t, "K-TLS-3", "passed", "")
	}
}

// expectAnnotations wants each failure and finding of an audit at a line of its input, and these requirements among them.
func expectAnnotations(t *testing.T, dump string, ids ...string) {
	t.Helper()
	g, reports := NewWithT(t), t.TempDir()
	wireproof(t, "", "audit", dump, "--report-dir", reports)
	sarif := read(t, filepath.Join(reports, "wireproof.sarif"))
	g.Expect(sarif).NotTo(MatchRegexp(`"text": "(Failed|Findings): `), "a notification is no annotation")
	for _, id := range ids {
		g.Expect(sarif).To(ContainSubstring(`"ruleId": "` + id + `"`))
	}
}

func TestAClosedPathOfKueueIsAnnotatedAtItsWorkload(t *testing.T) {
	closed, reports := edited(t, referenceDump(t), `port: webhook-server`, "port: 1"), t.TempDir()
	wireproof(t, "", "audit", closed, "--report-dir", reports).expect(t, 1)
	expectAnnotations(t, closed, "K-OBJ-1", "K-NET-6")
	NewWithT(t).Expect(read(t, filepath.Join(reports, "summary.md"))).To(MatchRegexp(`at \S+/manager.yaml:\d+\n(.*\n)*? +fix: have the policies admit`))
}

// referenceDump writes the reference operator's objects, with the owner and the CA that a cluster gives them.
func referenceDump(t *testing.T) string {
	g, folder := NewWithT(t), t.TempDir()
	for _, name := range []string{
		"deploy/namespace.yaml", "deploy/deployment.yaml",
		"operand/policies.yaml", "operand/apiservices.yaml", "operand/manager.yaml", "operand/services.yaml",
	} {
		content, err := os.ReadFile("../../reference/kueue/" + name)
		g.Expect(errors.Join(err, os.WriteFile(filepath.Join(folder, filepath.Base(name)), content, 0o600))).To(Succeed())
	}
	// As kubectl prints it.
	folder = edited(t, folder, `\{protocol: TCP, port: 6443\}`, "port: 6443")
	bundle, _, err := cert.GenerateSelfSignedCertKey("kueue-visibility-server.openshift-kueue-operator.svc", nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	folder = edited(t, folder, `(?m)^  versionPriority:`, "  caBundle: "+base64.StdEncoding.EncodeToString(bundle)+"\n$0")
	return edited(t, folder, `(?m)^metadata:$`, "$0\n  ownerReferences: [{apiVersion: kueue.openshift.io/v1, kind: Kueue, name: cluster, uid: a}]")
}

// kueueDump writes a must-gather that has the policies of the Kueue contract.
func kueueDump(t *testing.T) string {
	g, folder := NewWithT(t), t.TempDir()
	content, err := manifests.Files.ReadFile("kueue/contract.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	kueue, err := contract.Parse("kueue", content)
	g.Expect(err).NotTo(HaveOccurred())
	var items []any
	owner := map[string]any{"apiVersion": "kueue.openshift.io/v1", "kind": "Kueue", "name": "cluster", "uid": "1", "controller": true}
	for name, spec := range kueue.Policies {
		key := contract.Name(name).Key()
		metadata := map[string]any{"namespace": key.Namespace, "name": key.Name, "ownerReferences": []any{owner}}
		items = append(items, map[string]any{"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": spec})
	}
	list, err := yaml.Marshal(map[string]any{"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicyList", "items": items})
	group := filepath.Join(folder, "namespaces/openshift-kueue-operator/networking.k8s.io")
	g.Expect(errors.Join(err, os.MkdirAll(group, 0o700), os.WriteFile(filepath.Join(group, "networkpolicies.yaml"), list, 0o600))).To(Succeed())
	return folder
}

func TestAuditByABuiltInSuite(t *testing.T) {
	dump, focus := kueueDump(t), "--focus=K-OBJ-1"
	wireproof(t, "", "audit", dump, focus).expect(t, 0)
	partial := wireproof(t, "", "audit", dump)
	partial.expectSpec(t, "K-TLS-1", "skipped", "not collected")
	// It has no DNS pods, so the denials alone must not pass for the requirement.
	NewWithT(t).Expect(partial.Specs).NotTo(ContainElement(And(HaveField("ID", "K-NET-1"), HaveField("Outcome", "passed"))))

	widened := edited(t, dump, `(?m)^( +)- port: 6443$`, "$1- port: 22\n$0")
	wireproof(t, "", "audit", widened, focus).expect(t, 1, "kueue-allow-egress-kube-apiserver", "22/TCP")
	for folder, status := range map[string]int{dump: 2, widened: 1} {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(folder, "pasted.yaml"), []byte("apiVersion: v1 kind: Pod metadata: name: a"), 0o600)).To(Succeed())
		wireproof(t, "", "audit", folder, focus).expect(t, status, "pasted.yaml")
	}
}

func TestAuditWithNothingToJudge(t *testing.T) {
	wireproof(t, "", "audit", t.TempDir()).expect(t, 3)
	ended := wireproof(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "audit", "-")
	ended.expect(t, 3, "NetworkPolicy objects were not collected")
	NewWithT(t).Expect(ended.Specs).To(HaveEach(HaveField("Outcome", "skipped")))
}

func TestAuditOfUnrelatedManifestsLooksOnlyForGeneralHazards(t *testing.T) {
	ended := wireproof(t, "", "audit", saved(t, "mill.yaml", mill))
	ended.expect(t, 0, "--suite kueue")
	ended.expectSpec(t, "G-ADV-3", "passed", "")
	NewWithT(t).Expect(ended.Specs).To(HaveEach(HaveField("Suite", "general")))
}

func TestAuditByAContract(t *testing.T) {
	audit := func(folder string) ending {
		return wireproof(t, "", "audit", filepath.Join(folder, "deploy"), "--contract", filepath.Join(folder, "contract.yaml"))
	}
	clean := audit(example)
	clean.expect(t, 0, "computed, not observed")
	for _, id := range []string{"DNS-1", "DNS-2", "DNS-3", "C-NET-2"} {
		clean.expectSpec(t, id, "passed", "")
	}
	clean.expectSpec(t, "C-CON-1", "skipped", "manifest")

	widened := audit(edited(t, example, `  podSelector: \{matchLabels: \{app: prometheus`, "- podSelector: {matchLabels: {app: prometheus"))
	widened.expect(t, 1)
	widened.expectSpec(t, "DNS-2", "missed", "monitoring/grafana -> resolver/coredns 9153/TCP\n  expected denied, got allowed (computed, not observed)")
	widened.expectSpec(t, "DNS-1", "passed", "")

	narrowed := audit(edited(t, example, `, \{port: dns-tcp, protocol: TCP\}`, ""))
	narrowed.expectSpec(t, "DNS-1", "missed", "5353/TCP\n  expected allowed, got denied")

	withPolicy := edited(t, example, `(?m)^conditions:`, "policies: {resolver/coredns: {podSelector: {}}}\n$0")
	audit(withPolicy).expectSpec(t, "C-OBJ-1", "missed", "resolver/coredns")

	// What an operator would make is absent from its manifests.
	withOperand := edited(t, example, `(?m)^(  - \{apiVersion: apps/v1, kind: Deployment, name: resolver/)coredns(, type: .*)$`, "$0\n${1}operand$2")
	audit(withOperand).expectSpec(t, "C-CON-1", "skipped", "is a manifest")

	audit(edited(t, example, `deployment: resolver/coredns`, "deployment: resolver/cordns")).
		expect(t, 2, ": parties.coredns.deployment: there is no Deployment resolver/cordns")
	audit(edited(t, example, `(?m)^  template:`, "  replicas: 0\n$0")).expect(t, 2, "parties.coredns.deployment: ", "matches no pod")
}

const mill = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: stone, namespace: mill}, spec: {selector: {matchLabels: {app: stone}}, template: {metadata: {labels: {app: stone}}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart, namespace: mill}, spec: {selector: {matchLabels: {app: cart}}, template: {metadata: {labels: {app: cart}}}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gate, namespace: mill}
spec:
  podSelector: {matchLabels: {app: stone}}
  policyTypes: [Ingress, Egress]
  ingress:
  - {from: [{podSelector: {matchLabels: {app: cart}}}], ports: [{port: 81}]}
`

func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func millContract(t *testing.T, more string) string {
	t.Helper()
	return saved(t, "contract.yaml", "version: 2\nname: mill\nallow: {grain: {from: [cart], to: [stone], ports: [81/TCP]}}\nparties:\n"+
		"  stone: {deployment: mill/stone, restricted: true}\n  cart: {deployment: mill/cart}\n  "+more)
}

func TestAnAuditThatJudgesNothingOfWhatWasAskedForIsInconclusive(t *testing.T) {
	wireproof(t, mill, "audit", "-", "--contract", millContract(t, "")).expect(t, 0)
	for _, asked := range [][]string{
		{"--contract", saved(t, "contract.yaml", "version: 1\nname: mill\nconditions: [{apiVersion: example.com/v1, kind: Sail, name: mill/one, type: Ready, status: 'True'}]")},
		{"--suite", "kueue"},
		{"--focus", "K-OBJ-1", "--focus", "G-ADV-3"},
	} {
		ended := wireproof(t, mill, append([]string{"audit", "-"}, asked...)...)
		ended.expect(t, 3, "none of its specs")
		ended.expectSpec(t, "G-ADV-3", "passed", "")
	}
}

func TestAnotherInstallationOfKueueIsNotHeldToTheOperatorsSuite(t *testing.T) {
	upstream := mill + "---\n{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.visibility.kueue.x-k8s.io}, spec: {insecureSkipTLSVerify: true, service: {namespace: kueue-system, name: v}}}"
	wireproof(t, upstream, "audit", "-").expect(t, 0, "--suite kueue")
	wireproof(t, upstream, "audit", "-", "--suite", "kueue").expect(t, 1, "K-OBJ-6")
}

func TestAPartyThatTheDumpWouldHoldIsAMistake(t *testing.T) {
	for party, says := range map[string]string{
		"{deployment: mill/kart}": `"cart"`,
		"{deployment: mil/cart}":  `"mill/cart"`,
		"{daemonSet: mill/cart}":  "that is a Deployment",
		"{daemonSet: mill/owl}":   "optional:",
	} {
		wireproof(t, mill, "audit", "-", "--contract", millContract(t, "other: "+party)).expect(t, 2, "parties.other.", says)
	}
	wireproof(t, mill, "audit", "-", "--contract", millContract(t, "other: {daemonSet: mill/owl, optional: true}")).expect(t, 0)
}

func TestAPolicyThatIsNotUnderstoodProvesNothing(t *testing.T) {
	for status, rule := range map[int]string{2: "  - {form: []}", 3: "  - {from: [{ipBlock: {cidr: x-ipv4-0000000007-x/24}}]}"} {
		ended := wireproof(t, mill+rule, "audit", "-", "--contract", millContract(t, ""))
		ended.expect(t, status)
		ended.expectSpec(t, "C-NET-2", "inconclusive", "gate")
	}
}

func TestAnAuditGivesTheLineOfEachRuleAndFinding(t *testing.T) {
	path, reports := saved(t, "mill.yaml", mill+"  - ports: [{port: 82}]\n  - ports: [{port: flour}]\n"), t.TempDir()
	wireproof(t, "", "audit", path, "--contract", millContract(t, ""), "--report-dir", reports).expect(t, 1)
	type located struct {
		Location struct {
			File string
			Line int
		}
	}
	var report struct {
		Specs []struct {
			Evidence struct {
				Findings []struct{ Objects []located }
				Openings []struct{ Rule struct{ Policy located } }
			}
		}
	}
	content, err := os.ReadFile(filepath.Join(reports, "report.json"))
	g := NewWithT(t)
	g.Expect(errors.Join(err, json.Unmarshal(content, &report))).To(Succeed())
	at := func(line int) OmegaMatcher {
		return And(HaveField("Location.File", path), HaveField("Location.Line", line))
	}
	g.Expect(report.Specs).To(ContainElement(HaveField("Evidence.Openings", ContainElement(HaveField("Rule.Policy", at(14))))))
	g.Expect(report.Specs).To(ContainElement(HaveField("Evidence.Findings", ContainElement(HaveField("Objects", HaveExactElements(at(15), at(2)))))))
}

func TestExplainAsKubectlIsTyped(t *testing.T) {
	unplaced := strings.ReplaceAll(mill, ", namespace: mill", "")
	wireproof(t, unplaced, "explain", "-", "-n", "barn", "--from", "deploy/cart", "--to", "deploy/stone", "--port", "82").expect(t, 0, "denied on ingress: barn/stone")
	wireproof(t, mill, "explain", "-", "--from", "stone").expect(t, 0, "mill/stone can reach nothing", "Deployment mill/cart")
	wireproof(t, mill+"  colour: red", "explain", "-", "--from", "stone").expect(t, 2, "unknown field spec.colour")
	var answer struct{ Verdict, Reason string }
	output := wireproof(t, mill, "explain", "-", "--from", "cart", "--to", "stone:81", "-o", "json").Output
	g := NewWithT(t)
	g.Expect(json.Unmarshal([]byte(output), &answer)).To(Succeed())
	g.Expect(answer).To(And(HaveField("Verdict", "allowed"), HaveField("Reason", "by gate, ingress rule 0, peer 0")))
}
