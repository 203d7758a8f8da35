package footprint

import (
	"net/netip"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Grant reports whether an allowed path lets its sources use one of the cluster's services.
type Grant func(*contract.Contract, contract.Path) bool

// IsAllowed reads the contract, and never a policy: a workload that is not a restricted party may go anywhere.
func IsAllowed(of *contract.Contract, ref workload.Ref, grants Grant) (may, restricted bool) {
	for _, name := range of.RestrictedParties() {
		if workload.Of(of.Parties[name]) != ref {
			continue
		}
		restricted = true
		for _, path := range of.Allow {
			may = may || (slices.Contains(of.Expand(path.From...), name) && grants(of, path))
		}
	}
	return may || !restricted, restricted
}

func lists(path contract.Path, port contract.Port) bool {
	return slices.ContainsFunc(path.Ports, func(listed contract.Port) bool {
		return listed.Protocol == port.Protocol && listed.Number <= port.Number && port.Number <= max(listed.Number, listed.End)
	})
}

// leadsToRole reports whether a path goes to a built-in party, on one of the role's own ports.
func leadsToRole(of *contract.Contract, path contract.Path, role string) bool {
	return slices.ContainsFunc(plan.Resolve(of, "", path), func(one plan.Path) bool {
		isListed := func(port contract.Port) bool { return lists(contract.Path{Ports: one.Ports}, port) }
		return one.To.Role != nil && slices.Contains(one.To.Parties, role) && slices.ContainsFunc(party.PortsOf(*one.To.Role), isListed)
	})
}

// LeadsToDNS takes any resolver in the cluster, since a path to the wrong one is among the faults to be found.
func LeadsToDNS(of *contract.Contract, path contract.Path) bool {
	if leadsToRole(of, path, contract.DNS) {
		return true
	}
	listsNumber := func(number int32) bool { return lists(path, contract.UDP(number)) || lists(path, contract.TCP(number)) }
	ofDNS := slices.ContainsFunc([]int32{53, 5353}, listsNumber) ||
		slices.ContainsFunc(path.Ports, func(port contract.Port) bool { return port.Name == "dns" || port.Name == "dns-tcp" })
	return ofDNS && (slices.Contains(path.To, contract.Everyone) ||
		slices.ContainsFunc(of.ClassesIn(path.To...), func(name string) bool { return of.Classes[name].CIDR+of.Classes[name].Host == "" }) ||
		slices.ContainsFunc(of.Expand(path.To...), func(name string) bool { return of.Parties[name].Workload() != "" }))
}

// LeadsToAPIServer is the Grant of a cluster whose API servers are those given.
func LeadsToAPIServer(servers []workload.Target) Grant {
	holdsIt := func(class contract.Class) bool {
		return slices.ContainsFunc(servers, func(server workload.Target) bool {
			within := func(block string) bool { return block != "" && netip.MustParsePrefix(block).Contains(server.Address) }
			return within(class.CIDR) && !slices.ContainsFunc(class.Except, within)
		})
	}
	return func(of *contract.Contract, path contract.Path) bool {
		if leadsToRole(of, path, contract.APIServer) {
			return true
		}
		onItsPort := slices.ContainsFunc(servers, func(server workload.Target) bool { return lists(path, contract.TCP(server.Port)) })
		if slices.Contains(path.To, contract.Everyone) ||
			slices.ContainsFunc(of.ClassesIn(path.To...), func(name string) bool { return holdsIt(of.Classes[name]) }) {
			return onItsPort
		}
		// A policy sees the port behind the Service, so a path on 443 or 6443 alone, where it is the other, is a mistake that must show.
		isMeant := func(name string) bool {
			return of.Parties[name].Nodes == contract.ControlPlane || of.IsRole(name) && name == contract.APIServer
		}
		return (onItsPort || lists(path, contract.TCP(443)) || lists(path, contract.TCP(6443))) && slices.ContainsFunc(of.Expand(path.To...), isMeant)
	}
}
