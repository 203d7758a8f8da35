package contract

import (
	"context"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// disrupts labels a spec that breaks a subject of which only the contract is known. Its webhooks may stand in the way of any write.
func disrupts(labels ...string) Labels {
	return append(Label(labels...), suite.Changes(suite.TheCluster)...)
}

func lifecycleSpecs(of *contract.Contract) {
	labels, asked := disrupts("lifecycle", "required"), of.Lifecycle

	for _, name := range slices.Sorted(maps.Keys(asked.Renew)) {
		It("C-LIF-1 renews the certificate "+name+", and loses no call", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			checks.ContractHealth().RenewsWithoutLoss(ctx, name)
		})
	}

	if len(asked.Restore) > 0 {
		It("C-LIF-2 restores deleted policies, and their traffic", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			checks.ContractHealth().RestoresDeleted(ctx, asked.Restore, restrictedTraffic(ctx, of)...)
		})
		It("C-LIF-2 restores widened policies", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			checks.ContractHealth().RestoresWidened(ctx, asked.Restore, restrictedTraffic(ctx, of)...)
		})
	}

	for _, party := range asked.Restart {
		var restart checks.Restart
		It("C-LIF-3 works as before once the pods of "+party+" are restarted", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			restart = checks.ContractHealth().SurvivesRestart(ctx, party, restrictedTraffic(ctx, of)...)
		})
		It("C-LIF-5 keeps admitting writes while the pods of "+party+" are replaced in turn",
			disrupts("lifecycle", "advisory"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
				checks.ContractHealth().AdmitsDuringRestart(ctx, party, restart)
			})
	}

	if asked.Uninstall {
		It("C-LIF-4 leaves nothing when it is uninstalled", labels, suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			checks.ContractHealth().LeavesNothing(ctx)
		})
	}
}

// restrictedTraffic selects the open and the closed cells of every restricted party.
func restrictedTraffic(ctx context.Context, of *contract.Contract) []traffic.Selection {
	restricted := of.RestrictedParties()
	if len(restricted) == 0 {
		return nil
	}
	ports := traffic.SweepPorts(ctx)
	if len(ports) == 0 {
		return nil
	}
	return []traffic.Selection{
		traffic.From(contract.Everyone).To(restricted...).On(ports...),
		traffic.From(restricted...).To(contract.Everyone).On(ports...),
	}
}
