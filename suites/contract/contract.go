// Package contract holds any operator to a user's contract.
package contract

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// Specs declares a spec for each thing that the contract asks.
func Specs() {
	trafficSpecs(suite.Contract())
	platformSpecs(suite.Contract())
	answerSpecs(suite.Contract())
	objectSpecs(suite.Contract())
	installedSpecs()
	tlsSpecs(suite.Contract())
	podSpecs(suite.Contract())
	lifecycleSpecs(suite.Contract())
	upgradeSpecs(suite.Contract())
}

func objectSpecs(of *contract.Contract) {
	if len(of.Policies) > 0 {
		It("C-OBJ-1 has each policy, with the stated meaning", Label("objects", "required"), func(ctx SpecContext) {
			suite.Hold(suite.Within(ctx, suite.Converged, checks.Policies()))
		})
	}

	for _, name := range slices.Sorted(maps.Keys(of.Certificates)) {
		It("C-TLS-1 serves the certificate "+name+", in date and with the names that its callers use",
			Label("certificates", "required"), func(ctx SpecContext) {
				suite.Hold(suite.Within(ctx, suite.Converged, checks.Certificate(name)))
			})
	}

	if len(of.Conditions) > 0 {
		It("C-CON-1 reports each condition", Label("conditions", "required"), func(ctx SpecContext) {
			suite.Hold(suite.Within(ctx, suite.Converged, suite.Conditions(of.Conditions...)))
		})
	}
}
