package maas

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func conditionSpecs() {
	required, expected := changesConfig("conditions", "required"), changesConfig("conditions", "expected")

	It("M-CON-1 makes Ready follow the default AITenant and MaasTenantConfig", required, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		readyFollowsTenants(ctx, "", "")
	})

	It("M-CON-1 gives Ready the expected reasons", expected, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		readyFollowsTenants(ctx, named("reason-ready"), named("reason-not-ready"))
	})

	It("M-CON-1 lets no other tenant move Ready", expected, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		tenants := borrowTenants(ctx)
		tenants.await(ctx, "Ready is True", configHas(ready, isTrue, ""))
		other := addTenant(ctx)
		other.set(ctx, isFalse)
		tenants.await(ctx, "TenantsHealthy shows the other tenant", configHas(tenantsHealthy, isFalse, ""))
		remains(ctx, "Ready stays True beside a tenant that is not Ready", configHas(ready, isTrue, ""))

		other.set(ctx, isTrue)
		tenantReady().set(ctx, isFalse)
		tenants.await(ctx, "Ready is False while only the other tenant is Ready", configHas(ready, isFalse, ""))
	})

	It("M-CON-1 carries observedGeneration in Ready", expected, suite.Needs(suite.ACluster), func(ctx SpecContext) { followsGeneration(ctx, ready) })

	It("M-CON-2 tells all, some and no Ready tenants apart in TenantsHealthy", required, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		tenants := borrowOnlyTenant(ctx)
		other := addTenant(ctx)
		other.set(ctx, isFalse)
		tenants.await(ctx, "TenantsHealthy is False with one of two tenants Ready", configHas(tenantsHealthy, isFalse, ""))
		other.set(ctx, isTrue)
		tenants.await(ctx, "TenantsHealthy is True with both tenants Ready", configHas(tenantsHealthy, isTrue, ""))

		// Coming from True, the next False can only be that of this state.
		other.set(ctx, isFalse)
		tenants.await(ctx, "TenantsHealthy is False again", configHas(tenantsHealthy, isFalse, ""))
		some := stateOf(config.mustRead(ctx), tenantsHealthy)
		tenantReady().set(ctx, isFalse)
		tenants.await(ctx, "TenantsHealthy has a third state with no tenant Ready", suite.All(
			configHas(tenantsHealthy, isFalse, ""),
			config.meets(func(object *unstructured.Unstructured) error {
				if stateOf(object, tenantsHealthy) == some {
					return fmt.Errorf("has TenantsHealthy %s, just as with one of two Ready", some)
				}
				return nil
			})))
	})

	It("M-CON-2 gives TenantsHealthy the expected reasons", expected, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		tenants := borrowOnlyTenant(ctx)
		other := addTenant(ctx)
		for _, step := range []struct{ first, second, status, reason string }{
			{isTrue, isFalse, isFalse, "reason-tenants-degraded"},
			{isFalse, isFalse, isFalse, "reason-tenants-blocked"},
			{isFalse, isTrue, isFalse, "reason-tenants-degraded"},
			{isTrue, isTrue, isTrue, "reason-tenants-healthy"},
		} {
			tenantReady().set(ctx, step.first)
			other.set(ctx, step.second)
			tenants.await(ctx, fmt.Sprintf("TenantsHealthy follows tenants with Ready %s and %s", step.first, step.second),
				configHas(tenantsHealthy, step.status, named(step.reason)))
		}
	})

	It("M-CON-2 is healthy with no tenant", expected, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		tenants := borrowOnlyTenant(ctx)
		checks.Borrow(ctx, defaultTenant().object())
		suite.Must(suite.Cluster().Delete(ctx, defaultTenant().object()))
		tenants.await(ctx, "TenantsHealthy finds no tenant", configHas(tenantsHealthy, isTrue, named("reason-no-tenants")))
	})

	It("M-CON-2 carries observedGeneration in TenantsHealthy", expected, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		followsGeneration(ctx, tenantsHealthy)
	})
}

// configHas does not compare an empty reason.
func configHas(conditionType, status, reason string) suite.Check {
	return suite.Conditions(suite.Condition(config.object(), conditionType, status, reason))
}

func tenantReady() input { return input{defaultTenant(), ready} }

// borrowTenants makes the default AITenant and MaasTenantConfig Ready.
func borrowTenants(ctx context.Context) inputs {
	GinkgoHelper()
	return borrowInputs(ctx, tenantReady(), input{tenantConfig(), ready})
}

// borrowOnlyTenant is for a spec that must decide the state of every tenant.
func borrowOnlyTenant(ctx context.Context) inputs {
	GinkgoHelper()
	borrowed := borrowInputs(ctx, tenantReady())
	kind := metav1.TypeMeta{APIVersion: defaultTenant().apiVersion, Kind: defaultTenant().kind + "List"}
	all := suite.List(ctx, &metav1.PartialObjectMetadataList{TypeMeta: kind})
	if len(all.Items) > 1 {
		checks.SkipIfConfiguredDifferently(fmt.Sprintf("the cluster has %d tenants, and only the default one may be changed", len(all.Items)))
	}
	return borrowed
}

// addTenant makes a second tenant, with no status, until the spec ends.
func addTenant(ctx context.Context) input {
	GinkgoHelper()
	other := defaultTenant()
	other.name = contract.Name(other.name.Key().Namespace + "/wireproof-other")
	suite.Create(ctx, asJSON(other.object()))
	return input{other, ready}
}

func readyFollowsTenants(ctx context.Context, whenReady, whenNot string) {
	GinkgoHelper()
	tenants := borrowTenants(ctx)
	tenants.await(ctx, "Ready is True with both Ready", configHas(ready, isTrue, whenReady))
	for _, one := range tenants {
		for _, status := range []string{isFalse, unset} {
			one.set(ctx, status)
			tenants.await(ctx, fmt.Sprintf("Ready is False while %s is not Ready", one.of), configHas(ready, isFalse, whenNot))
			one.set(ctx, isTrue)
			tenants.await(ctx, fmt.Sprintf("Ready is True once %s is Ready again", one.of), configHas(ready, isTrue, whenReady))
		}
	}
}

func followsGeneration(ctx context.Context, conditionType string) {
	GinkgoHelper()
	borrowConfig(ctx)
	for _, interval := range []string{"41s", "42s"} {
		configure(ctx, settings{scrapeInterval: interval})
		suite.Await(ctx, conditionType+" is for the current generation", suite.Reconciled, config.meets(observed(conditionType)))
	}
}
