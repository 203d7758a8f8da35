package netpol

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Plugin is where a network plugin departs from Kubernetes as documented, which is the zero value.
type Plugin struct {
	// ID is what --plugin calls it, and Name what a report does.
	ID, Name string
	// BlocksOnlyOutside keeps a block of addresses from matching a pod or a node.
	BlocksOnlyOutside bool
	// ForwardedIsOutside makes what a node forwards under its own address count as from outside the cluster, and not from the node.
	ForwardedIsOutside bool
	// FiltersBeforeRewriting shows a pod's policies the caller's own address where the pod's own node forwards the call.
	FiltersBeforeRewriting bool
	// UnlistedRulesAdmit and UnlistedRulesIsolate are what rules do in a direction that policyTypes leaves out.
	UnlistedRulesAdmit, UnlistedRulesIsolate bool
	// SelectsByIdentity makes a pod selector see the labels of Cilium's identity in place of the pod's own.
	SelectsByIdentity bool
	// ReadsOnlyPortNumbers takes a NetworkPolicy's port that has a name, or only a protocol, for every port of the protocol.
	// In a rule that also lists a number of that protocol, it opens nothing.
	ReadsOnlyPortNumbers bool
	// IgnoresSidecarPorts finds no name among the ports of an init container that keeps running.
	IgnoresSidecarPorts bool
	// UnfoundNamesOpenAll opens every port to a rule's selectors if it lists only names, and no destination that it selects has one.
	UnfoundNamesOpenAll bool
	// EgressNamesNeedSelector gives a name no effect towards a block, or in a rule with no peers.
	EgressNamesNeedSelector bool
	// NamesToAnyoneAreLocal makes an exception for the latter: it opens the numbers that pods of the policy's namespace give the name.
	NamesToAnyoneAreLocal bool
	// SharesIngressNames opens, on each pod that a policy selects, the numbers that any of them gives a name.
	SharesIngressNames bool
	// BlocksShareExceptions lets a block's exception take from the other blocks of its rule, unless they are narrower than it.
	BlocksShareExceptions bool
	// OneChainForBothEnds lets a rule of a policy of both types open both ends of a connection between two pods that it selects.
	OneChainForBothEnds bool
	// HostNetworkNamespace is a namespace of which the nodes count as members, in a NetworkPolicy's peer that has no podSelector.
	HostNetworkNamespace *Endpoint
	// SelectsHostNetworkPods makes a NetworkPolicy's peer that has a podSelector match such pods, and so their nodes.
	SelectsHostNetworkPods bool
	// LastAdminPriority, if set, is the last at which an AdminNetworkPolicy has any effect.
	LastAdminPriority int32
	// IgnoresClusterPolicies gives a ClusterNetworkPolicy no effect.
	IgnoresClusterPolicies bool
	// Unenforced gives, for each kind that the plugin cannot be trusted to enforce, the reason.
	Unenforced map[string]string

	// EnforcesLate is set if a pod starts before its policies are in force, and nothing in the API says when they are.
	EnforcesLate bool
	// Variant marks a reading that a comparison names only for a difference that no reading before it has.
	Variant bool

	// Site is the cluster that it runs in: see At.
	Site Site
	// Unknown marks the reading of a running cluster that may have any other plugin's.
	Unknown bool
	// Note tells a report's reader why this reading was chosen, unless that goes without saying.
	Note string
}

