package images

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"
)

// Pulled names the upstream images. Only kind's module gives a digest for its image.
func (m Maker) Pulled(nodeImage string) Platform {
	return Platform{
		Node:           cmp.Or(nodeImage, m.Mirrored("docker.io/"+defaults.Image)),
		Cilium:         m.Mirrored("quay.io/cilium/cilium:v" + CiliumVersion),
		CiliumOperator: m.Mirrored("quay.io/cilium/operator-generic:v" + CiliumVersion),
		CoreDNS:        m.Mirrored("registry.k8s.io/coredns/coredns:v" + CoreDNSVersion),
	}
}

// Mirrored returns an upstream reference as the mirror serves it.
func (m Maker) Mirrored(reference string) string {
	if m.Mirror == "" {
		return reference
	}
	_, repository, _ := strings.Cut(reference, "/")
	return strings.TrimSuffix(m.Mirror, "/") + "/" + repository
}
