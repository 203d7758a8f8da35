package kindcluster

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

func TestOnlyTheFamilyChangesInKindsSettings(t *testing.T) {
	g, cluster := NewWithT(t), &Cluster{Name: "a", Dir: t.TempDir()}
	written, err := cluster.kindConfig(images.Platform{Kubeadm: &images.KubeadmTags{}}, "registry.test:5000")
	g.Expect(err).NotTo(HaveOccurred())
	for _, stack := range []netpol.Stack{netpol.IPv4Only, netpol.IPv6Only, netpol.DualStack} {
		var want, got v1alpha4.Cluster
		changed, err := withStack(written, stack)
		g.Expect([]error{err, yaml.UnmarshalStrict(written, &want), yaml.UnmarshalStrict(changed, &got)}).To(HaveEach(Succeed()))
		if want.Networking.IPFamily, want.Networking.APIServerAddress = v1alpha4.ClusterIPFamily(stack), "127.0.0.1"; stack == netpol.IPv6Only {
			want.KubeadmConfigPatches = append(want.KubeadmConfigPatches, "kind: KubeletConfiguration\nclusterDNS: [\"fd00:10:96::53\"]\n")
		}
		g.Expect(got).To(Equal(want))
		g.Expect(cluster.ipv6Subnet(stack).Addr().IsPrivate()).To(Equal(stack != netpol.IPv4Only))
	}
	g.Expect(cluster.ipv6Subnet(netpol.DualStack)).NotTo(Equal((&Cluster{Name: "b"}).ipv6Subnet(netpol.DualStack)))
}
