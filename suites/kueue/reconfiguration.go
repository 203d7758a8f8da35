package kueue

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// reconfigurationSpecs share the rollout back to the first configuration. None shares the one that it asks for, since it would then pass
// with an operator that rolls for only the other's change. Custom comes before Modern so that it changes the suites, and not the version too.
func reconfigurationSpecs(borrowed func(context.Context) *stillness) {
	changes := suite.Changes(theManagers, theConditions)
	// A late rollout for the last spec's change must not pass for the next one's.
	whenSteady := func(ctx context.Context) (rolledOut suite.Check) {
		still, rolledOut := borrowed(ctx), suite.RolledOut(managerDeployment())
		checks.HeldBefore(suite.Within(ctx, suite.WorkloadRolled, still.lasts(rolledOut)))
		return still.notes(rolledOut)
	}

	It("K-LIF-3 takes up BatchJob, rolls the manager and then suspends a queued Job",
		Label("lifecycle", "expected"), changes, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			frameworks := frameworksOf(suite.Get(ctx, singleton, theKueue()))
			if slices.Contains(frameworks, "BatchJob") {
				checks.SkipIfConfiguredDifferently("Kueue/cluster already lists BatchJob")
			}
			frameworks = append(frameworks, "BatchJob")
			expected, err := expectedConfiguration(frameworks, expectedTLS(ctx))
			suite.Must(err)
			name := newNamespace(ctx, managedNamespace)
			rolledOut := whenSteady(ctx)
			checks.HeldBefore(suite.Within(ctx, suite.CachesFilled, checks.InTurn(webhookAnswers(), jobSuspended(name, false))))
			before := suite.Pods(ctx, manager)

			suite.Hold(checks.Merge(ctx, theKueue(), frameworks, "spec", "config", "integrations", "frameworks"))
			suite.Await(ctx, "batch/job is in the configuration", suite.OperatorReacts, configured("integrations", expected["integrations"].(map[string]any)))
			suite.Await(ctx, "the manager has rolled", suite.WorkloadRolled, checks.InTurn(checks.Replaced(before), rolledOut))
			suite.Await(ctx, "the webhook suspends a queued Job", suite.OperatorReacts, jobSuspended(name, true))
		})

	It("K-TLS-6 accepts only the suites of a Custom profile, and warns of an unknown one",
		Label("certificates", "expected"), changes, suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			rolledOut, warns := whenSteady(ctx), warnsAnew(ctx, "InvalidTLSCipherSuites")
			// Go serves HTTP/2 only with the first two. The default profile lacks the other two, and has four that are not here.
			ciphers := []string{"ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-RSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES256-SHA", "ECDHE-RSA-AES256-SHA"}
			expected := tlsSettings{MinVersion: fromTLS12, CipherSuites: []string{
				"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
				"TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA", "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
			}}
			// The first change is also one of the profile's type, which must not cover for the second.
			checks.SetClusterTLS(ctx, contract.TLSSettings{MinVersion: fromTLS12, CipherSuites: ciphers[:2]})
			first := tlsSettings{MinVersion: fromTLS12, CipherSuites: expected.CipherSuites[:2]}
			suite.Await(ctx, "the configuration has the suites, by IANA's names", suite.OperatorReacts, configured("tls", first.section()))
			checks.SetClusterTLS(ctx, contract.TLSSettings{MinVersion: fromTLS12, CipherSuites: append(ciphers, generatedName())})
			suite.Await(ctx, "the configuration has the known ones of the new suites", suite.OperatorReacts, configured("tls", expected.section()))
			suite.Await(ctx, "the operator warns of the unknown suite", suite.OperatorReacts, warns)
			suite.Await(ctx, "each port accepts just those in TLS 1.2", suite.WorkloadRolled, checks.InTurn(rolledOut, negotiates(expected)))
		})

	It("K-TLS-5 refuses TLS 1.2 under the Modern profile",
		Label("certificates", "expected"), changes, suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			rolledOut := whenSteady(ctx)
			checks.SetClusterTLS(ctx, contract.TLSSettings{Profile: contract.ModernProfile})
			suite.Await(ctx, "each port speaks only TLS 1.3", suite.WorkloadRolled, checks.InTurn(
				configured("tls", map[string]any{"minVersion": fromTLS13}),
				rolledOut,
				negotiates(tlsSettings{MinVersion: fromTLS13}),
			))
		})
}

// borrowConfiguration has the Kueue and, where a spec may change it, the cluster's TLS profile put back.
func borrowConfiguration(ctx context.Context) *stillness {
	putBack := []suite.Check{checks.Borrow(ctx, suite.Get(ctx, singleton, theKueue()))}
	// An operator that ignores the Kueue's change must not be woken by the profile's.
	if integrations := sectionNow(ctx, "integrations"); len(integrations) > 0 {
		putBack = append(putBack, func(ctx context.Context) error {
			return suite.Within(ctx, suite.OperatorReacts, configured("integrations", integrations))
		})
	}
	if profile := checks.ClusterTLSObject(); suite.OwnCluster() && suite.Find(ctx, profile) {
		putBack = append(putBack, checks.Borrow(ctx, profile))
	}
	health(ctx).WillDisrupt(ctx, suite.All(putBack...))
	// Whatever ran before has waited until all was steady.
	first, err := readStanding(ctx)
	suite.Must(err)
	return &stillness{since: time.Now().Add(-staysHealthy), first: first}
}
