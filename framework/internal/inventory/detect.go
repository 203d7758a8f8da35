package inventory

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Asked is what the user said of the network. What is left empty is detected.
type Asked struct {
	Platform platform.ID   `json:"platform,omitempty"`
	Plugin   netpol.Plugin `json:"plugin,omitzero"`
	Stack    netpol.Stack  `json:"stack,omitempty"`
	// LaidOutAs is what a cluster of wireproof's own says that it is.
	LaidOutAs platform.ID `json:"-"`
}

// Network is the one answer to "which platform, and which plugin".
type Network struct {
	// Platform has no ID if none was asked for and nothing shows one.
	Platform platform.Platform
	// Note tells a report's reader why it is that platform. The plugin has its own.
	Note   string
	Plugin netpol.Plugin
	// IsAnother is set if a dump is from another platform than the one asked for, so that its own DNS and API server say nothing.
	IsAnother bool

	// usual fills in what the input does not show. It is the Platform, unless too little speaks for that.
	usual platform.Platform
}

// Notes says which platform and plugin were taken, and why, where that does not go without saying.
func (n Network) Notes() []string {
	return slices.DeleteFunc([]string{n.Note, n.Plugin.Note}, func(note string) bool { return note == "" })
}

// Names returns those of the platform and the plugin. Each is empty if none was taken.
func (n Network) Names() (ofPlatform, ofPlugin string) {
	if n.Plugin.ID != netpol.AsDocumented.ID {
		ofPlugin = n.Plugin.Name
	}
	return string(n.Platform.ID), ofPlugin
}

// HostNetworkNamespace is the one to whose labels OpenShift matches traffic from the host network.
const HostNetworkNamespace = "openshift-host-network"

// podsLookedAt bounds the pods that are read for signs of the plugin and for their addresses.
const podsLookedAt = 200

// signs are the objects that tell of a network. What may not be read, or was not collected, is no sign.
type signs struct {
	client.Reader
	live  bool
	nodes corev1.NodeList
	pods  corev1.PodList
	// openShift is the status of its Network configuration.
	openShift struct {
		NetworkType    string `json:"networkType"`
		ClusterNetwork []struct {
			CIDR string `json:"cidr"`
		} `json:"clusterNetwork"`
	}
}

// Detect returns the platform and the plugin of a cluster or a dump. A flag comes before a sign.
func Detect(ctx context.Context, reader client.Reader, asked Asked) Network {
	s := readSigns(ctx, reader)
	chosen := s.choosePlatform(ctx, asked)
	var network Network
	network.Platform, _ = platform.Parse(string(chosen.id))
	if chosen.why != "" {
		network.Note = fmt.Sprintf("the platform is %s, %s", chosen.id, chosen.why)
	}
	network.IsAnother = chosen.isAnother && !s.live
	if !chosen.byLayout {
		network.usual = network.Platform
	}
	var usual netpol.Plugin
	if len(network.usual.Plugins) == 1 && s.openShift.NetworkType == "" {
		usual = network.usual.Plugins[0]
	}
	network.Plugin = s.choosePlugin(ctx, asked, usual)
	return network
}

// choosePlugin returns it as it is set up there. With no sign of just one, it is the platform's usual one, or else policies
// are read as documented. On a cluster it is then Unknown.
func (s *signs) choosePlugin(ctx context.Context, asked Asked, usual netpol.Plugin) netpol.Plugin {
	site := s.site(ctx, asked.Stack)
	shown, sign := s.plugin(ctx)
	plugin := shown
	switch {
	case asked.Plugin.ID != "" && shown.ID != "" && asked.Plugin.ID != shown.ID:
		plugin = asked.Plugin
		plugin.Note = fmt.Sprintf("policies are read for %s, as --plugin asks, although %s", plugin.Name, sign)
	case asked.Plugin.ID != "":
		plugin = asked.Plugin
		plugin.Note = fmt.Sprintf("policies are read for %s, as --plugin asks", plugin.Name)
	case sign == "" && usual.ID != "":
		plugin = usual
		plugin.Unknown = s.live
		plugin.Note = fmt.Sprintf("policies are read for %s, which is usual on this platform; --plugin names another", plugin.Name)
	case shown.ID == "":
		plugin = netpol.AsDocumented
		// OpenShift's older plugin had this rule too.
		plugin.HostNetworkNamespace = s.hostNetworkNamespace(ctx)
		plugin.Unknown = s.live
		if s.live || sign != "" {
			plugin.Note = "policies are read as Kubernetes documents them, since " +
				cmp.Or(sign, "the network plugin was not recognised") + "; --plugin names it"
		}
	case !s.live || shown.ID != netpol.Cilium.ID && asked.LaidOutAs == "":
		plugin.Note = fmt.Sprintf("policies are read for %s, since %s", plugin.Name, sign)
	}
	if plugin.ID == netpol.Cilium.ID {
		plugin = s.withCiliumSettings(ctx, plugin)
	}
	if plugin.SelectsHostNetworkPods {
		site.HostNetworkPods, site.Unlisted = s.podsWhere(ctx, func(w *workload.Workload) bool { return w.HostNetwork })
	}
	return plugin.At(site)
}

