package netpol

import (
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

// within reports whether others together allow all that g does. A rule with no ports also admits other
// protocols, so only another such rule covers it.
func (g grant) within(others []grant) bool {
	var granted Traffic
	for _, other := range others {
		if g.port != nil || other.port == nil {
			granted = granted.Union(other.traffic())
		}
	}
	return g.traffic().Minus(granted).Empty()
}

// traffic takes a port's name for an unknown number, whichever end declares it.
func (g grant) traffic() Traffic {
	peers := Anyone()
	if g.peer != nil {
		// No list of blocks is the same as anywhere, since not every plugin matches a block to a node.
		peers = Plugin{BlocksOnlyOutside: true}.peerOf(*g.peer, []term{{key{of: ownNamespace}, present}}).peers
	}
	if g.port == nil {
		return Between(peers, AllPorts())
	}
	name, named := PortName(*g.port)
	if !named {
		return Between(peers, portsOf(*g.port))
	}
	t := Between(peers, Ports{numbers: everyPort(Protocol(*g.port))})
	for i, r := range t.set.regions {
		t.set.regions[i].box = r.narrowed(key{portName, name}, present)
	}
	return t
}