var (
	// AsDocumented is Kubernetes' own definition.
	AsDocumented = Plugin{ID: "documented", Name: "Kubernetes as documented"}

	// Cilium is version 1.20 with its default settings. The sources are files of github.com/cilium/cilium.
	Cilium = Plugin{
		ID: "cilium", Name: "Cilium",
		// CIDRSelector.Matches in pkg/policy/types/selector.go.
		BlocksOnlyOutside: true,
		// resolve_srcid_ipv4 in bpf/bpf_host.c.
		ForwardedIsOutside: true,
		// ParseNetworkPolicy in pkg/k8s/network_policy.go.
		UnlistedRulesAdmit: true, UnlistedRulesIsolate: true,
		// SanitizePodLabels in pkg/k8s/utils/utils.go, and defaultLabelPrefixCfg in pkg/labelsfilter/filter.go.
		SelectsByIdentity: true,
		// pkg/k8s has no parser for the first two, and EnableK8sClusterNetworkPolicy is off in pkg/defaults.
		Unenforced: map[string]string{
			adminKind:    "Cilium does not enforce this kind",
			baselineKind: "Cilium does not enforce this kind",
			clusterKind:  "Cilium enforces this kind only if enable-k8s-cluster-network-policy is set",
		},
	}

	// OVNKubernetes is master at 8871cd9ce, as OpenShift sets it up. This was read, and never run.
	// The sources are files under go-controller/pkg of github.com/ovn-kubernetes/ovn-kubernetes.
	OVNKubernetes = Plugin{
		ID: "ovn-kubernetes", Name: "OVN-Kubernetes",
		// addPortPolicy in ovn/gress_policy.go takes a name for port 0. Since da9b065ae, getProtocolPortsMap (now in
		// libovsdb/util) leaves 0 out of the protocol's list, and an empty list matches the whole protocol.
		ReadsOnlyPortNumbers: true,
		// createNetworkPolicy in ovn/base_network_controller_policy.go makes ACLs of every rule, and getPolicyType alone isolates.
		UnlistedRulesAdmit: true,
		// getPodIPs in ovn/addresssetmanager leaves them out only where useNamespaceAddrSet holds.
		SelectsHostNetworkPods: true,
		// ovnkSupportedPriorityUpperBound in ovn/controller/admin_network_policy. No file knows the newer kind.
		LastAdminPriority: 99, IgnoresClusterPolicies: true,
		// useNamespaceAddrSet in ovn/base_network_controller_policy.go, with the name and label that OpenShift gives it.
		HostNetworkNamespace: &Endpoint{Namespace: "openshift-host-network", NamespaceLabels: map[string]string{
			"policy-group.network.openshift.io/host-network": "",
		}},
		Unenforced: map[string]string{ciliumKind: onlyCilium, ciliumClusterwideKind: onlyCilium},
	}

	// KubeRouter is version 2.1.0, which was run. k3s ships a newer fork.
	// The sources are files under pkg/controllers/netpol of github.com/cloudnativelabs/kube-router.
	KubeRouter = Plugin{
		ID: "kube-router", Name: "kube-router", Variant: true,
		// grabNamedPortFromPod in policy.go.
		IgnoresSidecarPorts: true,
		// processIngressRules and processEgressRules take the empty result of processNetworkPolicyPorts for a rule with no ports.
		UnfoundNamesOpenAll: true,
		// processEgressRules, and buildNetworkPoliciesInfo for the namespace.
		EgressNamesNeedSelector: true, NamesToAnyoneAreLocal: true,
		// evalIPBlockPeer writes exceptions as "nomatch" members of the rule's one ipset.
		BlocksShareExceptions: true,
		// setupPodNetpolRules in pod.go jumps to the chain of such a policy whichever end the pod is.
		OneChainForBothEnds: true,
		// interceptPodInboundTraffic in pod.go filters in FORWARD, and a node masquerades after that.
		FiltersBeforeRewriting: true,
		// OnPodUpdate in pod.go only asks for a full sync.
		EnforcesLate: true,
		Unenforced:   onlyNetworkPolicies("kube-router does not enforce this kind"),
	}

	// Calico was read, and never run. K8sNetworkPolicyToCalico, in libcalico-go/lib/backend/k8s/conversion of
	// github.com/projectcalico/calico, keeps to the documentation. It finds a sidecar's ports since its pull request 8885.
	Calico = Plugin{
		ID: "calico", Name: "Calico", Variant: true,
		Unenforced: onlyNetworkPolicies("whether Calico enforces this kind depends on its version"),
	}

	// Antrea was read, and never run. The source is pkg/controller/networkpolicy/networkpolicy_controller.go of github.com/antrea-io/antrea.
	Antrea = Plugin{
		ID: "antrea", Name: "Antrea", Variant: true,
		// processNetworkPolicy.
		UnlistedRulesAdmit: true, UnlistedRulesIsolate: true,
		// podToGroupMember.
		IgnoresSidecarPorts: true,
		Unenforced:          onlyNetworkPolicies("Antrea does not enforce this kind by default"),
	}

	// KubeNetworkPolicies is what kindnet embeds. github.com/kubernetes-sigs/kube-network-policies was read at 5f81cc3, and never run.
	KubeNetworkPolicies = Plugin{
		ID: "kube-network-policies", Name: "kube-network-policies", Variant: true,
		// pkg/api/helper.go. The rest, in pkg/networkpolicy/networkpolicy.go, keeps to the documentation.
		IgnoresSidecarPorts: true,
		Unenforced:          onlyNetworkPolicies("kube-network-policies enforces this kind only in some builds, and not in kindnet"),
	}

	// VPCCNI is the policy agent of EKS, which was read, and never run. The sources are
	// github.com/aws/amazon-network-policy-controller-k8s at ecc7e6a, and github.com/aws/aws-network-policy-agent at c8619c0.
	VPCCNI = Plugin{
		ID: "vpc-cni", Name: "the Amazon VPC CNI", Variant: true,
		// Resolve, in the controller's pkg/resolvers/endpoints.go, takes every rule. The agent lets all pass only where there is none.
		UnlistedRulesAdmit: true, UnlistedRulesIsolate: true,
		// LookupContainerPortAndName in the controller's pkg/k8s/pod_utils.go.
		IgnoresSidecarPorts: true,
		// getIngressRulesPorts and convertToPolicyInfoPortForCIDRs in endpoints.go.
		SharesIngressNames: true, EgressNamesNeedSelector: true,
		// endpoints.go leaves them out of a policy's own pods, and not out of its peers.
		SelectsHostNetworkPods: true,
		// computePodSelectorEndpoints lists a pod only once it has an address.
		EnforcesLate: true,
		Unenforced:   onlyNetworkPolicies("the Amazon VPC CNI does not enforce this kind"),
	}
)

