package contract

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func tlsSpecs(of *contract.Contract) {
	checks.ListenerSpecs()
	if of.TLS == nil {
		return
	}
	asked, labels := *of.TLS, Label("tls", "required")

	if asked.Any(contract.TLSSettings.AreFixed) {
		It("C-TLS-3 speaks the TLS that the contract asks for, on every replica", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			suite.Hold(checks.SpeaksTLS(asked)(ctx))
		})
	}

	if asked.Any(contract.TLSSettings.FollowCluster) {
		It("C-TLS-4 keeps to the cluster's TLS profile as it is now", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			checks.KeepsToClusterTLS(ctx, asked)
		})

		It("C-TLS-5 follows each change of the cluster's TLS profile",
			labels, disrupts(), suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
				checks.ContractHealth().FollowsClusterTLS(ctx, asked)
			})
	}
}
