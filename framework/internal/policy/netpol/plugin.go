package netpol

import "regexp"

// Plugin is where a network plugin departs from Kubernetes as documented, which is the zero value.
type Plugin struct {
	Name string
	// BlocksOnlyOutside keeps a block of addresses from matching a pod or a node.
	BlocksOnlyOutside bool
	// EnforcesUnlistedRules makes rules isolate and admit in a direction that policyTypes leaves out.
	EnforcesUnlistedRules bool
	// SelectsByIdentity makes a pod selector see the labels of Cilium's identity in place of the pod's own.
	SelectsByIdentity bool
	// NameOpensEveryPort makes a NetworkPolicy's named port stand for every port of its protocol.
	NameOpensEveryPort bool
	// HostNetworkNamespace is a namespace of which the nodes count as members, in a NetworkPolicy's ingress
	// peer that selects no pod by label.
	HostNetworkNamespace *Endpoint
	// Unenforced gives, for each kind that the plugin cannot be trusted to enforce, the reason.
	Unenforced map[string]string
}

var (
	// AsDocumented is Kubernetes' own definition, and the default where the plugin is unknown.
	AsDocumented = Plugin{Name: "Kubernetes as documented"}

	// Cilium is version 1.20 with its default settings. The sources are files of github.com/cilium/cilium.
	Cilium = Plugin{
		Name: "Cilium",
		// CIDRSelector.Matches in pkg/policy/types/selector.go.
		BlocksOnlyOutside: true,
		// ParseNetworkPolicy in pkg/k8s/network_policy.go.
		EnforcesUnlistedRules: true,
		// SanitizePodLabels in pkg/k8s/utils/utils.go, and defaultLabelPrefixCfg in pkg/labelsfilter/filter.go.
		SelectsByIdentity: true,
		// pkg/k8s has no parser for the first two, and EnableK8sClusterNetworkPolicy is off in pkg/defaults.
		Unenforced: map[string]string{
			adminKind:    "Cilium does not enforce this kind",
			baselineKind: "Cilium does not enforce this kind",
			clusterKind:  "Cilium enforces this kind only if enable-k8s-cluster-network-policy is set",
		},
	}

	// OVNKubernetes is the plugin as OpenShift sets it up. This was read, and never run.
	OVNKubernetes = Plugin{
		Name: "OVN-Kubernetes",
		// addPortPolicy in go-controller/pkg/ovn/gress_policy.go never resolves a name. Older code opens every
		// port for it, and newer code none: the wider reading is the one that hides no opening.
		NameOpensEveryPort: true,
		// Pull requests 2093 and 3669 of ovn-kubernetes/ovn-kubernetes, with the name and label that OpenShift gives it.
		HostNetworkNamespace: &Endpoint{Namespace: "openshift-host-network", NamespaceLabels: map[string]string{
			"policy-group.network.openshift.io/host-network": "",
		}},
		Unenforced: map[string]string{
			ciliumKind:            "only Cilium enforces this kind",
			ciliumClusterwideKind: "only Cilium enforces this kind",
		},
	}
)

// notInIdentity matches the keys of a pod's labels that Cilium leaves out of its identity.
var notInIdentity = regexp.MustCompile(`^(io\.kubernetes|io\.cilium\.k8s|kubernetes\.io|k8s\.io|.*beta\.kubernetes\.io|topology\.kubernetes\.io|` +
	`statefulset\.kubernetes\.io/pod-name|apps\.kubernetes\.io/pod-index|batch\.kubernetes\.io/(job-completion-index|controller-uid)|` +
	`pod-template-(generation|hash)|controller-(revision-hash|uid)|annotation|etcd_node)`)
