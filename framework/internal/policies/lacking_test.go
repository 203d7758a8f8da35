package policies

import (
	"errors"
	"maps"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/prove/operand/operandtest"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestTheLinesOfAFailedProofAllowItsDroppedCalls(t *testing.T) {
	g := NewWithT(t)
	of, set := setOf(t, "store: {deployment: shop/db, selector: {matchLabels: {app: db}}}", "till-to-store: {from: [till], to: [store], ports: [1]}")
	outside := func(end netpol.Endpoint, address string) flows.End {
		end.External, end.IP = true, netip.MustParseAddr(address)
		return flows.End{Endpoint: end}
	}
	resolver, cache := podEnd("coredns"), podEnd("outside")
	resolver.Pod.Namespace, resolver.Pod.Labels = "kube-system", map[string]string{"k8s-app": "kube-dns"}
	resolver.Endpoint = netpol.PodEndpoint(resolver.Pod, nil)
	cache.Pod.Labels["pod-template-hash"] = "5d8f7"
	api := outside(netpol.Endpoint{Name: "master", Node: true, APIServer: true}, "172.18.0.2")
	calls := []flows.Connection{
		{From: till, To: podEnd("db"), Port: contract.TCP(5432)},
		{From: till, To: podEnd("db"), Port: contract.UDP(5433)},
		{From: till, To: cache, Port: contract.TCP(6379)},
		{From: till, To: resolver, Port: contract.UDP(53)},
		{From: till, To: api, Port: contract.TCP(6443)},
		{From: api, To: till, Port: contract.TCP(9443)},
		{From: till, To: outside(netpol.Endpoint{Name: "worker", Node: true}, "172.18.0.3"), Port: contract.TCP(10250)},
		{From: till, To: outside(netpol.Endpoint{Name: "bank.test", Host: "bank.test"}, "192.0.2.1"), Port: contract.TCP(443)},
		{From: till, To: outside(netpol.Endpoint{}, "192.0.2.7"), Port: contract.TCP(25)},
	}
	for i := range calls {
		calls[i].Dropped = true
	}
	var spec result.Spec
	conclude(&spec, sortDrops(of, set, operand.Findings{}, calls).judgeStart(&spec, errors.New("not ready")))
	failure := spec.Evidence.Failures[0]
	g.Expect(failure.Message).To(HavePrefix("not ready\nthe policies dropped:\nshop/till -> shop/db 5432/TCP\n"))
	g.Expect(failure.Dropped).To(HaveLen(len(calls)))
	g.Expect(failure.Dropped[5].Drop.Direction).To(Equal("ingress"))
	g.Expect(failure.Add).NotTo(ContainSubstring("5d8f7"))

	var added contract.Contract
	g.Expect(yaml.UnmarshalStrict([]byte(failure.Add), &added)).To(Succeed())
	g.Expect(maps.Keys(added.Allow)).To(ConsistOf("till-to-store-2", "till-to-outside-2", "till-to-dns", "till-to-api-server",
		"api-server-to-till", "till-to-workers", "till-to-bank-test", "till-to-address-192-0-2-7"))
	maps.Copy(of.Allow, added.Allow)
	maps.Copy(of.Parties, added.Parties)
	of.Classes = added.Classes
	text, err := yaml.Marshal(of)
	g.Expect(err).NotTo(HaveOccurred())
	of, err = contract.Parse("mended", text)
	g.Expect(err).NotTo(HaveOccurred())
	set, err = derive.Policies(derive.World(t.Context(), of, operandtest.Cluster(t, "")), netpol.Cilium)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sortDrops(of, set, operand.Findings{}, calls).own).To(BeEmpty())
}
