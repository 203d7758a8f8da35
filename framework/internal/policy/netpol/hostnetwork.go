package netpol

import (
	"net/netip"

	networkingv1 "k8s.io/api/networking/v1"
)

// On OVN-Kubernetes a node has two sorts of address. It is called at its own, and calls pods from that of its management port.
// A selector holds one sort, so it opens a way in both directions, and can be relied on in just one.
const (
	onlyOwnAddress = "OVN-Kubernetes matches a pod on the host network by its node's own address, " +
		"and a node usually calls pods from another, that of its management port"
	onlyManagementAddress = "OVN-Kubernetes matches the host-network namespace to the address of each node's management port, " +
		"and not to the node's own"
)

// withHostNetwork adds the nodes that the plugin matches to a NetworkPolicy's selectors.
func (p Plugin) withHostNetwork(r reach, peer networkingv1.NetworkPolicyPeer, direction networkingv1.PolicyType) reach {
	switch {
	case peer.IPBlock != nil:
	case peer.PodSelector == nil && p.HostNetworkNamespace != nil && r.peers.Contains(*p.HostNetworkNamespace):
		r.peers = r.peers.Union(AllNodes())
		if direction == egress {
			r.nodeDoubt = onlyManagementAddress
		}
	case peer.PodSelector != nil && p.SelectsHostNetworkPods:
		r.hostPods, r.unlisted = r.peers, r.peers.Intersect(p.Site.Unlisted)
		r.peers = r.peers.Union(r.nodesOfSelected(p.Site.hostPodsNear(r.hostPods)))
		if direction == ingress && p.HostNetworkNamespace != nil {
			r.nodeDoubt = onlyOwnAddress
		}
	}
	return r
}

func (r reach) selectsOnHost(pod Endpoint) bool {
	if !pod.HostNetwork {
		return false
	}
	pod.HostNetwork, pod.External, pod.Node = false, false, false
	return r.hostPods.Contains(pod)
}

// nodesOfSelected takes a pod whose address is not known to be on any node, or on any that runs the API server if it is one.
func (r reach) nodesOfSelected(pods []Endpoint) (nodes Peers) {
	var known []netip.Prefix
	for _, pod := range pods {
		switch {
		case !r.selectsOnHost(pod):
		case pod.IP.IsValid():
			known = append(known, pod.Blocks()...)
		case pod.APIServer:
			nodes = Nodes(true)
		default:
			return AllNodes()
		}
	}
	return nodes.Union(peersAt(addressesOf(known...), nodeClass))
}

// Blocks has one for each known address.
func (e Endpoint) Blocks() (blocks []netip.Prefix) {
	for _, address := range []netip.Addr{e.IP, e.OtherIP} {
		if address.IsValid() {
			blocks = append(blocks, netip.PrefixFrom(address, address.BitLen()))
		}
	}
	return blocks
}
