package images

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheNamedVersionsAreThePinnedOnes(t *testing.T) {
	pinned, err := os.ReadFile("../../../../scripts/modules/platform/go.mod")
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	for module, version := range map[string]string{"cilium/cilium": CiliumVersion, "cert-manager/cert-manager": CertManagerVersion, "coredns/coredns": CoreDNSVersion,
		"cloudnativelabs/kube-router/v2": KubeRouterVersion} {
		g.Expect(string(pinned)).To(MatchRegexp(`\tgithub.com/%s v%s\s`, module, version))
	}
}

func TestAMirrorKeepsRepositoryAndDigest(t *testing.T) {
	mirror, _ := ParseMirror("mirror.test:5000/cache/")
	pulled := Pulled("", mirror)
	NewWithT(t).Expect(pulled.Node).To(MatchRegexp(`^mirror.test:5000/cache/kindest/node:v[0-9.]+@sha256:[0-9a-f]{64}$`))
}

func TestAMirrorThatNoNodeCanReachIsRefused(t *testing.T) {
	for _, mirror := range []string{"localhost:5000", "http://127.0.0.1:5000/cache", "[::1]"} {
		_, err := ParseMirror(mirror)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("their own loopback")), mirror)
	}
}

func TestThePulledKubernetesIsTheBuiltOne(t *testing.T) {
	NewWithT(t).Expect(Pulled("", nil).Node).To(HavePrefix("docker.io/kindest/node:v" + BuiltKubernetes + "@sha256:"))
}
