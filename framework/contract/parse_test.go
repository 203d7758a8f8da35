package contract_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
)

const sample = `version: 1
name: shop
parties:
  web: {deployment: shop/web, restricted: true}
  client: {standIn: {namespace: shop}}
allow:
  in: {from: [client], to: [web], ports: [8080/TCP]}
`

func TestAFileAsUsersSaveItGivesTheCleanResult(t *testing.T) {
	clean, err := contract.Parse("c.yaml", []byte(sample))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":             "\ufeff" + sample,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(sample, "\n", "\r\n"), ""), "\x00") + "\x00",
		"empty documents": "# note\n---\n" + sample + "---\n",
		"a bare port":     strings.Replace(sample, "8080/TCP", "8080", 1),
		"lower case":      strings.Replace(sample, "/TCP", "/tcp", 1),
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(contract.Parse("c.yaml", []byte(text))).To(Equal(clean)) })
	}
}

func TestAMistakeNamesTheFileThePlaceAndTheCause(t *testing.T) {
	for _, mistake := range []struct{ old, new, says string }{
		{"restricted:", "restrictd:", `:4: parties.web.restrictd: unknown key; did you mean "restricted"?`},
		{"from: [client]", "from: [clint]", `:7: allow.in.from: there is no party "clint"; did you mean "client"?`},
		{"8080/TCP", "80800/TCP", `allow.in.ports: "80800/TCP" is not a port`},
		{"8080/TCP", "8080/ICMP", `allow.in.ports: "8080/ICMP" is not a port`},
		{"[8080/TCP]", "[]", "allow.in.ports: lists no port"},
		{"shop/web", "web", `parties.web: "web" is not NAMESPACE/NAME`},
		{"{standIn: {namespace: shop}}", "{}", "parties.client: needs exactly one of"},
		{"deployment: shop/web", "job: shop/web, cronJob: shop/web", "parties.web: needs exactly one of"},
		{"deployment: shop/web", "cronJob: web", `parties.web: "web" is not NAMESPACE/NAME`},
		{"deployment: shop/web", "job: shop/web, namespace: shop", "parties.web.namespace: goes with pods"},
		{"deployment: shop/web", "pods: {}", "parties.web.pods: would select others' pods"},
		{"deployment: shop/web", "pods: {matchExpressions: [{key: a, operator: DoesNotExist}]}", "parties.web.pods: would select others' pods"},
		{"deployment: shop/web", "namespace: shop, pods: {matchExpressions: [{key: a, operator: Is}]}", "parties.web.pods: Invalid value"},
		{"in: {", "in: {id: my id, ", `allow.in.id: "my id" is not an ID`},
		{"to: [web]", "to: [client]", "allow.in: neither end is restricted"},
		{"allow:", "install: {resources: [{kind: Shop}]}\nallow:", "install.resources[0]: needs apiVersion, kind and metadata.name"},
		{"namespace: shop", "namespace: shop, labels: {a: b, on-call: true}", "parties.client.standIn.labels.on-call: is true or false, and must be text: put it in quotes"},
		{"namespace: shop", "namespace: shop, namespaceLabels: {tier: 1}", "parties.client.standIn.namespaceLabels.tier: is a number"},
		{"allow:", "conditions: [{type: A}, {status: True}]\nallow:", "conditions[1].status: is true or false"},
		{"from: [client]", "from: client", "allow.in.from: is text, and must be a list"},
		{"allow:", "tls: {}\nallow:", "tls: asks nothing"},
		{"allow:", "tls: {minVersion: 1.2}\nallow:", "tls.minVersion: is a number"},
		{"allow:", "tls: {minVersion: TLS12}\nallow:", `tls.minVersion: there is no minVersion "TLS12"; the values are VersionTLS10,`},
		{"allow:", "tls: {profile: Custom}\nallow:", `there is no profile "Custom"`},
		{"allow:", "tls: {follows: openshift}\nallow:", `there is no follows "openshift"`},
		{"allow:", "tls: {cipherSuites: [ECDHE-RSA-AES128-GCM-SHA265]}\nallow:", `did you mean "ECDHE-RSA-AES128-GCM-SHA256"?`},
		{"allow:", "tls: {groups: [X25519MLKEM786]}\nallow:", `:6: tls.groups[0]: "X25519MLKEM786" is not the name of a key-exchange group; did you mean "X25519MLKEM768"?`},
		{"allow:", "tls: {profile: Old, cipherSuites: []}\nallow:", "tls.cipherSuites: is empty"},
		{"allow:", "tls: {ports: [{profile: Old}]}\nallow:", "tls.ports[0]: needs a port, a party or both"},
		{"allow:", "tls: {ports: [{port: 53/UDP, profile: Old}]}\nallow:", "tls.ports[0].port: only TCP"},
		{"allow:", "tls: {ports: [{party: client, profile: Old}]}\nallow:", `tls.ports[0].party: "client" has no pods`},
		{"allow:", "tls: {ports: [{port: 1, profile: Old}, {port: 2}]}\nallow:", "tls.ports[1]: asks nothing of this port"},
		{"allow:", "policies: {deny: {}}\nallow:", `policies: "deny" is not NAMESPACE/NAME`},
		{"allow:", "certificates: {c: {party: client}}\nallow:", "certificates.c.party: \"client\" is no deployment"},
		{"shop}}", "shop, namespaceLabels: {k: a}}}\n  other: {standIn: {namespace: shop, namespaceLabels: {k: b}}}", "for the party other in the same namespace"},
		{"version: 1", "version: 4", "reads versions 1 to 3"},
		{"version: 1\n", "", "version: missing"},
		{"version: 1", `version: "1"`, `version: is the text "1"`},
		{"version: 1", "```yaml\nversion: 1", ":1: this is a Markdown fence"},
		{"version: 1", "version:\u00a01", ":1: this has a no-break space"},
		{"version: 1\n", "version: 1\n\t", ":2: this is indented with a tab"},
		{"name: shop", "name: shop\nname: other", "name: is written twice"},
		{"allow:", "---\nallow:", "2 YAML documents"},
		{"{deployment: shop/web, restricted: true}\n  client: {standIn: {namespace: shop}}\nallow:\n  in: {from: [client], to: [web], ports: [8080/TCP]}", "{outside: true}", "would check nothing"},
	} {
		t.Run(mistake.says, func(t *testing.T) {
			_, err := contract.Parse("c.yaml", []byte(strings.Replace(sample, mistake.old, mistake.new, 1)))
			NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("c.yaml:"), ContainSubstring(mistake.says))))
		})
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	g, path := NewWithT(t), t.TempDir()+"/c.yaml"
	g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
	g.Expect(os.Truncate(path, 1<<36)).To(Succeed())
	g.Expect(contract.ReadFile(path)).Error().To(MatchError(path + ": the file is over the limit of 1 MiB"))
}

