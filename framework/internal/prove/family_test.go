package prove_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/provetest"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

const mailer = `version: 2
name: mailer
parties:
  web: {deployment: shop/web, restricted: true, services: [{name: shop/web, port: 80, target: 8080}]}
  client: {standIn: {namespace: clients}}
  api: {nodes: control-plane}
  outside: {outside: true}
allow:
  mail: {from: [web], to: [outside], ports: [25]}
  api: {from: [web], to: [api], ports: [6443]}
  http: {from: [client], to: [web], ports: [8080]}
`

const (
	v4, v6 = `{ip: 10.244.0.5}`, `{ip: "fd00:244::5"}`
	dual   = v4 + ", " + v6
	node   = `---
{apiVersion: v1, kind: Node, metadata: {name: master, labels: {node-role.kubernetes.io/control-plane: ""}},
  status: {addresses: [{type: InternalIP, address: 10.0.0.1}, {type: InternalIP, address: "fd00::1"}]}}
`
)

// mailerOn audits a running pod with some addresses, under one policy.
func mailerOn(t *testing.T, plugin netpol.Plugin, addresses, rules string, more ...string) prove.Prover {
	of, err := contract.Parse("mailer", []byte(mailer))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	declaring := strings.Replace(web, "image: web", "ports: [{name: http, containerPort: 8080}]", 1)
	text := declaring + node + policy("clients/none", "podSelector: {matchLabels: {a: b}}") + policy("shop/own", ofWeb+both+", "+rules) + `---
{apiVersion: v1, kind: Pod, metadata: {name: web-5d8f7c9b6-x4vp2, namespace: shop, labels: {app: web, pod-template-hash: 5d8f7c9b6},
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d8f7c9b6, uid: u, controller: true}]},
  spec: {containers: [{name: web, ports: [{name: http, containerPort: 8080}]}]}, status: {phase: Running, podIP: pending, podIPs: [` + addresses + "]}}\n"
	for _, object := range more {
		text += "---\n" + object + "\n"
	}
	prover := provetest.AuditText(of, text)
	prover.Plugin = plugin.At(prover.Plugin.Site)
	return prover
}

func toBlocks(port int, blocks ...string) (rule string) {
	for _, block := range blocks {
		rule += fmt.Sprintf("{ipBlock: {cidr: %q}},", block)
	}
	return fmt.Sprintf("egress: [{ports: [{port: %d}], to: [%s]}]", port, rule)
}

func TestARuleThatClosesOneFamilyIsAMissThatNamesIt(t *testing.T) {
	for _, c := range []struct {
		addresses, path, rules, miss string
	}{
		{dual, "mail", toBlocks(25, "0.0.0.0/0", "::/0"), ""},
		{dual, "mail", toBlocks(25, "0.0.0.0/0"), "25/TCP over IPv6\n  expected allowed, got denied"},
		{dual, "mail", toBlocks(25, "::/0"), "25/TCP over IPv4\n  expected allowed, got denied"},
		{v4, "mail", toBlocks(25, "0.0.0.0/0"), ""},
		{v4, "mail", toBlocks(25, "::/0"), "25/TCP\n  expected allowed, got denied"},
		{v6, "mail", toBlocks(25, "::/0"), ""},
		{v6, "mail", toBlocks(25, "0.0.0.0/0"), "25/TCP over IPv6\n  expected allowed, got denied"},
		{dual, "api", toBlocks(6443, "10.0.0.1/32", "fd00::1/128"), ""},
		{dual, "api", toBlocks(6443, "10.0.0.1/32"), "6443/TCP over IPv6\n  expected allowed, got denied"},
		{v6, "api", toBlocks(6443, "fd00::1/128"), ""},
	} {
		plugin := map[string]netpol.Plugin{"mail": netpol.Cilium, "api": netpol.AsDocumented}[c.path]
		judged, err := mailerOn(t, plugin, c.addresses, c.rules).Allowance(t.Context(), c.path)
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		if g.Expect(judged.Unproved()).To(BeEmpty()); c.miss == "" {
			g.Expect(judged.Failures()).To(BeEmpty(), "%+v", c)
		} else {
			g.Expect(judged.Failures()).To(ConsistOf(ContainSubstring(c.miss)), "%+v", c)
		}
	}
}

func TestARuleThatOpensOneFamilyIsAMissThatNamesIt(t *testing.T) {
	g := NewWithT(t)
	for block, family := range map[string]string{"0.0.0.0/0": "IPv4", "2001:db8::/32": "IPv6"} {
		judged, err := mailerOn(t, netpol.Cilium, dual, toBlocks(22, block)).Openings(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(judged.Failures()).To(ConsistOf(HavePrefix("web is open on 22/TCP over " + family + ", to any address outside")))
	}
	judged, err := mailerOn(t, netpol.AsDocumented, dual, toBlocks(6443, "10.0.0.1/32", "fd00::1/128")).Openings(t.Context())
	g.Expect(judged.Failures(), err).To(BeEmpty(), "both addresses are the node's")
}

func TestAWitnessGoesOverTheFamilyThatIsOpen(t *testing.T) {
	prover := mailerOn(t, netpol.AsDocumented, dual, toBlocks(22, "fd00::1/128"))
	prover.Observer = &scripted{Observer: prover.Observer, ending: result.Cell{Verdict: result.Allowed, Proof: result.Answer}}
	judged, err := prover.Openings(t.Context())
	NewWithT(t).Expect(judged.Failures(), err).To(ConsistOf(ContainSubstring("-> master 22/TCP over IPv6 got through")))
}

func TestAServiceIsTriedOverItsOwnFamilies(t *testing.T) {
	for families, want := range map[string][]string{"IPv6": {"IPv6"}, "IPv4, IPv6": {"IPv4", "IPv6"}} {
		prover := mailerOn(t, netpol.Cilium, dual, "ingress: [{}]", "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {ipFamilies: ["+families+"]}}")
		prover.Observer = &scripted{Observer: prover.Observer, ending: result.Cell{Verdict: result.Allowed, Proof: result.Answer}}
		judged, err := prover.Probe(t.Context(), plan.Selection{From: []string{"client"}, To: []string{"web"}, Ports: []contract.Port{contract.TCP(8080)}})
		tried := map[string][]string{}
		for _, cell := range judged.Cells {
			tried[cell.Service] = append(tried[cell.Service], cell.Family)
		}
		NewWithT(t).Expect(tried, err).To(Equal(map[string][]string{"": {"IPv4", "IPv6"}, "shop/web": want}))
	}
}
