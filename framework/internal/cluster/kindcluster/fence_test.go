package kindcluster

import (
	"net/netip"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

// throughANode joins a pod and a gateway to a node, in network namespaces that lead nowhere else. It prints how many of a packet reach the far side.
const throughANode = `set -e
mount -t tmpfs none /run
ip netns add pod; ip netns add far
ip link add lxc type veth peer eth0 netns pod; ip link add eth0 type veth peer eth0 netns far
sysctl -qw net.ipv4.ip_forward=1
ip address add 10.244.1.1/24 dev lxc; ip link set lxc up; ip address add 10.89.0.2/24 dev eth0; ip link set eth0 up
ip -n pod address add 10.244.1.5/24 dev eth0; ip -n pod link set eth0 up; ip -n pod route add default via 10.244.1.1
ip -n far address add 10.89.0.1/24 dev eth0; ip -n far address add 10.89.0.3/24 dev eth0; ip -n far link set eth0 up
ip route add default via 10.89.0.1; ip route add 198.18.0.0/16 via 10.89.0.3
ip netns exec far nft 'add table ip t; add chain ip t c { type filter hook prerouting priority raw; }; add rule ip t c udp dport 53 counter'
nft "$1"
ip netns exec pod bash -c 'echo >/dev/udp/$0/53' "$2"
# A node's own refused call to both neighbours comes after that packet.
for next in 1 3; do ip netns exec far ip route replace default via 10.89.0.2; (echo >/dev/tcp/10.89.0.$next/1) 2>/dev/null || true; done
ip netns exec far nft list table ip t | grep -o 'packets [0-9]*'`

func TestTheFenceLetsNoPacketOfAPodReachOrPassTheGateway(t *testing.T) {
	if exec.Command("unshare", "--net", "nft", "list", "ruleset").Run() != nil {
		t.Skip("this needs root and nft")
	}
	nodes := []corev1.Node{{Spec: corev1.NodeSpec{PodCIDRs: []string{"10.244.1.0/24", "fd00:10:244:1::/64"}}}}
	fence := fenceRules([]netip.Addr{netip.MustParseAddr("10.89.0.1"), netip.MustParseAddr("fd01::1")}, nodes)
	// Both families' rules must load.
	anyPort := anyPortRules([]netip.Addr{netip.MustParseAddr("10.89.0.3"), netip.MustParseAddr("fd01::3")})
	for _, each := range []struct{ rules, to, want string }{
		{fence, "192.0.2.1", "packets 0"},
		{fence, "10.89.0.1", "packets 0"},
		{fence, "10.89.0.3", "packets 1"},
		{fence, "198.18.0.7", "packets 1"},
		{fence + noTable, "192.0.2.1", "packets 1"},
		{anyPort, "10.89.0.1", "packets 1"},
	} {
		printed, err := exec.CommandContext(t.Context(), "unshare", "--net", "--mount", "bash", "-c", throughANode, "bash", each.rules, each.to).CombinedOutput()
		NewWithT(t).Expect(strings.TrimSpace(string(printed)), err).To(Equal(each.want), "to %s: %s", each.to, printed)
	}
}
