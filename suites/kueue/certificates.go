package kueue

import (
	"context"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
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

	It("K-TLS-4 serves and trusts each certificate after its renewal",
		Label("certificates", "expected", "disruptive"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			renewal := willRenew(ctx, allCertificates...)
			renewal.Begin(ctx)
			suite.Await(ctx, "each renewed certificate is served and trusted", suite.CertificateServed, renewal.Finished)
		})

	It("K-TLS-5 refuses TLS 1.2 under the Modern profile",
		Label("certificates", "expected", "disruptive"), suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			setTLSProfile(ctx, contract.TLSSettings{Profile: contract.ModernProfile})
			suite.Await(ctx, "each port speaks only TLS 1.3", suite.WorkloadRolled, checks.InTurn(
				configured("tls", map[string]any{"minVersion": fromTLS13}),
				suite.RolledOut(managerDeployment()),
				negotiates(tlsSettings{MinVersion: fromTLS13}),
			))
		})

	It("K-TLS-6 accepts only the suites of a Custom profile, and warns of an unknown one",
		Label("certificates", "expected", "disruptive"), suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			warns := warnsAnew(ctx, "InvalidTLSCipherSuites")
			// Go serves HTTP/2 only with the first two. The default profile lacks the next two, and has four that are not here.
			setTLSProfile(ctx, contract.TLSSettings{MinVersion: fromTLS12, CipherSuites: []string{
				"ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-RSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES256-SHA", "ECDHE-RSA-AES256-SHA", generatedName(),
			}})
			expected := tlsSettings{MinVersion: fromTLS12, CipherSuites: []string{
				"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
				"TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA", "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
			}}
			suite.Await(ctx, "the configuration has the known suites, by IANA's names", suite.OperatorReacts, configured("tls", expected.section()))
			suite.Await(ctx, "the operator warns of the unknown suite", suite.OperatorReacts, warns)
			suite.Await(ctx, "each port accepts just those in TLS 1.2", suite.WorkloadRolled,
				checks.InTurn(suite.RolledOut(managerDeployment()), negotiates(expected)))
		})
}

func willRenew(ctx context.Context, names ...string) checks.Renewal {
	var work []suite.Check
	for _, name := range names {
		work = append(work, servedAndTrusted(name))
	}
	return health(ctx).WillRenew(ctx, checks.InTurn(work...), names...)
}
