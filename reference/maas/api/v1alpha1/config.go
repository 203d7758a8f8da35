package v1alpha1

import (
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// ConfigName is the only name that a Config may have.
	ConfigName = "default"
	// DefaultScrapeInterval repeats the CRD's default, which an absent spec does not gain.
	DefaultScrapeInterval = "30s"
)

// EgressPolicyMode says who looks after the egress of maas-api.
// +kubebuilder:validation:Enum=Managed;Disabled
type EgressPolicyMode string

// The modes of the egress policy.
const (
	EgressPolicyManaged  EgressPolicyMode = "Managed"
	EgressPolicyDisabled EgressPolicyMode = "Disabled"
)

// Config holds the platform-wide settings of MaaS. It is the controller owner of every operand,
// so deleting it has them collected.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=maasconfig
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`,description="Whether the platform is ready"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'default'",message="Config name must be default"
type Config struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ConfigSpec   `json:"spec,omitempty"`
	Status ConfigStatus `json:"status,omitempty"`
}

// ConfigSpec is what the administrator asks for. Admission checks only the shape of egress rules;
// the controller holds a restricted policy to more, and reports a breach in the Ready condition.
//
// +kubebuilder:validation:XValidation:rule="!has(self.networkPolicyEgressRules) || self.networkPolicyEgressRules.all(r, (has(r.ports) && size(r.ports) > 0) || (has(r.to) && size(r.to) > 0))",message="each networkPolicyEgressRules entry must specify at least one port or one destination"
// +kubebuilder:validation:XValidation:rule="!has(self.networkPolicyAdditionalEgressRules) || self.networkPolicyAdditionalEgressRules.all(r, (has(r.ports) && size(r.ports) > 0) || (has(r.to) && size(r.to) > 0))",message="each networkPolicyAdditionalEgressRules entry must specify at least one port or one destination"
// +kubebuilder:validation:XValidation:rule="!has(self.maasApiEgressNetworkPolicy) || self.maasApiEgressNetworkPolicy != 'Disabled' || ((!has(self.networkPolicyEgressRules) || size(self.networkPolicyEgressRules) == 0) && (!has(self.networkPolicyAdditionalEgressRules) || size(self.networkPolicyAdditionalEgressRules) == 0))",message="networkPolicyEgressRules and networkPolicyAdditionalEgressRules must be unset when maasApiEgressNetworkPolicy is Disabled"
type ConfigSpec struct {
	// LimitadorScrapeInterval is how often Prometheus scrapes Limitador.
	// +kubebuilder:default="30s"
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	LimitadorScrapeInterval string `json:"limitadorScrapeInterval,omitempty"`

	// MaasAPIEgressNetworkPolicy is Managed to have the controller keep the policy
	// maas-api-egress-restrict, or Disabled to have it removed.
	// ---
	// The enum repeats that of the type, which gives the allOf of the specified schema.
	// +kubebuilder:default=Managed
	// +kubebuilder:validation:Enum=Managed;Disabled
	MaasAPIEgressNetworkPolicy EgressPolicyMode `json:"maasApiEgressNetworkPolicy,omitempty"`

	// NetworkPolicyEgressRules restricts maas-api to what it lists: not even DNS or the API server
	// is added. While it is empty, maas-api may reach everything.
	// +kubebuilder:validation:MaxItems=32
	NetworkPolicyEgressRules []networkingv1.NetworkPolicyEgressRule `json:"networkPolicyEgressRules,omitempty"`

	// NetworkPolicyAdditionalEgressRules come last in the policy, after the default rules or
	// those that replace them.
	// +kubebuilder:validation:MaxItems=32
	NetworkPolicyAdditionalEgressRules []networkingv1.NetworkPolicyEgressRule `json:"networkPolicyAdditionalEgressRules,omitempty"`

	// UsageLogging chooses where the gateway sends usage logs: usage-logs-collector if true,
	// else data-science-usage-logs-collector. It does not turn them on or off.
	// +kubebuilder:default=false
	UsageLogging bool `json:"usageLogging,omitempty"`

	// UsageMetricsDashboard asks for the Perses dashboard dashboard-3-maas-usage-admin. A tenant
	// with telemetry on is then Degraded while the monitoring stack is unavailable.
	// +kubebuilder:default=false
	UsageMetricsDashboard bool `json:"usageMetricsDashboard,omitempty"`
}

// ConfigStatus is what the controller last saw.
type ConfigStatus struct {
	// Conditions are Ready, for the default tenant and the operands, and TenantsHealthy, for all tenants.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ConfigList is a list of Config.
// +kubebuilder:object:root=true
type ConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Config `json:"items"`
}
