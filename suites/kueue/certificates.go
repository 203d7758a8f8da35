package kueue

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
)

func certificateSpecs() {
	for _, port := range []struct{ name, certificate, level string }{
		{"visibility", visibilityCertificate, "required"}, {"webhook", webhookCertificate, "expected"}, {"metrics", metricsCertificate, "expected"},
	} {
		It("K-TLS-1 serves the Secret's certificate on the "+port.name+" port, in date and with both names",
			Label("certificates", port.level), func(ctx SpecContext) {
				suite.Hold(checks.Certificate(port.certificate)(ctx))
			})
	}

	It("K-TLS-2 accepts the listed TLS versions and suites on each port, and refuses the rest",
		Label("certificates", "required"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			suite.Hold(negotiates(expectedTLS(ctx))(ctx))
		})

	It("K-TLS-3 gives the APIService a caBundle that is in date and for its Service", Label("certificates", "required"), func(ctx SpecContext) {
		expected := suite.Contract().Certificates[visibilityCertificate]
		bundles, err := apiServiceBundle(requiredVersion)(ctx, expected.Service)
		suite.Hold(err)
		err = bundles.Each(func(bundle certificate.Seen) error {
			certificate.Record(bundle)
			return bundle.CanVerify(expected.DNSNames()[0], suite.Now())
		})
		suite.Hold(suite.About("APIService", apiServiceName(requiredVersion), err))
	})

	It("K-TLS-3 verifies what is served with the APIService's caBundle", Label("certificates", "required"), func(ctx SpecContext) {
		err := certificate.Trusted(visibilityCertificate, apiServiceBundle(requiredVersion))(ctx)
		suite.Hold(suite.About("APIService", apiServiceName(requiredVersion), err))
	})

	It("K-TLS-3 verifies what is served with the caBundle of each webhook and conversion webhook", Label("certificates", "expected"), func(ctx SpecContext) {
		suite.Hold(certificate.Trusted(webhookCertificate, webhookBundles, certificate.ConversionBundles)(ctx))
	})
}
