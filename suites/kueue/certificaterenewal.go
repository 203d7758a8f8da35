package kueue

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
)

func renewalSpecs() {
	// The real operator rolls the manager for a new caBundle.
	changes := suite.Changes(theCertificates, theManagers)
	var callsBeside []error

	It("K-TLS-4 serves and trusts each certificate after its renewal",
		Label("certificates", "expected"), changes, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			answeredBefore := webhookAnswers()(ctx) == nil
			if calls := renewWhileAdmitting(ctx, allCertificates...); answeredBefore {
				callsBeside = calls
			}
		})

	It("K-ADV-7 keeps admitting while the webhook's certificate is renewed",
		Label("certificates", "advisory"), changes, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			calls := callsBeside
			if len(calls) > 0 {
				suite.Notef("the calls were made while K-TLS-4 had all three certificates renewed")
			} else {
				checks.HeldBefore(webhookAnswers()(ctx))
				calls = renewWhileAdmitting(ctx, webhookCertificate)
			}
			suite.Notef("%d admission calls were made", len(calls))
			for i, outcome := range calls {
				if endedBeforeTheWebhook(outcome) {
					suite.Gap(fmt.Errorf("an admission call could not be made: %w", outcome))
					calls[i] = nil
				}
			}
			suite.AdviseKeyed("do not roll the manager when a caBundle changes, since it reloads its certificate; "+
				"or issue from a long-lived CA, so that no caBundle changes",
				suite.Keyed(webhookCertificate, failedCalls(calls)...)...)
		})
}

// renewWhileAdmitting fails the spec unless the renewed certificates come to work. It returns the outcome of each admission call meanwhile.
func renewWhileAdmitting(ctx context.Context, names ...string) []error {
	var work []suite.Check
	for _, name := range names {
		work = append(work, servedAndTrusted(name))
	}
	// The time in which all must stay steady is spent with the calls still going, and nothing is put back after it.
	healthy := health(ctx)
	healthy.Settled = nil
	renewal := healthy.WillRenew(ctx, checks.InTurn(work...), names...)
	return checks.CallsDuring(ctx, webhookAnswers(), func() {
		var still stillness
		renewal.Begin(ctx)
		suite.Await(ctx, "each renewed certificate is served and trusted", suite.CertificateServed, still.notes(renewal.Finished))
		suite.Gap(suite.Within(ctx, suite.SubjectHealthy, still.lasts(renewal.Finished)))
	})
}
