package operand_test

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/operand"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

func TestDesired(t *testing.T) {
	type spec = v1alpha1.ConfigSpec
	const absent = "null"
	off, on := platform.Telemetry{}, platform.Telemetry{Enabled: true}
	for _, c := range []struct {
		name       string
		operand    operand.Operand
		spec       spec
		telemetry  platform.Telemetry
		has, lacks string
	}{
		{"policy with no spec", operand.EgressPolicy, spec{}, off, `"app.kubernetes.io/name":"maas-api"`, "Ingress"},
		{"policy disabled", operand.EgressPolicy, spec{MaasAPIEgressNetworkPolicy: v1alpha1.EgressPolicyDisabled}, off, absent, "spec"},
		{"interval with no spec", operand.LimitadorMonitor, spec{}, off, `"interval":"30s"`, absent},
		{"interval given", operand.LimitadorMonitor, spec{LimitadorScrapeInterval: "1m"}, off, `"interval":"1m"`, "30s"},
		{"logs without telemetry", operand.AccessLogs, spec{UsageLogging: true}, platform.Telemetry{CaptureUser: true}, absent, "spec"},
		{"logs by default", operand.AccessLogs, spec{}, on, `"data-science-usage-logs-collector.opendatahub.svc"`, "user_id"},
		{"logs with usageLogging", operand.AccessLogs, spec{UsageLogging: true}, on, `"usage-logs-collector.opendatahub.svc"`, "data-science"},
		{"logs with the user", operand.AccessLogs, spec{}, platform.Telemetry{Enabled: true, CaptureUser: true}, `"key":"user_id"`, absent},
		{"dashboard by default", operand.UsageDashboard, spec{}, on, absent, "spec"},
		{"dashboard without telemetry", operand.UsageDashboard, spec{UsageMetricsDashboard: true}, off, `"panels"`, absent},
	} {
		t.Run(c.name, func(t *testing.T) {
			content, err := c.operand.Desired(c.spec, c.telemetry)
			if err != nil {
				t.Fatal(err)
			}
			// The copy panics on a Go type that an unstructured object may not hold.
			text, err := json.Marshal(runtime.DeepCopyJSON(content))
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(string(text), c.has) || strings.Contains(string(text), c.lacks) {
				t.Errorf("want %s and no %s in %s", c.has, c.lacks, text)
			}
		})
	}
}