func TestAnOverrideChangesOneEntry(t *testing.T) {
	g := NewWithT(t)
	original, _ := contract.Parse("c.yaml", []byte(sample))
	apply := func(override string) (*contract.Contract, error) {
		issues, err := contract.ParseKnownIssues("k.yaml", []byte("version: 1\noverrides: [{contract: shop, reason: why, "+override+"}]"))
		if err != nil {
			return nil, err
		}
		return issues.Apply(original)
	}
	moved, err := apply("entry: allow.in, value: {from: [client], to: [web], ports: [9090]}")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(moved.Allow["in"].Ports).To(ConsistOf(contract.TCP(9090)))
	g.Expect(moved.Parties).To(Equal(original.Parties))
	g.Expect(original.Allow["in"].Ports).To(ConsistOf(contract.TCP(8080)))
	g.Expect(apply("entry: allow.in, remove: true")).To(HaveField("Allow", BeEmpty()))

	for override, says := range map[string]string{
		"entry: allow.out, remove: true": "has no allow.out",
		"entry: allow.in":                "needs either a value",
		"entry: version, value: 2":       "is not SECTION.NAME",
		"entry: allow.in, value: {from: [nobody], to: [web], ports: [1]}": `there is no party "nobody"`,
	} {
		g.Expect(apply(override)).Error().To(MatchError(And(HavePrefix("k.yaml:2: "), ContainSubstring(says))))
	}
}

func TestAKnownIssueNeedsAReason(t *testing.T) {
	_, err := contract.ParseKnownIssues("k.yaml", []byte("version: 1\nknown: [{id: K-NET-1}]"))
	NewWithT(t).Expect(err).To(MatchError("k.yaml:2: known[0]: needs an id and a reason"))
}

// The files in testdata use every key of version 1. They never change: users have stored files like them.
func TestVersionOneStillOpens(t *testing.T) {
	g := NewWithT(t)
	read := func(name string) (string, []byte) {
		content, err := os.ReadFile("testdata/" + name)
		g.Expect(err).NotTo(HaveOccurred())
		return name, content
	}
	stored, err := contract.Parse(read("contract-v1.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(stored).To(And(HaveField("Version", 2), HaveField("Install.AsKubectl", true)))
	g.Expect(stored.Expand("peers", "web")).To(Equal([]string{"client", "logs", "web"}))
	issues, err := contract.ParseKnownIssues(read("known-issues-v1.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(issues.Apply(stored)).To(And(HaveField("Install", stored.Install), HaveField("Names", HaveKeyWithValue("queue", "other")), HaveField("Unjudged", BeEmpty())))
}
