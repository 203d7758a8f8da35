package kueue

import (
	"context"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

func driftSpecs() {
	healthPort := contract.TCP(8081)
	closed := []traffic.Selection{traffic.From("neighbour").To(manager).On(healthPort), traffic.From(manager).To("neighbour").On(healthPort)}

	It("K-LIF-2 restores deleted policies, and denies traffic again",
		Label("lifecycle", "expected"), suite.Changes(thePolicies), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			health(ctx).RestoresDeleted(ctx, policiesToTamperWith(ctx), closed...)
		})

	It("K-LIF-2 restores widened policies, and denies traffic again",
		Label("lifecycle", "expected"), suite.Changes(thePolicies), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			health(ctx).RestoresWidened(ctx, policiesToTamperWith(ctx), closed...)
		})
}

// policiesToTamperWith are all that exist, but for the operator's way to the API server, which K-ADV-4 takes.
func policiesToTamperWith(ctx context.Context) (names []contract.Name) {
	for _, name := range slices.Sorted(maps.Keys(suite.Contract().Policies)) {
		if name != apiPolicyName && suite.Find(ctx, thePolicy(contract.Name(name))) {
			names = append(names, contract.Name(name))
		}
	}
	return names
}
