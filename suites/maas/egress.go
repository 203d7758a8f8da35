package maas

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// egressSpecs follow the policy as a whole: its default, its removal and its repair.
func egressSpecs() {
	changing := changesConfig("traffic", "required")

	It("M-NET-1 lets maas-api reach DNS, the API server and all else by default", Label("traffic", "required"), func(ctx SpecContext) {
		needsDefaultEgress(ctx)
		suite.Await(ctx, "the policy exists", suite.Reconciled, policyMeets(governsEgress))
		reachesOnly(ctx, "the default", everything)
		// Nothing is beyond a rule that allows all. This lists the policy's openings for the report.
		traffic.EgressBeyond(ctx, api, networkingv1.NetworkPolicyEgressRule{})
	})

	It("M-NET-1 gets real DNS answers over UDP and TCP by default", Label("traffic", "required"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		needsDefaultEgress(ctx)
		checks.DNSAnswers(ctx, api, dns)
	})

	It("M-NET-1 selects maas-api, and lists DNS and the API ports beside allow-all", Label("objects", "expected"), func(ctx SpecContext) {
		needsDefaultEgress(ctx)
		suite.Await(ctx, "the policy is the default one", suite.Reconciled, suite.All(policyMeets(selectsBy(apiLabels())), policyMeets(hasDefaultRules)))
	})

	It("M-NET-1 opens everything with an empty spec and with none", changing, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		// With no policy at all everything is open too. Beside a deny-all, only the controller's policy can open it.
		createOwnPolicy(ctx)
		for _, spec := range []settings{{}, noSpec} {
			suite.Must(dropPolicy(ctx))
			reachesOnly(ctx, "Disabled beside a deny-all")
			configure(ctx, spec)
			reachesOnly(ctx, spec.String(), everything)
		}
	})

	It("M-NET-6 deletes only its own policy on Disabled, and brings it back on Managed", changing, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		own := createOwnPolicy(ctx, toDatabase)

		configure(ctx, settings{egressMode: disabled})
		reachesOnly(ctx, "Disabled beside a user's policy", databasePath)
		suite.Await(ctx, "the policy is deleted", suite.Reconciled, egressPolicy().isGone)
		awaitSeen(ctx)
		remains(ctx, "only the user's policy is left", suite.All(egressPolicy().isGone, untouched(own)))
		stillReachesOnly(ctx, "Disabled was seen", databasePath)

		configure(ctx, settings{egressMode: managed})
		reachesOnly(ctx, "Managed", everything)
		suite.Hold(egressPolicy().exists(ctx), untouched(own)(ctx))
	})

	It("M-NET-8 restores a deleted policy", changesConfig("traffic", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startRestricted(ctx)
		deleted := egressPolicy().mustRead(ctx)
		suite.Must(suite.Cluster().Delete(ctx, deleted))
		suite.Await(ctx, "the policy is back", suite.Reconciled, egressPolicy().meets(succeeds(deleted)))
		reachesOnly(ctx, "the restored policy", databasePath)
	})

	It("M-NET-8 restores an edited policy", changesConfig("traffic", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startRestricted(ctx)
		suite.Must(checks.Replace(ctx, egressPolicy().object(), "/spec/egress/-", map[string]any{}))
		suite.Await(ctx, "the added allow-all is taken out", suite.Reconciled, policyMeets(holds(0, rule{})))
		reachesOnly(ctx, "the restored policy", databasePath)
	})

	It("M-NET-8 leaves other pods of the namespace unrestricted",
		changesConfig("traffic", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			startRestricted(ctx)
			Expect(traffic.Probe(ctx, destinations(neighbour)...)).To(traffic.BeAsExpected())
		})
}

func needsDefaultEgress(ctx context.Context) {
	if spec := specOf(config.mustRead(ctx)); spec.hasRules() || spec[egressMode] == disabled {
		checks.SkipIfConfiguredDifferently("this Config does not ask for the default policy")
	}
}

// startFromDefault has the egress put back when the spec ends, and shows that everything is open before it changes.
func startFromDefault(ctx context.Context) {
	GinkgoHelper()
	found := borrowConfig(ctx)
	DeferCleanup(dropPolicy)
	if found.hasRules() {
		suite.Must(dropPolicy(ctx))
	}
	configure(ctx, settings{})
	suite.Await(ctx, "the policy exists", suite.Reconciled, egressPolicy().exists)
	reachesOnly(ctx, "the default", everything)
}

// startRestricted goes on from the default to a policy that opens only the database.
func startRestricted(ctx context.Context) {
	GinkgoHelper()
	startFromDefault(ctx)
	configure(ctx, settings{replacementRules: rules{toDatabase}})
	reachesOnly(ctx, "a replacement rule for the database", databasePath)
}

func apiLabels() labels.Set {
	set, err := labels.ConvertSelectorToLabelsMap(named("egress-policy-selector"))
	if err != nil {
		suite.Must(fmt.Errorf("names.egress-policy-selector: %w", err))
	}
	return set
}

// createOwnPolicy makes a user's policy for maas-api, with labels that a careless controller would take for its own.
func createOwnPolicy(ctx context.Context, egress ...rule) *unstructured.Unstructured {
	GinkgoHelper()
	return suite.Create(ctx, asJSON(networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: metav1.ObjectMeta{Namespace: egressPolicy().name.Key().Namespace, Name: "wireproof-users-own", Labels: apiLabels()},
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: apiLabels()},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
			Egress:      egress,
		},
	}))[0]
}

// untouched passes while a user's object is as it was.
func untouched(was *unstructured.Unstructured) suite.Check {
	return func(ctx context.Context) error {
		now := was.DeepCopy()
		if err := suite.Cluster().Get(ctx, client.ObjectKeyFromObject(was), now); err != nil {
			return fmt.Errorf("the user's %s: %w", was.GetKind(), err)
		}
		if now.GetUID() != was.GetUID() || now.GetGeneration() != was.GetGeneration() {
			return fmt.Errorf("the user's %s %s was changed or replaced", was.GetKind(), was.GetName())
		}
		return nil
	}
}
