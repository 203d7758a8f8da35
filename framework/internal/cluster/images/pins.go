// Package images gets the images of the cluster itself, built here or pulled, and makes wireproof's own.
package images

import (
	"maps"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
)

// Versions of the parts that a go.mod pins. A test holds them equal to it.
const (
	CiliumVersion      = "1.20.5"
	CertManagerVersion = "1.21.3"
	CoreDNSVersion     = "1.14.7"
	KubeRouterVersion  = "2.1.0"
)

// Versions of the parts of built images that come as packages.
const (
	BuiltKubernetes = "1.34.3"
	// kubeadm picks etcd's flags by this tag, so it must name the series that Debian ships.
	builtEtcdTag = "3.5.16-0"
)

const (
	ciliumModule       = "github.com/cilium/cilium"
	konnectivityModule = "sigs.k8s.io/apiserver-network-proxy"
)

// What the cluster's set-up takes from pinned modules, wherever the images come from.
var (
	CiliumChart     = ofCilium("install/kubernetes/cilium")
	CertManagerCRDs = gobuild.Upstream{PinnedBy: gobuild.PlatformModule, Module: "github.com/cert-manager/cert-manager", Path: "deploy/crds"}
)

// What built images take from pinned modules. Cilium's files are listed by their place in its image.
var (
	kindFiles   = gobuild.Upstream{PinnedBy: ".", Module: "sigs.k8s.io/kind", Path: "images/base/files"}
	CiliumFiles = map[string]gobuild.Upstream{
		"/var/lib/cilium/bpf": ofCilium("bpf"),
		"/init-container.sh":  ofCilium("images/cilium/init-container.sh"),
		"/install-plugin.sh":  ofCilium("plugins/cilium-cni/install-plugin.sh"),
		"/cni-uninstall.sh":   ofCilium("plugins/cilium-cni/cni-uninstall.sh"),
	}
)

// Upstreams lists all that the platform takes from pinned modules.
func Upstreams() []gobuild.Upstream {
	return slices.AppendSeq([]gobuild.Upstream{CiliumChart, CertManagerCRDs, kindFiles}, maps.Values(CiliumFiles))
}

func ofCilium(path string) gobuild.Upstream {
	return gobuild.Upstream{PinnedBy: gobuild.PlatformModule, Module: ciliumModule, Path: path}
}

// The programs that are compiled here, wherever the other images come from.
var (
	Agent = gobuild.Program{Name: "agent", Module: ".", Package: "./cmd/agent",
		Sources: []string{
			"cmd/agent", "framework/agent", "framework/internal/prove/agentapi", "framework/internal/kube/vacate",
			"framework/internal/prove/scan", "framework/internal/result/scanned", "framework/internal/text/tlsname",
		}}
	CertManager = gobuild.Program{Name: "cert-manager", Module: gobuild.PlatformModule, Package: "./cert-manager",
		Sources: []string{"cert-manager"}}
	KonnectivityServer = gobuild.Program{Name: "konnectivity-server", Module: gobuild.PlatformModule, Package: konnectivityModule + "/cmd/server"}
	KonnectivityAgent  = gobuild.Program{Name: "konnectivity-agent", Module: gobuild.PlatformModule, Package: konnectivityModule + "/cmd/agent"}
)

// The programs of built images. Those of Cilium's agent are listed by their place in its image.
var (
	coreDNS        = gobuild.Program{Name: "coredns", Module: gobuild.PlatformModule, Package: "./coredns", Sources: []string{"coredns"}}
	kubeRouter     = gobuild.Program{Name: "kube-router", Module: gobuild.PlatformModule, Package: "./kube-router", Sources: []string{"kube-router"}}
	ciliumOperator = ciliumProgram("cilium-operator-generic", "operator")
	CiliumPrograms = map[string]gobuild.Program{
		"/usr/bin/cilium-agent":   ciliumProgram("cilium-agent", "daemon"),
		"/usr/bin/cilium-dbg":     ciliumProgram("cilium-dbg", "cilium-dbg"),
		"/usr/bin/cilium-mount":   ciliumProgram("cilium-mount", "tools/mount"),
		"/opt/cni/bin/cilium-cni": ciliumProgram("cilium-cni", "plugins/cilium-cni"),
	}
)

func builtPrograms(withKubeRouter bool) []gobuild.Program {
	if withKubeRouter {
		return []gobuild.Program{Agent, coreDNS, kubeRouter}
	}
	programs := slices.AppendSeq([]gobuild.Program{ciliumOperator, coreDNS, Agent}, maps.Values(CiliumPrograms))
	slices.SortFunc(programs, func(a, b gobuild.Program) int { return strings.Compare(a.Name, b.Name) })
	return programs
}

// PlatformNeeds is what a new cluster takes from Go modules, whatever its suites.
func (m Maker) PlatformNeeds(withKubeRouter bool) (needs gobuild.Needs) {
	if m.Source == Build {
		needs = gobuild.Needs{Programs: builtPrograms(withKubeRouter), Upstreams: []gobuild.Upstream{kindFiles}}
	}
	if !withKubeRouter {
		needs.Upstreams = append(needs.Upstreams, CiliumChart)
	}
	return needs
}

func ciliumProgram(name, folder string) gobuild.Program {
	return gobuild.Program{
		Name: name, Module: gobuild.PlatformModule, Package: ciliumModule + "/" + folder,
		Tags:  "osusergo,ipam_provider_operator",
		Stamp: ciliumModule + "/pkg/version.ciliumVersion=" + CiliumVersion,
	}
}
