package health

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

const degraded = "Degraded"

// Tenant returns the phase and the Degraded condition of the default MaasTenantConfig.
func Tenant(spec v1alpha1.ConfigSpec, state platform.State) (string, metav1.Condition) {
	missing := slices.DeleteFunc(prerequisites(spec, state.Telemetry()), func(conditionType string) bool {
		return platform.IsTrue(state.Initialization, conditionType)
	})
	if len(missing) == 0 {
		return "Active", condition(degraded, metav1.ConditionFalse, "NoWarnings", "Telemetry is off or has all that it needs")
	}
	message := fmt.Sprintf("Telemetry needs these to be True in %s: %s", platform.Initialization, strings.Join(missing, ", "))
	return degraded, condition(degraded, metav1.ConditionTrue, "PrerequisitesWarning", message)
}

// prerequisites lists the conditions of DSCInitialization that telemetry depends on.
func prerequisites(spec v1alpha1.ConfigSpec, telemetry platform.Telemetry) []string {
	if !telemetry.Enabled {
		return nil
	}
	needed := []string{"PersesAvailable"}
	if !spec.UsageLogging {
		needed = append(needed, "LokiStackAvailable", "UsageLogsCollectorAvailable")
	}
	if spec.UsageMetricsDashboard {
		needed = append(needed, "MonitoringStackAvailable")
	}
	return needed
}