func readSigns(ctx context.Context, reader client.Reader) *signs {
	_, isDump := reader.(*dump.Dump)
	s := &signs{Reader: reader, live: !isDump}
	_ = s.List(ctx, &s.nodes)
	_ = s.List(ctx, &s.pods, client.Limit(podsLookedAt))
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(s.openShiftStatus(ctx, "Network"), &s.openShift)
	return s
}

// openShiftStatus returns that of one kind of OpenShift's configuration, if there is any.
func (s *signs) openShiftStatus(ctx context.Context, kind string) map[string]any {
	key := client.ObjectKey{Name: "cluster"}
	config := kube.Object("config.openshift.io/v1", kind, key)
	_ = s.Get(ctx, key, config)
	status, _ := config.Object["status"].(map[string]any)
	return status
}

// plugin returns the one that there are signs of, with the sign. Of two, as in a migration, it returns neither.
func (s *signs) plugin(ctx context.Context) (_ netpol.Plugin, sign string) {
	switch cilium, ovn := s.ofCilium(ctx), s.ofOVNKubernetes(ctx); {
	case cilium != "" && ovn != "":
		return netpol.Plugin{}, "there are signs of two plugins: " + cilium + ", and " + ovn
	case cilium != "":
		return netpol.Cilium, cilium
	case ovn != "":
		return netpol.OVNKubernetes, ovn
	default:
		return s.byAgent(ctx)
	}
}

// byAgent finds the plugins that show only in the labels of their agents. Beside Cilium, kube-router only routes.
func (s *signs) byAgent(ctx context.Context) (_ netpol.Plugin, sign string) {
	for _, known := range []struct {
		plugin netpol.Plugin
		agent  labels.Set
	}{
		{netpol.Calico, labels.Set{"k8s-app": "calico-node"}},
		{netpol.Antrea, labels.Set{"component": "antrea-agent"}},
		{netpol.KubeRouter, labels.Set{"k8s-app": "kube-router"}},
		{netpol.KubeNetworkPolicies, labels.Set{"k8s-app": "kube-network-policies"}},
	} {
		if s.has(ctx, &corev1.PodList{}, known.agent) {
			return known.plugin, "a pod is labelled " + known.agent.String()
		}
	}
	return netpol.Plugin{}, ""
}

// ofCilium takes neither its CRDs nor its policies for a sign: the first outlast it, and charts ship the second in case.
func (s *signs) ofCilium(ctx context.Context) string {
	found, err := s.hasAny(ctx, "cilium.io/v2", "CiliumEndpoint")
	agent := labels.Set{"k8s-app": "cilium"}
	switch {
	case found:
		return "there are CiliumEndpoints"
	case strings.EqualFold(s.openShift.NetworkType, "Cilium"):
		return "OpenShift's networkType is Cilium"
	case apierrors.IsForbidden(err):
		return "the API serves CiliumEndpoints"
	case !s.live && (s.has(ctx, &appsv1.DaemonSetList{}, agent) || s.has(ctx, &corev1.PodList{}, agent)):
		return "the input has Cilium's agent"
	default:
		return ""
	}
}

func (s *signs) ofOVNKubernetes(ctx context.Context) string {
	// ovn-kubernetes/ovn-kubernetes sets these in go-controller/pkg/util.
	const ofNodes, ofPods = "k8s.ovn.org/node-subnets", "k8s.ovn.org/pod-networks"
	switch {
	case s.openShift.NetworkType == "OVNKubernetes":
		return "OpenShift's networkType is OVNKubernetes"
	case s.openShift.NetworkType != "":
		return ""
	case slices.ContainsFunc(s.nodes.Items, func(node corev1.Node) bool { return metav1.HasAnnotation(node.ObjectMeta, ofNodes) }):
		return "a node has the annotation " + ofNodes
	case slices.ContainsFunc(s.pods.Items, func(pod corev1.Pod) bool { return metav1.HasAnnotation(pod.ObjectMeta, ofPods) }):
		return "a pod has the annotation " + ofPods
	}
	if _, err := s.hasAny(ctx, "k8s.ovn.org/v1", "EgressFirewall"); apierrors.IsForbidden(err) && len(s.nodes.Items) == 0 {
		return "the API serves k8s.ovn.org"
	}
	return ""
}

