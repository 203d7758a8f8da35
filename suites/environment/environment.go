// Package environment shows that a cluster is fit to judge on. A failure here is never blamed on a subject.
package environment

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/traffic"
)

const (
	free   = "free"
	sealed = "sealed"
)

// Specs declares the suite.
func Specs() {
	It("ENV-1 runs pods on at least two nodes", Label("traffic", "required"), func(ctx SpecContext) {
		pods := traffic.Members(ctx, sealed)
		Expect(pods[0].Node()).NotTo(Equal(pods[1].Node()), "there is only one node for pods, and a node's traffic to its own pods always passes")
	})

	It("ENV-2 carries TCP and UDP between nodes where no policy applies", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx, traffic.From(free).To(free).On(contract.TCP(7000), contract.UDP(7000)))).To(traffic.BeAsExpected())
	})

	It("ENV-3 enforces ingress policy, on one node and across nodes, for TCP and UDP", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx, traffic.From(free).To(sealed).On(traffic.SweepPorts(ctx)...))).
			To(traffic.BeAsExpected(), "the network plugin does not enforce a known ingress policy")
	})

	It("ENV-4 enforces egress policy, on one node and across nodes, for TCP and UDP", Label("traffic", "required"), func(ctx SpecContext) {
		Expect(traffic.Probe(ctx, traffic.From(sealed).To(free).On(traffic.SweepPorts(ctx)...))).
			To(traffic.BeAsExpected(), "the network plugin does not enforce a known egress policy")
	})
}
