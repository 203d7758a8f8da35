// Package operand describes the objects that a Config owns.
package operand

import (
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

const monitoringNamespace = "opendatahub"

// Content is the top-level fields of an object apart from its type and metadata.
type Content = map[string]any

// Operand is one object that the controller keeps or removes.
type Operand struct {
	platform.Ref
	// Desired returns what the object should hold, or nil if it should not exist.
	Desired func(v1alpha1.ConfigSpec, platform.Telemetry) (Content, error)
	// YieldsToUser leaves an existing object with no controller as it is. Otherwise it is taken over.
	YieldsToUser bool
}

// The operands.
var (
	EgressPolicy = Operand{
		Ref: platform.Ref{
			Kind:      networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy"),
			Namespace: "odh-ai-gateway-infra", Name: "maas-api-egress-restrict",
		},
		Desired: egressPolicy,
	}
	APIRole = Operand{
		Ref:     platform.Ref{Kind: rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), Name: "maas-api"},
		Desired: apiRole,
	}
	LimitadorMonitor = Operand{
		Ref: platform.Ref{
			Kind:      schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"},
			Namespace: monitoringNamespace, Name: "limitador-metrics",
		},
		Desired: limitadorMonitor,
	}
	AccessLogs = Operand{
		Ref: platform.Ref{
			Kind:      schema.GroupVersionKind{Group: "networking.istio.io", Version: "v1alpha3", Kind: "EnvoyFilter"},
			Namespace: "openshift-ingress", Name: "maas-model-access-logs",
		},
		Desired: accessLogs,
	}
	UsageDashboard = Operand{
		Ref: platform.Ref{
			Kind:      schema.GroupVersionKind{Group: "perses.dev", Version: "v1alpha1", Kind: "PersesDashboard"},
			Namespace: monitoringNamespace, Name: "dashboard-3-maas-usage-admin",
		},
		Desired: usageDashboard,
		// Taking over a user's copy would delete it when the dashboard is next turned off.
		YieldsToUser: true,
	}

	All = []Operand{EgressPolicy, APIRole, LimitadorMonitor, AccessLogs, UsageDashboard}
)
