package derive

import (
	"cmp"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
)

// need is one port that an allowance wants open to one peer.
type need struct {
	path string
	peer peer
	port contract.Port
	on   platform.ID
	// isLookup is set for one of the role dns.
	isLookup bool
	// shared are all the platforms that have a need with this peer and port.
	shared []platform.ID
}

func (n need) wanted() netpol.Traffic { return netpol.Between(n.peer.wanted, opening.PortSet(n.port)) }
func (n need) opened() netpol.Traffic { return netpol.Between(n.peer.matched, opening.PortSet(n.port)) }

// needsOf lists what the contract's allowances ask of one direction of a party, on one platform.
func (w writer) needsOf(on site, name string, direction networkingv1.PolicyType) (needs []need, err error) {
	pods := w.Members[name]
	for _, leg := range opening.Legs(pods[0], plan.ResolveAll(on.Contract, w.Contract.Allow)...) {
		if leg.Direction != direction {
			continue
		}
		peers, err := w.peersOf(leg.Far, direction, pods[0].Endpoint.Namespace)
		if err != nil {
			return nil, err
		}
		isLookup := direction == egress && leg.Far.Role != nil && leg.Far.Parties[0] == contract.DNS
		for _, peer := range peers {
			ports, err := w.portsOf(leg.Path, direction, pods, peer)
			if err != nil {
				return nil, fmt.Errorf("allow.%s.ports: %w", leg.Name, err)
			}
			for _, port := range ports {
				needs = append(needs, need{path: leg.Name, peer: peer, port: port, on: on.id, isLookup: isLookup})
			}
		}
	}
	return slices.DeleteFunc(needs, func(n need) bool { return n.wanted().Empty() }), nil
}

// portsOf turns a path's port names into numbers. On egress a name stays where no number of the path serves for it, since it is
// the peer's: a number would also open that port of the pods that call it something else.
func (w writer) portsOf(path plan.Path, direction networkingv1.PolicyType, pods []*party.Member, to peer) (ports []contract.Port, err error) {
	numbered := slices.DeleteFunc(slices.Clone(path.Ports), func(port contract.Port) bool { return port.Name != "" })
	isListed := func(number contract.Port) bool {
		return slices.ContainsFunc(numbered, func(port contract.Port) bool { return opening.PortSet(port).Has(number.Number, number.Protocol) })
	}
	targets := to.members
	if direction == ingress {
		targets = pods
	}
	for _, port := range path.Ports {
		if port.Name == "" {
			continue
		}
		numbers, known := declared(targets, port)
		switch namesWork := direction == egress && w.namesFailOn == ""; {
		case known && len(slices.DeleteFunc(slices.Clone(numbers), isListed)) == 0:
		case namesWork:
			ports = append(ports, port)
		case known:
			ports = append(ports, numbers...)
		case len(targets) > 0:
			return nil, fmt.Errorf("nothing shows which port %s calls %s: write its number, or give --dump", targets[0].Party, port.Name)
		case !netpol.Between(to.wanted, opening.PortSet(port)).Empty():
			return nil, fmt.Errorf("%s does not resolve the name %s safely, and a class has no number for it: write one",
				cmp.Or(w.namesFailOn, w.plugin.Name), port.Name)
		}
	}
	return append(ports, numbered...), nil
}

// declared returns the numbers that some pods give a name. Of a workload that is known only by its selector, they are not known.
func declared(pods []*party.Member, port contract.Port) (numbers []contract.Port, known bool) {
	for _, pod := range pods {
		if pod.Kind == party.RealPod && pod.Pod == nil {
			return nil, false
		}
		numbers = append(numbers, plan.Declared(pod, port)...)
	}
	return numbers, len(pods) > 0
}
