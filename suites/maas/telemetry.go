package maas

import (
	"context"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/suite"
)

// telemetrySpecs change one thing at a time, and each change flips the state, so a stale status cannot pass.
func telemetrySpecs() {
	labels := changesConfig("conditions", "required")

	It("M-CON-3 degrades a tenant with telemetry unless Loki, the collector and Perses are available",
		labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
			stack := borrowStack(ctx)
			for _, needed := range []input{stack.loki, stack.collector, stack.perses} {
				for _, status := range []string{isFalse, unset} {
					needed.set(ctx, status)
					stack.awaitDegraded(ctx, "without "+needed.conditionType)
					needed.set(ctx, isTrue)
					stack.awaitSound(ctx, "with "+needed.conditionType+" back")
				}
			}
			stack.perses.set(ctx, isFalse)
			stack.awaitDegraded(ctx, "without PersesAvailable")
			setTelemetry(ctx, map[string]any{"enabled": false})
			stack.awaitSound(ctx, "with telemetry off")
		})

	It("M-CON-3 counts only Perses when usageLogging is true", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		stack := borrowStack(ctx)
		stack.loki.set(ctx, isFalse)
		stack.collector.set(ctx, isFalse)
		stack.awaitDegraded(ctx, "without Loki and the collector")
		configure(ctx, settings{usageLogging: true})
		stack.awaitSound(ctx, "without them once usageLogging is true")
		stack.perses.set(ctx, isFalse)
		stack.awaitDegraded(ctx, "without PersesAvailable though usageLogging is true")
	})

	It("M-CON-4 degrades the phase without monitoring only when the dashboard is asked for", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		stack := borrowStack(ctx)
		phaseDegraded, phaseSound := tenantConfig().meets(phaseDegradedIs(true)), tenantConfig().meets(phaseDegradedIs(false))
		configure(ctx, settings{usageDashboard: true})
		stack.monitoring.set(ctx, isFalse)
		stack.await(ctx, "the phase is Degraded with the dashboard on and no monitoring", phaseDegraded)
		stack.monitoring.set(ctx, isTrue)
		stack.await(ctx, "the phase is not Degraded with monitoring back", phaseSound)
		stack.monitoring.set(ctx, isFalse)
		stack.await(ctx, "the phase is Degraded with monitoring gone again", phaseDegraded)
		configure(ctx, settings{usageDashboard: false})
		stack.await(ctx, "the phase is not Degraded with the dashboard off and no monitoring", phaseSound)
	})
}

// monitoringStack is the conditions of DSCInitialization that telemetry depends on.
type monitoringStack struct {
	inputs
	loki, collector, perses, monitoring input
}

// borrowStack starts a spec with telemetry on, default settings and everything available.
func borrowStack(ctx context.Context) monitoringStack {
	GinkgoHelper()
	stack := monitoringStack{
		loki:       input{initialization(), "LokiStackAvailable"},
		collector:  input{initialization(), "UsageLogsCollectorAvailable"},
		perses:     input{initialization(), "PersesAvailable"},
		monitoring: input{initialization(), named("monitoring-condition")},
	}
	stack.inputs = borrowInputs(ctx, stack.loki, stack.collector, stack.perses, stack.monitoring)
	borrowTelemetry(ctx)
	catchUp(ctx, settings{})
	stack.awaitSound(ctx, "with everything available")
	return stack
}

func (s monitoringStack) awaitDegraded(ctx context.Context, when string) {
	GinkgoHelper()
	s.await(ctx, "the tenant is Degraded "+when, tenantConfig().meets(degradedIs(true)))
}

func (s monitoringStack) awaitSound(ctx context.Context, when string) {
	GinkgoHelper()
	s.await(ctx, "the tenant is not Degraded "+when, tenantConfig().meets(degradedIs(false)))
}
