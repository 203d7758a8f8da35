package kueue

import (
	"errors"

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
}
