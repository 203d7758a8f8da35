package traffic_test

import (
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/traffic"
)

// The contract says which of the cells are open. conformance.Declare gives such a spec its cluster.
func ExampleProbe() {
	ginkgo.It("SHOP-1 takes payments only from customers", ginkgo.Label("required"), func(ctx ginkgo.SpecContext) {
		cells := traffic.Probe(ctx, traffic.From(contract.Everyone).To("till").On(traffic.AndNearMisses(contract.TCP(8443))...))
		gomega.Expect(cells).To(traffic.BeAsExpected())
	})
}

func ExampleAndNearMisses() {
	fmt.Println(traffic.AndNearMisses(contract.TCP(8443)))
	// Output: [8443/TCP 8443/UDP 8444/TCP]
}
