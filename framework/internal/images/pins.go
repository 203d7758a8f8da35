// Package images gets the images of the cluster itself, built here or pulled, and makes wireproof's own.
package images

import "github.com/wireproof/wireproof/framework/internal/source"

// Versions of the parts that a go.mod pins. A test holds them equal to it.
const (
	CiliumVersion      = "1.20.5"
	CertManagerVersion = "1.21.3"
	CoreDNSVersion     = "1.14.7"
)

// Versions of the parts of built images that come as packages.
const (
	BuiltKubernetes = "1.34.3"
	// kubeadm picks etcd's flags by this tag, so it must name the series that Debian ships.
	builtEtcdTag = "3.5.16-0"
)

const ciliumModule = "github.com/cilium/cilium"

// What the cluster's set-up takes from pinned modules, wherever the images come from.
var (
	CiliumChart     = source.Upstream{PinnedBy: source.PlatformModule, Module: ciliumModule, Path: "install/kubernetes/cilium"}
	CertManagerCRDs = source.Upstream{PinnedBy: source.PlatformModule, Module: "github.com/cert-manager/cert-manager", Path: "deploy/crds"}
)

// The programs that always come from this project.
var (
	Agent = source.Program{Name: "agent", Module: ".", Package: "./cmd/agent",
		Sources: []string{"cmd/agent", "framework/agent", "framework/internal/wire"}}
	CertManager = source.Program{Name: "cert-manager", Module: source.PlatformModule, Package: "./cert-manager",
		Sources: []string{"cert-manager"}}
)

var coreDNS = source.Program{Name: "coredns", Module: source.PlatformModule, Package: "./coredns", Sources: []string{"coredns"}}

func ciliumProgram(name, folder string) source.Program {
	return source.Program{
		Name: name, Module: source.PlatformModule, Package: ciliumModule + "/" + folder,
		Tags:  "osusergo,ipam_provider_operator",
		Stamp: ciliumModule + "/pkg/version.ciliumVersion=" + CiliumVersion,
	}
}
