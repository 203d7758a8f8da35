package draft_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/learn/draft"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
)

func podOf(random *rand.Rand, namespace, deployment string, labels map[string]string) flows.End {
	name, address := fmt.Sprintf("%s-5d8-x%d", deployment, random.Uint32()), fmt.Sprintf("10.244.1.%d", random.IntN(250))
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels}, Status: corev1.PodStatus{PodIP: address}}
	if labels["pod-template-hash"] != "" {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: deployment + "-5d8", Controller: new(true)}}
	}
	return flows.End{Endpoint: netpol.PodEndpoint(pod, nil), Pod: pod}
}

// learn drafts the shop's contract. The seed chooses the pods' names and addresses, and the order of the connections.
func learn(t *testing.T, seed uint64, more func(manager flows.End) []flows.Connection) string {
	g, random := NewWithT(t), rand.New(rand.NewPCG(seed, 0))
	objects, err := dump.Input{Path: "testdata/shop.yaml"}.Read()
	g.Expect(err).NotTo(HaveOccurred())
	subject := draft.Subject{
		Reader: objects, Of: &contract.Contract{Name: "shop", Platforms: []string{"kubernetes", "gke"}, Install: contract.Install{Namespace: "shop"}},
		Answers: func(context.Context, *corev1.Pod, contract.Port) bool { return true },
	}
	workloads, err := subject.Workloads(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	survey, err := subject.Survey(t.Context(), workloads)
	g.Expect(err).NotTo(HaveOccurred())

	manager := podOf(random, "shop", "manager", map[string]string{"app": "manager", "pod-template-hash": "5d8"})
	database := podOf(random, "bank", "database", map[string]string{"app": "database", "pod-template-hash": "5d8"})
	test := podOf(random, fmt.Sprint("e2e-", random.Uint32()), "curl", map[string]string{"app": "curl"})
	seen := append(more(manager),
		flows.Connection{From: manager, To: database, Port: contract.TCP(5432)},
		flows.Connection{From: test, To: manager, Port: contract.TCP(8080)},
		flows.Connection{From: manager, To: flows.End{Endpoint: netpol.Endpoint{External: true, IP: netip.MustParseAddr("192.0.2.7")}}, Port: contract.TCP(443)},
		flows.Connection{From: database, To: manager, Port: contract.TCP(6060), Dropped: true},
		flows.Connection{From: test, To: database, Port: contract.TCP(22)},
	)
	random.Shuffle(len(seen), func(i, j int) { seen[i], seen[j] = seen[j], seen[i] })
	survey.AddSeen(seen)
	return survey.YAML()
}

func nothingMore(flows.End) []flows.Connection { return nil }

func TestALearnedContractHasWhatWasSeenAndWhatIsImplied(t *testing.T) {
	g, text := NewWithT(t), learn(t, 1, nothingMore)
	learned, err := contract.Parse("learned", []byte(text))
	g.Expect(err).NotTo(HaveOccurred(), text)
	paths := map[string]string{}
	for name, path := range learned.Allow {
		paths[name] = fmt.Sprint(path.Ports)
		g.Expect(text).To(MatchRegexp(`# .*\n  %s:`, name))
	}
	g.Expect(paths).To(Equal(map[string]string{
		"api-server-to-manager": "[9443/TCP]", "manager-to-api-server": "[]", "manager-to-dns": "[]", "prometheus-to-manager": "[8443/TCP]",
		"manager-to-database": "[5432/TCP]", "curl-in-any-namespace-to-manager": "[8080/TCP]", "manager-to-host-192-0-2-7": "[443/TCP]",
	}))
	g.Expect(learned.Certificates).To(ConsistOf(HaveField("Service", contract.Name("shop/webhook"))))
	g.Expect(learned.Conditions).To(ConsistOf(HaveField("Type", "Available")))
	g.Expect(text).To(ContainSubstring("Left out, since a policy dropped it: database to manager on 6060/TCP"))
}

func TestALearnedContractOwesNothingToPodNamesAddressesOrOrder(t *testing.T) {
	g, first := NewWithT(t), learn(t, 0, nothingMore)
	g.Expect(first).NotTo(MatchRegexp(`5d8|10\.244|e2e-`))
	for seed := range uint64(20) {
		g.Expect(learn(t, seed, nothingMore)).To(Equal(first))
	}
}

func TestAContractThatMayLackAPathIsRefused(t *testing.T) {
	text := learn(t, 1, func(manager flows.End) []flows.Connection {
		return []flows.Connection{{To: manager, Port: contract.TCP(7000)}}
	})
	_, err := contract.Parse("learned", []byte(text))
	g := NewWithT(t)
	g.Expect(strings.HasPrefix(text, "# INCOMPLETE")).To(BeTrue(), text)
	g.Expect(err).To(MatchError(ContainSubstring("incomplete")))
}

func TestEachLayoutsPeersAreLearnedAsRoles(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 1))
	master, worker := flows.End{Endpoint: netpol.Endpoint{External: true, Node: true, APIServer: true}}, flows.End{Endpoint: netpol.Endpoint{External: true, Node: true}}
	hosted := flows.End{Endpoint: netpol.Endpoint{External: true, APIServer: true}}
	system := func(app string) flows.End {
		return podOf(random, "kube-system", app, map[string]string{"k8s-app": app})
	}
	learnWith := func(caller, server, resolver flows.End) string {
		return learn(t, 1, func(manager flows.End) []flows.Connection {
			return []flows.Connection{
				{From: caller, To: manager, Port: contract.TCP(9443)}, {From: manager, To: server, Port: contract.TCP(6443)}, {From: manager, To: resolver, Port: contract.UDP(53)},
				{From: manager, To: master, Port: contract.TCP(10250)}, {From: manager, To: worker, Port: contract.TCP(10250)},
			}
		})
	}
	text := learnWith(master, master, system("kube-dns"))
	g.Expect(learnWith(system("konnectivity-agent"), hosted, worker)).To(Equal(text))
	learned, err := contract.Parse("learned", []byte(text))
	g.Expect(err).NotTo(HaveOccurred(), text)
	g.Expect(learned.Platforms).To(ConsistOf("kubernetes", "gke"))
	g.Expect(learned.Unjudged).To(BeEmpty())
	for _, name := range []string{"manager-to-control-plane", "manager-to-workers"} {
		g.Expect(learned.Allow[name].Ports).To(ConsistOf(contract.TCP(10250)), name)
	}
	g.Expect(learnWith(system("other"), master, system("kube-dns"))).To(ContainSubstring("other-in-any-namespace-to-manager"))
}

