package netpol

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Traffic is an exact set of connections in one direction, each a peer and a port. The zero value is empty.
type Traffic struct{ set set }

// Between is each of the peers on each of the ports. A port's name is the peer's, so it holds only pods that
// declare it: for ingress, see Ports.On.
func Between(peers Peers, ports Ports) Traffic {
	t := set{gaveUp: peers.set.gaveUp}
	for _, r := range peers.set.regions {
		if r.ports = ports.numbers; len(r.ports) > 0 {
			t.regions = append(t.regions, r)
		}
		for _, named := range ports.names {
			declaring := region{r.narrowed(key{portName, named.name}, present), r.holes}
			if declaring.ports = everyPort(named.protocol); r.class == podClass && len(declaring.ports) > 0 {
				t.regions = append(t.regions, declaring)
			}
		}
	}
	return Traffic{t}
}

// Union is the traffic in either set.
func (t Traffic) Union(other Traffic) Traffic { return Traffic{t.set.union(other.set)} }

// Intersect is the traffic in both sets.
func (t Traffic) Intersect(other Traffic) Traffic {
	return Traffic{new(solver).intersect(t.set, other.set)}
}

// Minus is the traffic that is not in other.
func (t Traffic) Minus(other Traffic) Traffic { return Traffic{new(solver).minus(t.set, other.set)} }

// Empty reports whether the set is known to hold no connection.
func (t Traffic) Empty() bool { return t.set.empty() }

// Err is set if an operation that led to t passed the limit on its steps. Such a set is never Empty, and nothing
// else that it says is exact.
func (t Traffic) Err() error {
	if t.set.gaveUp {
		return errTooComplex
	}
	return nil
}

// Contains reports whether the set holds a connection with a peer.
func (t Traffic) Contains(peer Endpoint, port int32, protocol corev1.Protocol) bool {
	return t.set.portsWith(&peer).overlaps(numbered(protocol, port, port))
}

// Parts describes the share that each peer of a rule has in each class: pods, nodes or the outside.
// They are not empty, and may overlap. Subtraction never adds to their number.
func (t Traffic) Parts() (parts []result.Traffic) {
	for _, r := range t.set.regions {
		part := result.Traffic{Peers: r.describePeers(), Ports: r.describePorts()}
		var lacking []string
		for _, hole := range r.holesInPorts() {
			hole.ports = hole.ports.intersect(r.ports)
			lacking = append(lacking, hole.describePorts()+" with "+hole.describeAsHole())
		}
		if len(lacking) > 0 {
			part.Ports += " (less " + some(prose.Distinct(lacking), "; ") + ")"
		}
		parts = append(parts, part)
	}
	return parts
}

// Describe sums up all the parts in two short phrases. It says so where not every peer has every port.
func (t Traffic) Describe() (peers, ports string) {
	var each []string
	var numbers portNumbers
	byPeers := map[string]string{}
	exceptions, named := false, false
	for _, r := range t.set.regions {
		each, numbers = append(each, r.describePorts()), numbers.union(r.ports)
		byPeers[r.describePeers()] += r.describePorts() + "\n"
		exceptions = exceptions || len(r.holesInPorts()) > 0
		named = named || len(r.portNames(present))+len(r.portNames(absent)) > 0
	}
	ports = describeNumbers(numbers)
	if named {
		ports = some(prose.Distinct(each), " or ")
	}
	if len(prose.Distinct(slices.Collect(maps.Values(byPeers)))) > 1 {
		ports += ", depending on the peer"
	} else if exceptions {
		ports += ", with exceptions"
	}
	return describeRegions(t.set.regions), ports
}

// holesInPorts are the holes that take only some of a peer's ports.
func (r region) holesInPorts() []region {
	return slices.DeleteFunc(slices.Clone(r.holes), r.losesPeersTo)
}

func (r region) losesPeersTo(hole region) bool {
	return r.ports.within(hole.ports) && !slices.ContainsFunc(hole.terms, func(t term) bool {
		return t.of == portName && r.values(t.key).overlaps(t.values.complement())
	})
}
