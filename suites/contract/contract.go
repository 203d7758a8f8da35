// Package contract holds any operator to a user's contract.
package contract

import (
	"cmp"
	"context"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// Specs declares a spec for each thing that the contract asks.
func Specs() {
	trafficSpecs(suite.Contract())
	objectSpecs(suite.Contract())
}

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

func objectSpecs(of *contract.Contract) {
	if len(of.Policies) > 0 {
		It("C-OBJ-1 has each policy, with the stated meaning", Label("objects", "required"), func(ctx SpecContext) {
			suite.Hold(suite.Within(ctx, objectsCurrent, suite.Policies))
		})
	}

	for _, name := range slices.Sorted(maps.Keys(of.Certificates)) {
		It("C-TLS-1 serves the certificate "+name+", in date and with both names", Label("certificates", "required"), func(ctx SpecContext) {
			suite.Hold(suite.Within(ctx, objectsCurrent, func(ctx context.Context) error { return certificate.Check(ctx, of.Certificates[name]) }))
		})
	}

	if len(of.Conditions) > 0 {
		It("C-CON-1 reports each condition", Label("conditions", "required"), func(ctx SpecContext) {
			suite.Hold(suite.Within(ctx, objectsCurrent, suite.Conditions(of.Conditions...)))
		})
	}
}
