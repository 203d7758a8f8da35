package checks

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// anyPort is swept when neither the contract nor a pod names a port.
var anyPort = contract.TCP(8080)

// DeniesAllElse fails the spec unless the restricted parties are closed to all that the contract does not grant. The arithmetic finds
// any rule that opens more, and the sweep finds what no rule shows, such as a network plugin that does not enforce.
func DeniesAllElse(ctx context.Context) {
	ginkgo.GinkgoHelper()
	restricted, ports := suite.Contract().RestrictedParties(), traffic.SweepPorts(ctx)
	if len(ports) == 0 {
		ports = traffic.AndNearMisses(anyPort)
	}
	sweep := traffic.Probe(ctx,
		traffic.From(contract.Everyone).To(restricted...).On(ports...).ExceptAllowed(),
		traffic.From(restricted...).To(contract.Everyone).On(ports...).ExceptAllowed(),
	)
	gomega.Expect(traffic.Openings(ctx).And(sweep)).To(traffic.BeAsExpected())
}
