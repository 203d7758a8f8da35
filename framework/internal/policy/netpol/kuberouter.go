package netpol

import (
	"cmp"
	"net/netip"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
)

// wholeFamilyInIPSet is what kube-router writes for a /0, which an ipset cannot hold.
var wholeFamilyInIPSet = map[netip.Prefix][]netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/0"): {netip.MustParsePrefix("0.0.0.0/1"), netip.MustParsePrefix("128.0.0.0/1")},
	netip.MustParsePrefix("::/0"):      {netip.MustParsePrefix("2000::/3"), netip.MustParsePrefix("fd00::/8")},
}

// oneIPSet is the addresses of a rule's blocks, where the longest prefix decides, be it a block or any block's exception.
// Of two that are the same, the later does.
func oneIPSet(peers []networkingv1.NetworkPolicyPeer) (held addresses) {
	type member struct {
		netip.Prefix
		excepted bool
	}
	var members []member
	for _, peer := range peers {
		if peer.IPBlock == nil {
			continue
		}
		for i, text := range append([]string{peer.IPBlock.CIDR}, peer.IPBlock.Except...) {
			prefix, err := netip.ParsePrefix(text)
			if err != nil {
				continue
			}
			written, whole := wholeFamilyInIPSet[prefix.Masked()]
			if !whole {
				written = []netip.Prefix{prefix}
			}
			for _, one := range written {
				members = append(members, member{one, i > 0})
			}
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.Bits(), b.Bits()) })
	for _, one := range members {
		if one.excepted {
			held = held.minus(addressesOf(one.Prefix))
		} else {
			held = held.union(addressesOf(one.Prefix))
		}
	}
	return held
}

// atOtherEnd returns what an entry also opens where one chain of rules serves both directions: a connection that it
// matches between two of the policy's own pods passes at both ends.
func (p Plugin) atOtherEnd(e entry) entry {
	mirror := e
	mirror.direction, mirror.reach, mirror.onlyOn = ingress, reach{peers: e.policy.subject}, &e.reach
	if e.direction == ingress {
		mirror.direction = egress
	}
	mirror.note = p.Name + " applies a rule at both ends of a connection between two pods that its policy selects; " +
		"a policy for each direction avoids that"
	return mirror
}

// appliesOn reports whether an entry counts for a pod that its policy selects.
func (e *entry) appliesOn(pod Endpoint) bool {
	return e.onlyOn == nil || e.onlyOn.peers.Contains(pod) || pod.IP.IsValid() && e.onlyOn.podsAt.contains(pod.IP)
}
