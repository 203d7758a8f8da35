package checks

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// ResetStalledConnections is for after a spec has lifted a barrier of its own. It resets the connections from the API server's node
// to a party, which TCP would leave stalled for about as long again as the barrier stood.
// It only saves time, so it says nothing where it cannot: on an existing cluster, or under a kernel that cannot destroy a socket.
func ResetStalledConnections(ctx context.Context, party string) {
	onNode := ginkgorun.Current().ControlPlaneCommand
	if len(onNode) == 0 {
		return
	}
	ctx, cancel := wait.WithTimeout(ctx, wait.APIServer)
	defer cancel()
	var filter []string
	for _, text := range addressesOf(ctx, party) {
		if address, err := netip.ParseAddr(text); err == nil {
			filter = append(filter, "or", "dst", netip.PrefixFrom(address, address.BitLen()).String())
		}
	}
	// With no filter it would reset every connection of the node.
	if len(filter) > 0 {
		_, _ = process.Run(ctx, onNode[0], slices.Concat(onNode[1:], []string{"ss", "--kill", "--tcp"}, filter[1:])...)
	}
}

// addressesOf returns those of a party's pods and Services that can be read. A pod on the host network has none of its own.
func addressesOf(ctx context.Context, name string) (addresses []string) {
	party := suite.Contract().Parties[name]
	pods, _, _ := workload.Of(party).Replicas(ctx, suite.Objects())
	for _, pod := range pods {
		for _, address := range pod.Status.PodIPs {
			if !pod.Spec.HostNetwork {
				addresses = append(addresses, address.IP)
			}
		}
	}
	for _, named := range party.Services {
		var service corev1.Service
		if suite.Objects().Get(ctx, named.Name.Key(), &service) == nil {
			addresses = append(addresses, service.Spec.ClusterIPs...)
		}
	}
	return addresses
}
