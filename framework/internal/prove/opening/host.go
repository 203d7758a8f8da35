package opening

import (
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// Shortfall is the part of a path to a host that the policies are not known to open.
type Shortfall struct {
	Closed netpol.Traffic
	Cause  string
	// Unsure is set if it turns on the host's addresses, which are never looked up.
	Unsure bool
}

// ToHost sets a leg against the policies. A rule must have the host's name, or every public address.
func (w World) ToHost(leg Leg, name string, policies netpol.Policies) Shortfall {
	pod := leg.Pod.Endpoint
	wanted := leg.With(netpol.Host(name).Intersect(netpol.Public(pod.Stack())))
	open := policies.OpenToHost(pod, name, w.holdsLookups(policies.Watched(pod, name)))
	short := Shortfall{Closed: wanted.Minus(open), Cause: "no rule admits this host"}
	if short.Closed.Empty() {
		return Shortfall{}
	}
	if wanted.Minus(policies.OpenToHost(pod, name, true)).Empty() {
		short.Cause = "its toFQDNs admits nothing, since no DNS rule (rules.dns) lets Cilium see the lookup of this name"
		return short
	}
	for witness := range short.Closed.Witnesses() {
		onPort := PortSet(contract.Port{Number: witness.Port, Protocol: witness.Protocol})
		if open.Intersect(netpol.Between(netpol.Anyone().Over(pod.Family()), onPort)).Empty() {
			return short
		}
	}
	short.Unsure = true
	short.Cause = "a rule opens this port to some addresses, and the host's are not known: if they are the same, make the class that cidr"
	return short
}

// holdsLookups reports whether some traffic holds the questions to the DNS that pods ask first.
func (w World) holdsLookups(traffic netpol.Traffic) bool {
	resolver := w.Contract.Platform().DNS[0]
	port, ends := party.PortsOf(resolver)[0], []netpol.Endpoint{resolver.Endpoint()}
	if resolver.Place == platform.OnOwnNode && !traffic.Intersect(netpol.Between(resolver.Peers(), PortSet(port))).Empty() {
		return true
	}
	for _, address := range resolver.Addresses {
		ends = append(ends, resolver.At(address))
	}
	for _, member := range party.Present(w.Members[contract.DNS]) {
		if member.Plays(resolver.Place) {
			ends = append(ends, member.Endpoint)
		}
	}
	return slices.ContainsFunc(ends, func(end netpol.Endpoint) bool { return traffic.Contains(end, port.Number, port.Protocol) })
}