func TestADumpListsThePlatformsThatItsPoliciesSuit(t *testing.T) {
	const toKubeDNS = `to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}, podSelector: {matchLabels: {k8s-app: kube-dns}}}], `
	shop, err := os.ReadFile("testdata/shop.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, each := range []struct{ resolvers, ports, platforms, copied string }{
		{"", "{port: 443}, {port: 6443}", "kubernetes eks gke", "[53/TCP 53/UDP][443/TCP 6443/TCP][9443/TCP]"},
		{toKubeDNS, "{port: 443}, {port: 6443}, {port: 25}", "kubernetes eks", "[25/TCP 443/TCP 6443/TCP][9443/TCP]"},
		{"", "{port: 6443}", "kubernetes", "[53/TCP 53/UDP][6443/TCP][9443/TCP]"},
	} {
		g := NewWithT(t)
		objects, err := dump.Read("-", strings.NewReader(fmt.Sprintf(`%s---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p, namespace: shop}, spec: {podSelector: {}, policyTypes: [Ingress, Egress],
  ingress: [{ports: [{port: 9443}]}], egress: [{%sports: [{port: 53}, {port: 53, protocol: UDP}]}, {ports: [%s]}]}}`, shop, each.resolvers, each.ports)))
		g.Expect(err).NotTo(HaveOccurred())
		described, err := draft.Describe(t.Context(), "shop", objects, "shop", []string{"kubernetes", "eks", "gke"},
			func(context.Context, *contract.Contract) []string { return nil })
		g.Expect(err).NotTo(HaveOccurred())
		text, copied := described.YAML(), ""
		g.Expect(contract.Parse("described", []byte(text))).Error().NotTo(HaveOccurred(), text)
		g.Expect(strings.Join(described.Platforms, " ")).To(Equal(each.platforms), text)
		g.Expect(strings.Contains(text, "NOT LISTED: gke")).To(Equal(!strings.Contains(each.platforms, "gke")), text)
		g.Expect(described.Allow).To(And(HaveKey("api-server-to-manager"), HaveKey("manager-to-api-server"), HaveKey("manager-to-dns")))
		for _, name := range slices.Sorted(maps.Keys(described.Allow)) {
			if strings.Contains(name, "gress-") {
				copied += fmt.Sprint(described.Allow[name].Ports)
			}
		}
		g.Expect(copied).To(Equal(each.copied), text)
	}
}
