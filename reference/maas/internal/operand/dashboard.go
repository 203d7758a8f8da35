package operand

import (
	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

func usageDashboard(spec v1alpha1.ConfigSpec, _ platform.Telemetry) (Content, error) {
	if !spec.UsageMetricsDashboard {
		return nil, nil
	}
	query := Content{"kind": "TimeSeriesQuery", "spec": Content{"plugin": Content{
		"kind": "PrometheusTimeSeriesQuery",
		"spec": Content{"query": "sum(rate(authorized_hits[5m]))"},
	}}}
	return Content{"spec": Content{
		"display":  Content{"name": "MaaS usage"},
		"duration": "24h",
		"panels": Content{"tokens": Content{"kind": "Panel", "spec": Content{
			"display": Content{"name": "Tokens per second"},
			"plugin":  Content{"kind": "TimeSeriesChart", "spec": Content{}},
			"queries": []any{query},
		}}},
		"layouts": []any{Content{"kind": "Grid", "spec": Content{"items": []any{Content{
			"x": int64(0), "y": int64(0), "width": int64(24), "height": int64(8),
			"content": Content{"$ref": "#/spec/panels/tokens"},
		}}}}},
	}}, nil
}
