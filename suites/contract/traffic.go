package contract

import (
	"cmp"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/traffic"
)

func trafficSpecs(of *contract.Contract) {
	for _, name := range slices.Sorted(maps.Keys(of.Allow)) {
		path := of.Allow[name]
		It(cmp.Or(path.ID, "C-NET-1")+" allows "+name+", and denies its near misses", Label("traffic", "required"), func(ctx SpecContext) {
			cells := traffic.Await(ctx, "until the path is as expected", policyRealised, withNearMisses(path)...)
			Expect(cells).To(traffic.BeAsExpected())
			cells.SkipUnlessAnyOpen()
		})
	}

	if restricted := of.RestrictedParties(); len(restricted) > 0 {
		It("C-NET-2 denies all else, both ways, over TCP and UDP", Label("traffic", "required"), func(ctx SpecContext) {
			ports := traffic.SweepPorts(ctx)
			if len(ports) == 0 {
				ports = traffic.AndNearMisses(anyPort)
			}
			Expect(traffic.Await(ctx, "until all else is denied", policyRealised,
				traffic.From(contract.Everyone).To(restricted...).On(ports...).ExceptAllowed(),
				traffic.From(restricted...).To(contract.Everyone).On(ports...).ExceptAllowed(),
			)).To(traffic.BeAsExpected())
		})
	}
}

// anyPort is swept when neither the contract nor a pod names a port.
var anyPort = contract.TCP(8080)

// withNearMisses selects a path, and what differs from it only in the port, the source or the target.
func withNearMisses(path contract.Path) []traffic.Selection {
	exact := traffic.From(path.From...).To(path.To...).On(path.Ports...)
	selections := []traffic.Selection{
		exact,
		traffic.From(contract.Everyone).To(path.To...).On(path.Ports...).ExceptAllowed(),
		exact.To(contract.Everyone).ExceptAllowed(),
	}
	for _, port := range path.Ports {
		selections = append(selections, exact.On(traffic.AndNearMisses(port)...).ExceptAllowed())
	}
	return selections
}
