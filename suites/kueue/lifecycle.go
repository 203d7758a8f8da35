package kueue

import (
	"errors"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
)

func lifecycleSpecs() {
	It("K-LIF-1 refuses a Kueue with any other name", Label("lifecycle", "admission", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		twin := theKueue()
		twin.Object["spec"] = suite.Get(ctx, singleton, theKueue()).Object["spec"]
		// Validation comes before storage, so this shows that nothing but the name is wrong with the other.
		if _, err := checks.DryRun(ctx, twin); !apierrors.IsAlreadyExists(err) {
			suite.Must(errors.Join(errors.New("a copy of Kueue/cluster was not refused as a duplicate"), err))
		}
		twin.SetName("other")
		if _, err := checks.DryRun(ctx, twin); err == nil {
			Fail(`a Kueue named "other" was accepted`)
		} else if !apierrors.IsInvalid(err) && !apierrors.IsForbidden(err) {
			suite.Must(err)
		}
	})

	It("K-LIF-3 takes up BatchJob, rolls the manager and then suspends a queued Job",
		Label("lifecycle", "expected", "disruptive"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			saved := suite.Get(ctx, singleton, theKueue())
			if slices.Contains(frameworksOf(saved), "BatchJob") {
				checks.SkipIfConfiguredDifferently("Kueue/cluster already lists BatchJob")
			}
			frameworks := append(frameworksOf(saved), "BatchJob")
			expected, err := expectedConfiguration(frameworks, expectedTLS(ctx))
			suite.Must(err)
			name := newNamespace(ctx, managedNamespace)
			health(ctx).WillDisrupt(ctx, checks.Borrow(ctx, saved), webhookAnswers(), jobSuspended(name, false))
			before := suite.Pods(ctx, manager)

			suite.Hold(checks.Merge(ctx, theKueue(), frameworks, "spec", "config", "integrations", "frameworks"))
			suite.Await(ctx, "batch/job is in the configuration", suite.OperatorReacts, configured("integrations", expected["integrations"].(map[string]any)))
			suite.Await(ctx, "the manager has rolled", suite.WorkloadRolled, checks.InTurn(checks.Replaced(before), suite.RolledOut(managerDeployment())))
			suite.Await(ctx, "the webhook suspends a queued Job", suite.OperatorReacts, jobSuspended(name, true))
		})
}