const onlyCilium = "only Cilium enforces this kind"

// onlyNetworkPolicies gives a reason for the admin kinds, and the usual one for Cilium's.
func onlyNetworkPolicies(reason string) map[string]string {
	return map[string]string{
		adminKind: reason, baselineKind: reason, clusterKind: reason,
		ciliumKind: onlyCilium, ciliumClusterwideKind: onlyCilium,
	}
}

// Plugins lists every reading that can be asked for by name.
func Plugins() []Plugin {
	return []Plugin{AsDocumented, Cilium, OVNKubernetes, KubeRouter, Calico, Antrea, KubeNetworkPolicies, VPCCNI}
}

// PluginIDs reads like "documented, cilium or ovn-kubernetes".
func PluginIDs() string {
	var ids []string
	for _, plugin := range Plugins() {
		ids = append(ids, plugin.ID)
	}
	return prose.List(ids, "or")
}

// ParsePlugin finds a plugin by its ID, whatever the case and the hyphens: OpenShift writes OVNKubernetes.
func ParsePlugin(id string) (Plugin, error) {
	bare := func(text string) string { return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "-", "") }
	for _, plugin := range Plugins() {
		if bare(plugin.ID) == bare(id) {
			return plugin, nil
		}
	}
	return Plugin{}, fmt.Errorf("%q is not %s", id, PluginIDs())
}

// notInIdentity matches the keys of a pod's labels that Cilium leaves out of its identity.
var notInIdentity = regexp.MustCompile(`^(io\.kubernetes|io\.cilium\.k8s|kubernetes\.io|k8s\.io|.*beta\.kubernetes\.io|topology\.kubernetes\.io|` +
	`statefulset\.kubernetes\.io/pod-name|apps\.kubernetes\.io/pod-index|batch\.kubernetes\.io/(job-completion-index|controller-uid)|` +
	`pod-template-(generation|hash)|controller-(revision-hash|uid)|annotation|etcd_node)`)
