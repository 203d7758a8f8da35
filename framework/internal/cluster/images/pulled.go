package images

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"
)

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
	return mirror, nil
}

// Pulled names the upstream images. Only kind's module gives a digest for its image.
// The engine pulls the node image from the mirror by name; the nodes send all their pulls there.
func Pulled(nodeImage string, mirror *url.URL) Platform {
	node := "docker.io/" + defaults.Image
	if mirror != nil {
		node = path.Join(mirror.Host, mirror.Path, defaults.Image)
	}
	return Platform{
		Node:           cmp.Or(nodeImage, node),
		Mirror:         mirror,
		Cilium:         "quay.io/cilium/cilium:v" + CiliumVersion,
		CiliumOperator: "quay.io/cilium/operator-generic:v" + CiliumVersion,
		CoreDNS:        "registry.k8s.io/coredns/coredns:v" + CoreDNSVersion,
	}
}
