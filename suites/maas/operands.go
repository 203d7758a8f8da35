package maas

import (
	"cmp"
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
)

const defaultInterval = "30s"

func operandSpecs() {
	changing := changesConfig("objects", "required")

	It("M-OBJ-1 keeps the expected ServiceMonitor at the configured interval", Label("objects", "expected"), func(ctx SpecContext) {
		interval, _ := specOf(config.mustRead(ctx))[scrapeInterval].(string)
		suite.Await(ctx, "the ServiceMonitor has the interval of Config", suite.Reconciled,
			serviceMonitor().meets(scrapesEvery(cmp.Or(interval, defaultInterval))))
	})

	It("M-OBJ-1 takes each change of limitadorScrapeInterval to the ServiceMonitor", changing, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		borrowConfig(ctx)
		for _, interval := range []string{"45s", "1m30s"} {
			configure(ctx, settings{scrapeInterval: interval})
			suite.Await(ctx, "Limitador is scraped every "+interval, suite.Reconciled, serviceMonitor().meets(scrapesEvery(interval)))
		}
		configure(ctx, noSpec)
		suite.Await(ctx, "Limitador is scraped every 30s with no spec", suite.Reconciled, serviceMonitor().meets(scrapesEvery(defaultInterval)))
	})

	It("M-OBJ-2 keeps the expected EnvoyFilter with telemetry on",
		changesConfig("objects", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			borrowTelemetry(ctx)
			suite.Await(ctx, "the EnvoyFilter exists", suite.Reconciled, accessLogs().exists)
		})

	It("M-OBJ-2 exports usage logs to the collector that usageLogging chooses", changing, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		borrowConfig(ctx)
		borrowTelemetry(ctx)
		for _, other := range []settings{{usageLogging: false}, noSpec} {
			catchUp(ctx, settings{usageLogging: true})
			suite.Await(ctx, "logs go to "+legacyCollector+" with usageLogging true", suite.Reconciled, accessLogs().meets(exportsTo(legacyCollector)))
			configure(ctx, other)
			suite.Await(ctx, fmt.Sprintf("logs go to %s with %s", defaultCollector, other), suite.Reconciled, accessLogs().meets(exportsTo(defaultCollector)))
		}
	})

	It("M-OBJ-3 logs user_id only when captureUser is true", changing, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		borrowConfig(ctx)
		borrowTelemetry(ctx)
		for _, legacy := range []bool{false, true} {
			for _, without := range []map[string]any{{"captureUser": false}, {}} {
				setTelemetry(ctx, map[string]any{"enabled": true, "logs": map[string]any{"captureUser": true}})
				catchUp(ctx, settings{usageLogging: legacy})
				suite.Await(ctx, "the logs carry user_id with captureUser true", suite.Reconciled, accessLogs().meets(logsUser(true)))
				setTelemetry(ctx, map[string]any{"enabled": true, "logs": without})
				suite.Await(ctx, "the logs lack user_id with logs: "+asJSON(without), suite.Reconciled, accessLogs().meets(logsUser(false)))
			}
		}
	})

	It("M-OBJ-4 deploys and removes the dashboard with usageMetricsDashboard", changing, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		deployAndRemoveDashboard(ctx)
	})

	It("M-OBJ-4 leaves a user's copy of the dashboard alone", changing, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		deployAndRemoveDashboard(ctx)
		suite.Create(ctx, asJSON(usersDashboard()))
		own := dashboard().mustRead(ctx)
		catchUp(ctx, settings{usageDashboard: false})
		remains(ctx, "the user's copy stays while the dashboard is off", untouched(own))

		configure(ctx, settings{usageDashboard: true})
		awaitSeen(ctx)
		if own = suite.Get(ctx, dashboard().name, dashboard().object()); len(own.GetOwnerReferences()) > 0 {
			suite.Notef("turning the dashboard on takes over a user's copy, which the controller may then remove")
			return
		}
		configure(ctx, settings{usageDashboard: false})
		awaitSeen(ctx)
		remains(ctx, "the user's copy stays when the dashboard is turned off", untouched(own))
	})
}

func deployAndRemoveDashboard(ctx context.Context) {
	GinkgoHelper()
	asked := borrowConfig(ctx)[usageDashboard] == true
	if found, err := dashboard().read(ctx); err == nil && !asked && len(found.GetOwnerReferences()) == 0 {
		checks.SkipIfConfiguredDifferently(dashboard().String() + " is there unasked and with no owner, as a user's own is")
	}
	catchUp(ctx, settings{usageDashboard: true})
	suite.Await(ctx, "the dashboard is deployed", suite.Reconciled, dashboard().exists)
	configure(ctx, settings{usageDashboard: false})
	suite.Await(ctx, "the dashboard is removed", suite.Reconciled, dashboard().isGone)
}

func usersDashboard() map[string]any {
	object := dashboard().object().Object
	object["spec"] = map[string]any{"duration": "1h", "panels": map[string]any{}, "layouts": []any{}}
	return object
}
