package main

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	hostContract = `version: 3
name: shop
platforms: [kubernetes]
parties:
  web: {deployment: shop/web, selector: {matchLabels: {app: web}}, restricted: true}
  client: {standIn: {namespace: clients, labels: {app: client}}}
  outside: {outside: true}
classes:
  store: {host: store.example.test}
allow:
  in: {from: [client], to: [web], ports: [8080]}
  lookups: {from: [web], to: [dns]}
  backups: {id: SHOP-2, from: [web], to: [store], ports: [443]}
`
	toKubeDNS = `egress: [{ports: [{port: 53}, {port: 53, protocol: UDP}],
  to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}, podSelector: {matchLabels: {k8s-app: kube-dns}}}]}]`
	publicBlock = "{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]}}"
)

func byAddress(peer, port string) string {
	return withPolicy("out", "egress: [{to: ["+peer+"], ports: [{port: "+port+"}]}]")
}

// byName has a toFQDNs, and a DNS rule for the lookups of a pattern at some pods of kube-system.
func byName(selector, port, lookups, at string) string {
	return `---
{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: out, namespace: shop}, spec: {endpointSelector: {}, egress: [
  {toFQDNs: [` + selector + `], toPorts: [{ports: [{port: "` + port + `", protocol: TCP}]}]},
  {toEndpoints: [{matchLabels: {io.kubernetes.pod.namespace: kube-system, k8s-app: ` + at + `}}],
   toPorts: [{ports: [{port: "53", protocol: UDP}], rules: {dns: [{matchPattern: "` + lookups + `"}]}}]}]}}
`
}

func contractFile(t *testing.T, text string) string {
	return saved(t, "c.yaml", text)
}

func auditHosts(t *testing.T, contract, plugin, policies string) ending {
	dump := provedDump + withPolicy("dns", toKubeDNS) + policies
	return wireproof(t, dump, "audit", "-", "--contract", contractFile(t, contract), "--plugin", plugin, "--focus=SHOP-2", "--focus=C-NET-2")
}

func TestAHostMayBeOpenedByItsNameOrOutsideAddressesAndNoFurther(t *testing.T) {
	const store = "{matchName: store.example.test}"
	for name, each := range map[string]struct{ plugin, policies, path, excess, says string }{
		"its name":             {"cilium", byName(store, "443", "*", "kube-dns"), "passed", "passed", ""},
		"public addresses":     {"calico", byAddress(publicBlock, "443"), "passed", "passed", ""},
		"a block, on Cilium":   {"cilium", byAddress("{ipBlock: {cidr: 0.0.0.0/0}}", "443"), "passed", "passed", ""},
		"a block with pods":    {"calico", byAddress("{ipBlock: {cidr: 0.0.0.0/0}}", "443"), "missed", "missed", "any pod"},
		"no peer":              {"cilium", byAddress("", "443"), "missed", "missed", "any pod"},
		"another port":         {"calico", byAddress(publicBlock, "443, endPort: 444"), "passed", "missed", "444/TCP"},
		"some addresses":       {"calico", byAddress("{ipBlock: {cidr: 192.0.2.0/24}}", "443"), "inconclusive", "passed", "host's are not known"},
		"no rule":              {"cilium", "", "missed", "passed", "no rule admits this host"},
		"a wider name":         {"cilium", byName(`{matchPattern: "*.example.test"}`, "443", "*", "kube-dns"), "passed", "missed", "the host *.example.test"},
		"a second name":        {"cilium", byName(store+", {matchName: b.test}", "443", "*", "kube-dns"), "passed", "missed", "the host b.test"},
		"another name":         {"cilium", byName("{matchName: b.test}", "443", "*", "kube-dns"), "missed", "missed", "the host b.test"},
		"its name, other port": {"cilium", byName(store, "80", "*", "kube-dns"), "missed", "missed", "80/TCP"},
		"lookups of others":    {"cilium", byName(store, "443", "*.test", "kube-dns"), "missed", "passed", "no DNS rule"},
		"lookups elsewhere":    {"cilium", byName(store, "443", "*", "other"), "missed", "missed", "no DNS rule"},
	} {
		t.Run(name, func(t *testing.T) {
			ended := auditHosts(t, hostContract, each.plugin, each.policies)
			NewWithT(t).Expect(ended.Output).To(ContainSubstring(each.says))
			ended.expectSpec(t, "SHOP-2", each.path, "")
			ended.expectSpec(t, "C-NET-2", each.excess, "")
		})
	}
}

func TestARuleForTheAPIServersPortExcusesNoOtherName(t *testing.T) {
	hosted := strings.Replace(hostContract, "[kubernetes]", "[kubernetes, aks]", 1) + "  watch: {from: [web], to: [api-server]}\n"
	auditHosts(t, hosted, "cilium", byName(`{matchPattern: "*"}`, "443", "*", "kube-dns")).expectSpec(t, "C-NET-2", "missed", "the host *")
}

func TestOnAPlatformWithADNSCacheTheDNSRuleMustBeForIt(t *testing.T) {
	onGKE, atKubeDNS := strings.Replace(hostContract, "[kubernetes]", "[gke]", 1), byName("{matchName: store.example.test}", "443", "*", "kube-dns")
	atTheNode := regexp.MustCompile(`toEndpoints: .*`).ReplaceAllString(atKubeDNS, "toEntities: [host],")
	for policies, outcome := range map[string]string{atKubeDNS: "missed", atTheNode: "passed"} {
		audit := []string{"audit", "-", "--contract", contractFile(t, onGKE), "--platform=gke", "--focus=SHOP-2"}
		wireproof(t, provedDump+policies, audit...).expectSpec(t, "SHOP-2", outcome, "")
	}
}

func TestPoliciesForAHostPassAnAudit(t *testing.T) {
	for plugin, says := range map[string][]string{
		"documented": {"# For the host store.example.test.", "ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8,"},
		"cilium":     {"toFQDNs: [{matchName: store.example.test}]", `rules: {dns: [{matchPattern: "*"}]}`, "k8s-app: kube-dns"},
	} {
		file := contractFile(t, hostContract)
		ended := wireproof(t, "", "policies", "--contract", file, "--plugin", plugin)
		ended.expect(t, 0, says...)
		workload, _, _ := strings.Cut(provedDump, "---\napiVersion: networking")
		wireproof(t, workload+"---\n"+ended.Output, "audit", "-", "--contract", file, "--plugin", plugin, "--focus=SHOP-2", "--focus=C-NET-").expect(t, 0)
	}
}

func TestMistakesWithAHost(t *testing.T) {
	for says, edit := range map[string][2]string{
		"has a wildcard":           {"store.example.test", `"*.example.test"`},
		"write it as a cidr":       {"store.example.test", "192.0.2.1"},
		"with no scheme":           {"store.example.test", `"https://store.example.test"`},
		"is no host outside":       {"store.example.test", "db.shop.svc"},
		"can have no other key":    {"{host:", "{pods: {}, host:"},
		"can only be called":       {"from: [client]", "from: [store]"},
		"write its number":         {"[443]", "[https/TCP]"},
		"allow it a path to dns":   {"to: [dns]", "to: [api-server]"},
		`host: needs "version: 3"`: {"version: 3", "version: 2"},
	} {
		wireproof(t, "", "list", "--contract", contractFile(t, strings.Replace(hostContract, edit[0], edit[1], 1))).expect(t, 2, says)
	}
}