func (s *signs) has(ctx context.Context, list client.ObjectList, with labels.Set) bool {
	return s.List(ctx, list, client.MatchingLabels(with), client.Limit(1)) == nil && meta.LenList(list) > 0
}

func (s *signs) hasAny(ctx context.Context, apiVersion, kind string) (bool, error) {
	list := unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
	err := s.List(ctx, &list, client.Limit(1))
	return len(list.Items) > 0, err
}

// withCiliumSettings takes a block to match both nodes and pods if it is set to match either, which hides no opening.
func (s *signs) withCiliumSettings(ctx context.Context, plugin netpol.Plugin) netpol.Plugin {
	const setting = "policy-cidr-match-mode"
	for _, namespace := range []string{metav1.NamespaceSystem, "cilium"} {
		var config corev1.ConfigMap
		if s.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "cilium-config"}, &config) == nil && strings.TrimSpace(config.Data[setting]) != "" {
			plugin.BlocksOnlyOutside = false
			plugin.Note = "policies are read for Cilium with blocks that match nodes and pods, since its " + setting + " is set"
		}
	}
	return plugin
}

func (s *signs) site(ctx context.Context, asked netpol.Stack) netpol.Site {
	var texts []string
	for _, network := range s.openShift.ClusterNetwork {
		texts = append(texts, network.CIDR)
	}
	for i := 0; len(s.openShift.ClusterNetwork) == 0 && i < len(s.nodes.Items); i++ {
		texts = append(texts, s.nodes.Items[i].Spec.PodCIDRs...)
	}
	site := netpol.Site{HostNetworkNamespace: cmp.Or(s.hostNetworkNamespace(ctx), s.asForRouters(ctx))}
	var ofBlocks, ofPods []netip.Addr
	for _, text := range texts {
		if block, err := netip.ParsePrefix(text); err == nil {
			site.PodBlocks, site.AllPodBlocks, ofBlocks = append(site.PodBlocks, block), true, append(ofBlocks, block.Addr())
		}
	}
	var pods []netpol.Endpoint
	for i := range s.pods.Items {
		if pod := netpol.PodEndpoint(&s.pods.Items[i], nil); !pod.HostNetwork {
			pods, ofPods = append(pods, pod), append(ofPods, pod.IP, pod.OtherIP)
		}
	}
	site.Stack = cmp.Or(asked, netpol.StackOf(ofPods...), netpol.StackOf(ofBlocks...), netpol.IPv4Only)
	// The blocks say nothing of a family that is only assumed.
	site.AllPodBlocks = site.AllPodBlocks && slices.Contains([]netpol.Stack{site.Stack, netpol.DualStack}, netpol.StackOf(ofBlocks...))
	// A cluster's pods change, and are listed with its policies.
	site = site.Seeing(pods...)
	site.Pods = nil
	if !s.live {
		site.Pods, _ = s.podsWhere(ctx, func(w *workload.Workload) bool { return !w.HostNetwork })
	}
	return site
}

func (s *signs) hostNetworkNamespace(ctx context.Context) *netpol.Endpoint {
	var namespace corev1.Namespace
	if s.Get(ctx, client.ObjectKey{Name: HostNetworkNamespace}, &namespace) != nil {
		return nil
	}
	return &netpol.Endpoint{Namespace: HostNetworkNamespace, NamespaceLabels: namespace.Labels}
}

// asForRouters returns that namespace with the labels that OpenShift adds where its routers are on the host network.
func (s *signs) asForRouters(ctx context.Context) *netpol.Endpoint {
	routers, _ := workload.List(ctx, s.Reader, "openshift-ingress")
	if !slices.ContainsFunc(routers, func(router *workload.Workload) bool { return router.HostNetwork }) {
		return nil
	}
	return &netpol.Endpoint{Namespace: HostNetworkNamespace, NamespaceLabels: labels.Merge(netpol.OVNKubernetes.HostNetworkNamespace.NamespaceLabels,
		labels.Set{"policy-group.network.openshift.io/ingress": "", "network.openshift.io/policy-group": "ingress"})}
}
