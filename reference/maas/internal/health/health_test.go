package health_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/health"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

type objects = []unstructured.Unstructured

func with(ref platform.Ref, status string, conditionTypes ...string) unstructured.Unstructured {
	var conditions []any
	for _, conditionType := range conditionTypes {
		conditions = append(conditions, map[string]any{"type": conditionType, "status": status})
	}
	object := ref.Object()
	object.Object["status"] = map[string]any{"conditions": conditions}
	return *object
}

var (
	otherTenant = platform.Ref{Namespace: "elsewhere", Name: platform.DefaultTenant.Name}

	defaultUp, defaultDown = with(platform.DefaultTenant, "True", "Ready"), with(platform.DefaultTenant, "False", "Ready")
	otherUp, otherDown     = with(otherTenant, "True", "Ready"), with(otherTenant, "Unknown", "Ready")
	configUp, configDown   = with(platform.DefaultTenantConfig, "True", "Ready"), with(platform.DefaultTenantConfig, "True", "Degraded")
)

func TestReady(t *testing.T) {
	const up, down = "True/AllOperandsReady", "False/OperandNotReady"
	for _, c := range []struct {
		name          string
		tenants       objects
		tenantConfig  unstructured.Unstructured
		problems      []error
		want, mention string
	}{
		{"both Ready", objects{defaultUp}, configUp, nil, up, ""},
		{"another tenant down", objects{otherDown, defaultUp}, configUp, nil, up, ""},
		{"only another tenant up", objects{otherUp, defaultDown}, configUp, nil, down, "AITenant ai-tenants/"},
		{"no tenant", nil, configUp, nil, down, "AITenant ai-tenants/"},
		{"tenant config not Ready", objects{defaultUp}, configDown, nil, down, "MaasTenantConfig"},
		{"no tenant config", objects{defaultUp}, unstructured.Unstructured{}, nil, down, "MaasTenantConfig"},
		{"a bad operand", objects{defaultUp}, configUp, []error{errors.New("bad rule")}, down, "bad rule"},
		{"an endless problem", objects{defaultUp}, configUp, []error{errors.New(strings.Repeat("é", 40000))}, down, "é"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := health.Ready(platform.State{Tenants: c.tenants, TenantConfig: c.tenantConfig}, c.problems)
			if string(got.Status)+"/"+got.Reason != c.want || !strings.Contains(got.Message, c.mention) || len(got.Message) > 32768 {
				t.Errorf("got %s/%s %.200q, want %s mentioning %q", got.Status, got.Reason, got.Message, c.want, c.mention)
			}
		})
	}
}

func TestTenantsHealthy(t *testing.T) {
	for _, c := range []struct {
		tenants objects
		want    string
	}{
		{nil, "True/NoTenantsFound"},
		{objects{defaultUp, otherUp}, "True/AllTenantsHealthy"},
		{objects{defaultUp, otherDown}, "False/TenantsDegraded"},
		{objects{defaultDown, otherDown}, "False/TenantsBlocked"},
		{objects{*otherTenant.Object()}, "False/TenantsBlocked"},
	} {
		if got := health.TenantsHealthy(c.tenants); string(got.Status)+"/"+got.Reason != c.want {
			t.Errorf("got %+v, want %s", got, c.want)
		}
	}
}

func TestTenantIsDegradedOnlyByWhatItNeeds(t *testing.T) {
	const perses, loki, collector, monitoring = "PersesAvailable", "LokiStackAvailable", "UsageLogsCollectorAvailable", "MonitoringStackAvailable"
	all := []string{perses, loki, collector, monitoring}
	for _, c := range []struct {
		name      string
		telemetry bool
		spec      v1alpha1.ConfigSpec
		needs     []string
	}{
		{"telemetry off", false, v1alpha1.ConfigSpec{UsageMetricsDashboard: true}, nil},
		{"telemetry on", true, v1alpha1.ConfigSpec{}, []string{perses, loki, collector}},
		{"usage logging", true, v1alpha1.ConfigSpec{UsageLogging: true}, []string{perses}},
		{"dashboard", true, v1alpha1.ConfigSpec{UsageMetricsDashboard: true}, all},
		{"both", true, v1alpha1.ConfigSpec{UsageLogging: true, UsageMetricsDashboard: true}, []string{perses, monitoring}},
	} {
		for i, missing := range all {
			t.Run(c.name+" without "+missing, func(t *testing.T) {
				state := platform.State{Initialization: with(platform.Initialization, "True", slices.Concat(all[:i], all[i+1:])...)}
				state.TenantConfig.Object = map[string]any{"spec": map[string]any{"telemetry": map[string]any{"enabled": c.telemetry}}}
				want, mention := "Active/False", ""
				if slices.Contains(c.needs, missing) {
					want, mention = "Degraded/True", missing
				}
				phase, got := health.Tenant(c.spec, state)
				if phase+"/"+string(got.Status) != want || !strings.Contains(got.Message, mention) {
					t.Errorf("got %s %+v, want %s", phase, got, want)
				}
			})
		}
	}
}
