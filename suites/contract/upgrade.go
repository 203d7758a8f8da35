package contract

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

func upgradeSpecs(of *contract.Contract) {
	if of.Install.UpgradeFrom == nil {
		return
	}
	It("C-UPG-1 keeps each path as it was during an upgrade, and meets the contract after", disrupts("lifecycle", "required"),
		suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			checks.Upgrades(ctx)

			By("proving the contract's traffic")
			for _, name := range slices.Sorted(maps.Keys(of.Allow)) {
				Expect(traffic.Allowance(ctx, name)).To(traffic.BeAsExpected())
			}
			if len(of.RestrictedParties()) > 0 {
				checks.DeniesAllElse(ctx)
			}
		})
}
