package kueue

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// Parties and groups of the contract.
const (
	manager  = "manager"
	operator = "operator"
	both     = "kueue"
	everyone = contract.Everyone
)

var (
	apiServerPort  = contract.TCP(6443)
	metricsPort    = contract.TCP(8443)
	visibilityPort = contract.TCP(8082)
	webhookPort    = contract.TCP(9443)
	dnsPorts       = []contract.Port{contract.UDP(5353), contract.TCP(5353), contract.UDP(53), contract.TCP(53)}
)

func trafficSpecs() {
	It("K-NET-1 lets DNS reach openshift-dns and no other resolver", Label("traffic", "required"), func(ctx SpecContext) {
		cells := traffic.Probe(ctx, traffic.From(both).To("dns", "other-resolvers").On(dnsPorts...))
		Expect(cells).To(traffic.BeAsExpected())
		cells.SkipUnlessAnyOpen()
	})

	It("K-NET-1 gets real DNS answers over UDP and TCP", Label("traffic", "required"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		checks.DNSAnswers(ctx, both, "dns")
	})

	It("K-NET-2 reaches the API server on 6443, and no other port of its node", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx, traffic.From(both).To("control-plane").On(traffic.SweepPorts(ctx)...))).To(traffic.BeAsExpected())
	})

	It("K-NET-3 admits only the monitoring namespaces to 8443", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx,
			traffic.From(everyone).To(both).On(metricsPort),
			traffic.From("monitoring").To(both).On(traffic.AndNearMisses(metricsPort)...),
		)).To(traffic.BeAsExpected())
	})

	It("K-NET-4 lets 8443 out only to the monitoring namespaces", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx,
			traffic.From(both).To(everyone).On(metricsPort),
			traffic.From(both).To("monitoring").On(traffic.AndNearMisses(metricsPort)...),
		)).To(traffic.BeAsExpected())
	})

	It("K-NET-5 admits pods of every namespace to the visibility port", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx,
			traffic.From("other-pods", manager, "outside").To(manager).On(traffic.AndNearMisses(visibilityPort)...),
		)).To(traffic.BeAsExpected())
	})

	It("K-NET-5 lets the manager out only to a port named visibility", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx, traffic.From(manager).To(everyone).On(traffic.AndNearMisses(visibilityPort)...))).To(traffic.BeAsExpected())
	})

	It("K-NET-6 admits only the API server's pods to the webhook", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx,
			traffic.From(everyone).To(manager).On(webhookPort),
			traffic.From("api-servers").To(manager).On(traffic.AndNearMisses(webhookPort)...),
		)).To(traffic.BeAsExpected())
	})

	It("K-NET-6 lets the manager out only to an API server's port named webhook-server", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx, traffic.From(manager).To(everyone).On(traffic.AndNearMisses(webhookPort)...))).To(traffic.BeAsExpected())
	})

	It("K-NET-7 denies all else, both ways, over TCP and UDP", Label("traffic", "required"), func(ctx SpecContext) {
		checks.DeniesAllElse(ctx)
	})

	It("K-NET-8 gives the operator neither the visibility nor the webhook allowance", Label("traffic", "expected"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx,
			traffic.From(everyone).To(operator).On(visibilityPort, webhookPort),
			traffic.From(operator).To(everyone).On(visibilityPort, webhookPort),
		)).To(traffic.BeAsExpected())
	})

	It("K-NET-8 leaves a pod with neither label unrestricted", Label("traffic", "expected"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx,
			traffic.From("neighbour").To("other-pods", "outside").On(traffic.AndNearMisses(webhookPort)...),
			traffic.From("other-pods", "outside").To("neighbour").On(traffic.AndNearMisses(webhookPort)...),
		)).To(traffic.BeAsExpected())
	})
}
