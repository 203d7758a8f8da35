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
			// Each is renewed alone, or a rollout for one would cover for another that is never reloaded.
			renew(ctx, willRenew(ctx, metricsCertificate))
			renew(ctx, willRenew(ctx, visibilityCertificate))
			answeredBefore := webhookAnswers()(ctx) == nil
			if calls := renewWhileAdmitting(ctx); answeredBefore {
				callsBeside = calls
			}
		})

	It("K-ADV-7 keeps admitting while the webhook's certificate is renewed",
		Label("certificates", "advisory"), changes, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			calls := callsBeside
			if len(calls) > 0 {
				suite.Notef("the calls were made while K-TLS-4 had the certificate renewed")
			} else {
				checks.HeldBefore(webhookAnswers()(ctx))
				calls = renewWhileAdmitting(ctx)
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

// renewWhileAdmitting renews the webhook's certificate, and returns the outcome of each admission call meanwhile.
func renewWhileAdmitting(ctx context.Context) []error {
	renewal := willRenew(ctx, webhookCertificate)
	return checks.CallsDuring(ctx, webhookAnswers(), func() { renew(ctx, renewal) })
}

func willRenew(ctx context.Context, name string) checks.Renewal {
	healthy := health(ctx)
	// The renewal itself ends with the time in which all must stay steady, and nothing is put back after it.
	healthy.Settled = nil
	return healthy.WillRenew(ctx, servedAndTrusted(name), name)
}

// renew fails the spec unless the new certificate comes to work.
func renew(ctx context.Context, renewal checks.Renewal) {
	GinkgoHelper()
	var still stillness
	renewal.Begin(ctx)
	suite.Await(ctx, "the renewed certificate is served and trusted", suite.CertificateServed, still.notes(renewal.Finished))
	suite.Gap(suite.Within(ctx, suite.SubjectHealthy, still.lasts(renewal.Finished)))
}
