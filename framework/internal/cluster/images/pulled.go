package images

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path"
	"strings"
)

// kind's own default is newer than any Kubernetes that this Cilium is tested with. kind v0.31.0 published this one.
const pulledNode = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48"

// ParseMirror reads [http://]HOST[/PREFIX]. It returns nil for no mirror.
func ParseMirror(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	withScheme := text
	if !strings.Contains(text, "://") {
		withScheme = "https://" + text
	}
	mirror, err := url.Parse(withScheme)
	if err != nil || mirror.Host == "" || mirror.User != nil || (mirror.Scheme != "https" && mirror.Scheme != "http") {
		return nil, fmt.Errorf("%q is not a mirror, which is written [http://]HOST[/PREFIX]", text)
	}
	if mirror.Hostname() == "localhost" || net.ParseIP(mirror.Hostname()).IsLoopback() {
		return nil, fmt.Errorf("the nodes pull from the mirror, and to them %s is their own loopback: "+
			"give an address of this machine that containers reach, such as Docker's 172.17.0.1 or host.docker.internal", mirror.Hostname())
	}
	return mirror, nil
}

// Pulled names the upstream images. Only the node image is pinned by digest.
// The engine pulls the node image from the mirror by name; the nodes send all their pulls there.
func Pulled(nodeImage string, mirror *url.URL) Platform {
	node := "docker.io/" + pulledNode
	if mirror != nil {
		node = path.Join(mirror.Host, mirror.Path, pulledNode)
	}
	return Platform{
		Node:           cmp.Or(nodeImage, node),
		Mirror:         mirror,
		Cilium:         "quay.io/cilium/cilium:v" + CiliumVersion,
		CiliumOperator: "quay.io/cilium/operator-generic:v" + CiliumVersion,
		KubeRouter:     "docker.io/cloudnativelabs/kube-router:v" + KubeRouterVersion,
		CoreDNS:        "registry.k8s.io/coredns/coredns:v" + CoreDNSVersion,
	}
}
