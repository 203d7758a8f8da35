package operand

import (
	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

const (
	collectorCluster = "otel_als_cluster"
	otlpPort         = int64(4317)
)

func accessLogs(spec v1alpha1.ConfigSpec, telemetry platform.Telemetry) (Content, error) {
	if !telemetry.Enabled {
		return nil, nil
	}
	collector := "data-science-usage-logs-collector"
	if spec.UsageLogging {
		collector = "usage-logs-collector"
	}
	return Content{"spec": Content{
		"workloadSelector": Content{"labels": Content{"gateway.networking.k8s.io/gateway-name": "maas-default-gateway"}},
		"configPatches": []any{
			collectorPatch(collector + "." + monitoringNamespace + ".svc"),
			loggerPatch(telemetry.CaptureUser),
		},
	}}, nil
}

func collectorPatch(host string) Content {
	endpoint := Content{"address": Content{"socket_address": Content{"address": host, "port_value": otlpPort}}}
	return Content{
		"applyTo": "CLUSTER",
		"patch": Content{"operation": "ADD", "value": Content{
			"name":                   collectorCluster,
			"type":                   "STRICT_DNS",
			"http2_protocol_options": Content{},
			"load_assignment": Content{
				"cluster_name": collectorCluster,
				"endpoints":    []any{Content{"lb_endpoints": []any{Content{"endpoint": endpoint}}}},
			},
		}},
	}
}

func loggerPatch(captureUser bool) Content {
	attributes := []any{attribute("response_code", "%RESPONSE_CODE%"), attribute("subscription", "%REQ(X-MAAS-SUBSCRIPTION)%")}
	if captureUser {
		attributes = append(attributes, attribute("user_id", "%REQ(X-MAAS-USERNAME)%"))
	}
	logger := Content{"name": "envoy.access_loggers.open_telemetry", "typed_config": Content{
		"@type": "type.googleapis.com/envoy.extensions.access_loggers.open_telemetry.v3.OpenTelemetryAccessLogConfig",
		"common_config": Content{
			"log_name":     "maas-usage-log",
			"grpc_service": Content{"envoy_grpc": Content{"cluster_name": collectorCluster}},
		},
		"attributes": Content{"values": attributes},
	}}
	return Content{
		"applyTo": "NETWORK_FILTER",
		"match": Content{
			"context":  "GATEWAY",
			"listener": Content{"filterChain": Content{"filter": Content{"name": "envoy.filters.network.http_connection_manager"}}},
		},
		"patch": Content{"operation": "MERGE", "value": Content{"typed_config": Content{
			"@type":      "type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager",
			"access_log": []any{logger},
		}}},
	}
}

func attribute(key, format string) Content {
	return Content{"key": key, "value": Content{"string_value": format}}
}
