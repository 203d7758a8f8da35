package netpol

import (
	"net/netip"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
)

// grant is one peer on one port. A nil peer or port stands for all of them.
type grant struct {
	peer *networkingv1.NetworkPolicyPeer
	port *networkingv1.NetworkPolicyPort
}

// Within reports whether the rules of r's direction among others, taken
// together, allow all that r does. All must be of one namespace.
func (r Rule) Within(others []Rule) bool {
	granted := grants(others, r.Direction)
	return !slices.ContainsFunc(grants([]Rule{r}, r.Direction), func(g grant) bool { return !g.within(granted) })
}

func grants(rules []Rule, direction networkingv1.PolicyType) []grant {
	var all []grant
	for _, rule := range rules {
		if rule.Direction != direction {
			continue
		}
		for _, peer := range eachOrAll(rule.Peers) {
			for _, port := range eachOrAll(rule.Ports) {
				all = append(all, grant{peer, port})
			}
		}
	}
	return all
}

func eachOrAll[T any](items []T) []*T {
	pointers := make([]*T, max(len(items), 1))
	for i := range items {
		pointers[i] = &items[i]
	}
	return pointers
}

// within reports whether others together allow all that g does.
func (g grant) within(others []grant) bool {
	for _, open := range portCases(g.port, others) {
		var peers []*networkingv1.NetworkPolicyPeer
		for _, other := range others {
			if other.port == nil || open(*other.port) {
				peers = append(peers, other.peer)
			}
		}
		if !peerWithin(g.peer, peers) {
			return false
		}
	}
	return true
}

// portCase tells whether a rule's port opens one particular port.
type portCase func(networkingv1.NetworkPolicyPort) bool

// portCases picks the ports that stand for all of port: cover can only lapse
// at its start, or just past the end of another range.
func portCases(port *networkingv1.NetworkPolicyPort, others []grant) []portCase {
	if port == nil {
		return []portCase{func(networkingv1.NetworkPolicyPort) bool { return false }}
	}
	protocol := Protocol(*port)
	if name, named := PortName(*port); named {
		return []portCase{func(p networkingv1.NetworkPolicyPort) bool {
			otherName, _ := PortName(p)
			first, last := portRange(p)
			return Protocol(p) == protocol && (otherName == name || first == 1 && last == maxPort)
		}}
	}
	number := func(n int32) portCase {
		return func(p networkingv1.NetworkPolicyPort) bool { return PortMatches(p, nil, n, protocol) }
	}
	first, last := portRange(*port)
	cases := []portCase{number(first)}
	for _, other := range others {
		if other.port == nil {
			continue
		}
		if _, end := portRange(*other.port); first <= end && end < last {
			cases = append(cases, number(end+1))
		}
	}
	return cases
}

func peerWithin(peer *networkingv1.NetworkPolicyPeer, others []*networkingv1.NetworkPolicyPeer) bool {
	if slices.Contains(others, nil) {
		return true
	}
	if peer == nil {
		return false
	}
	var blocks []*networkingv1.IPBlock
	var pods []labelSet
	for _, other := range others {
		if other.IPBlock != nil {
			blocks = append(blocks, other.IPBlock)
		} else {
			pods = append(pods, peerLabels(other))
		}
	}
	if peer.IPBlock != nil {
		return blockWithin(peer.IPBlock, blocks)
	}
	return peerLabels(peer).within(pods)
}

// peerLabels puts a peer's two selectors in one set. Being in the policy's own
// namespace counts as one more label.
func peerLabels(peer *networkingv1.NetworkPolicyPeer) labelSet {
	set := labelSet{}
	if peer.NamespaceSelector == nil {
		set["own namespace"] = valueSet{inverted: true}
	}
	return set.require("pod ", peer.PodSelector).require("namespace ", peer.NamespaceSelector)
}

// blockWithin tries the addresses at which a block or an exception starts or
// has just ended: nothing changes between them.
func blockWithin(block *networkingv1.IPBlock, others []*networkingv1.IPBlock) bool {
	if _, err := netip.ParsePrefix(block.CIDR); err != nil {
		return slices.ContainsFunc(others, func(other *networkingv1.IPBlock) bool { return other.CIDR == block.CIDR })
	}
	for _, edged := range append(slices.Clone(others), block) {
		for _, address := range edges(edged) {
			holds := func(b *networkingv1.IPBlock) bool { return blockContains(b, address) }
			if holds(block) && !slices.ContainsFunc(others, holds) {
				return false
			}
		}
	}
	return true
}

func edges(block *networkingv1.IPBlock) []netip.Addr {
	var addresses []netip.Addr
	for _, cidr := range append([]string{block.CIDR}, block.Except...) {
		prefix, err := netip.ParsePrefix(cidr)
		if err != nil {
			continue
		}
		octets := prefix.Addr().AsSlice()
		for bit := prefix.Bits(); bit < 8*len(octets); bit++ {
			octets[bit/8] |= 0x80 >> (bit % 8)
		}
		last, _ := netip.AddrFromSlice(octets)
		addresses = append(addresses, prefix.Masked().Addr(), last.Next())
	}
	return addresses
}
