package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const provedContract = `version: 1
name: shop
parties:
  web: {deployment: shop/web, restricted: true}
  client: {standIn: {namespace: clients, labels: {app: client}}}
  outside: {outside: true}
allow:
  in: {from: [client], to: [web], ports: [8080]}
`

const provedDump = `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {hostNetwork: false, containers: [{name: web, image: web, ports: [{name: http, containerPort: 8080}]}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: shop}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: http}]
      from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: clients}}, podSelector: {matchLabels: {app: client}}}]
`

func withPolicy(name, rules string) string {
	return "---\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: " + name + ", namespace: shop}\n" +
		"spec: {podSelector: {}, policyTypes: [Ingress, Egress], " + rules + "}\n"
}

func auditOf(t *testing.T, contract, dump, known string) ending {
	t.Helper()
	args := []string{"audit", "-"}
	for flag, text := range map[string]string{"contract": contract, "known-issues": known} {
		if file := filepath.Join(t.TempDir(), flag+".yaml"); text != "" {
			NewWithT(t).Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
			args = append(args, "--"+flag, file)
		}
	}
	return wireproof(t, dump, args...)
}

func TestNoOpeningBeyondTheContractPasses(t *testing.T) {
	for name, rules := range map[string]string{
		"a port that no probe tries": "egress: [{ports: [{port: 5432}]}]",
		"a peer that no party is":    "ingress: [{from: [{namespaceSelector: {matchLabels: {team: payments}}}]}]",
		"every address":              "ingress: [{from: [{ipBlock: {cidr: 0.0.0.0/0}}], ports: [{port: 8080}]}]",
		"SCTP":                       "ingress: [{ports: [{protocol: SCTP}]}]",
	} {
		t.Run(name, func(t *testing.T) {
			ended := auditOf(t, provedContract, provedDump+withPolicy("extra", rules), "")
			ended.expect(t, 1)
			ended.expectSpec(t, "C-NET-2", "missed", "allowed by extra")
		})
	}
}

func TestAPolicyThatOpensNothingNewPasses(t *testing.T) {
	again := "ingress: [{ports: [{port: 8080}], from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: clients}}, podSelector: {matchLabels: {app: client, v: b}}}]}]"
	auditOf(t, provedContract, provedDump+withPolicy("again", again)+withPolicy("deny", "egress: []"), "").expect(t, 0)
}

func TestARestrictedPodOnTheHostNetworkIsAMiss(t *testing.T) {
	ended := auditOf(t, provedContract, strings.Replace(provedDump, "hostNetwork: false", "hostNetwork: true", 1), "")
	ended.expect(t, 1)
	ended.expectSpec(t, "C-NET-2", "missed", "host network")
}

func TestAPolicyThatCannotBeReadIsInconclusive(t *testing.T) {
	const byName = `---
{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: names, namespace: shop}, spec: {endpointSelector: {}, egress: [{toServices: [{}]}]}}`
	ended := auditOf(t, provedContract, provedDump+byName, "")
	ended.expect(t, 3)
	ended.expectSpec(t, "C-NET-2", "inconclusive", "names is not evaluated")
}

func TestAMistypedPeerDoesNotPass(t *testing.T) {
	mistyped := strings.Replace(provedContract, "allow:\n  in: {from: [client]", "  db: {deployment: bank/ledgr}\nallow:\n  in: {from: [client, db]", 1)
	ended := auditOf(t, mistyped, provedDump, "")
	ended.expect(t, 3)
	ended.expectSpec(t, "C-NET-1", "inconclusive", "bank/ledgr")
}

func TestAnAllowanceNeedsAnOpenCell(t *testing.T) {
	ended := auditOf(t, provedContract+"  peers: {id: SHOP-2, from: [web], to: [web], ports: [7946]}\n", provedDump, "")
	ended.expect(t, 3)
	ended.expectSpec(t, "SHOP-2", "inconclusive", "no cell of the path peers")
}

func TestAMissOutlastsAnObjectThatWasNotCollected(t *testing.T) {
	const conditions = `conditions:
  - {apiVersion: example.test/v1, kind: Shop, name: shop/main, type: Ready, status: "True"}
  - {apiVersion: example.test/v1, kind: Till, name: shop/main, type: Ready, status: "True"}
`
	const shop = "---\n{apiVersion: example.test/v1, kind: Shop, metadata: {name: main, namespace: shop, uid: a}, status: {conditions: [{type: Ready, status: 'False'}]}}"
	ended := auditOf(t, provedContract+conditions, provedDump+shop, "")
	ended.expect(t, 1)
	ended.expectSpec(t, "C-CON-1", "missed", "has Ready False")
}

func TestAKnownIssueHidesOnlyWhatItNames(t *testing.T) {
	const known = "version: 2\nknown: [{id: C-NET-2, reason: for now, accepts: {from: [web], to: [everyone], ports: [5432]}}]"
	old, fresh := withPolicy("old", "egress: [{ports: [{port: 5432}]}]"), withPolicy("new", "egress: [{ports: [{port: 25}]}]")
	accepted := auditOf(t, provedContract, provedDump+old, known)
	accepted.expect(t, 0)
	accepted.expectSpec(t, "C-NET-2", "missed", "known issue")

	more := auditOf(t, provedContract, provedDump+old+fresh, known)
	more.expect(t, 1)
	more.expectSpec(t, "C-NET-2", "missed", "allowed by new")
	NewWithT(t).Expect(more.Specs).NotTo(ContainElement(HaveField("Message", ContainSubstring("allowed by old"))))

	auditOf(t, provedContract, provedDump+old+fresh, "version: 1\nknown: [{id: C-NET-2, reason: for now}]").expect(t, 0, "warning: ")
	auditOf(t, provedContract, provedDump, strings.Replace(known, "[web]", "[wbe]", 1)).expect(t, 2, `there is no party "wbe"`)
}

func TestAClassMustBeOpenAsAWhole(t *testing.T) {
	contract := strings.Replace(provedContract, "version: 1", "version: 2", 1) +
		"  out: {id: SHOP-2, from: [web], to: [office], ports: [8000-8099]}\nclasses: {office: {cidr: 192.0.2.0/24}}\n"
	rule := func(cidr, last string) string {
		return withPolicy("out", "egress: [{to: [{ipBlock: {cidr: "+cidr+"}}], ports: [{port: 8000, endPort: "+last+"}]}]")
	}
	auditOf(t, contract, provedDump+rule("192.0.2.0/24", "8099"), "").expect(t, 0)
	auditOf(t, contract, provedDump+rule("192.0.2.0/25", "8099"), "").expectSpec(t, "SHOP-2", "missed", "192.0.2.128")
	auditOf(t, contract, provedDump+rule("192.0.2.0/24", "8098"), "").expectSpec(t, "SHOP-2", "missed", "8099")
	auditOf(t, contract, provedDump+rule("192.0.2.0/24", "8100"), "").expectSpec(t, "C-NET-2", "missed", "8100")
}

func TestAStatefulSetIsAParty(t *testing.T) {
	contract := strings.NewReplacer("version: 1", "version: 2", "deployment:", "statefulSet:").Replace(provedContract)
	dump := strings.Replace(provedDump, "kind: Deployment", "kind: StatefulSet", 1)
	auditOf(t, contract, dump, "").expect(t, 0)
	auditOf(t, contract, dump+withPolicy("extra", "egress: [{ports: [{port: 5432}]}]"), "").expect(t, 1, "allowed by extra")
	auditOf(t, contract, provedDump, "").expect(t, 2, "parties.web.statefulSet")
}
