package plan

import (
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// sidesOf returns one side for the ordinary parties and classes among names, and one for each peer that plays a role among them.
func sidesOf(of *contract.Contract, names []string, playing func(platform.Platform, string) []platform.Peer) (sides []Side) {
	ordinary := sideOf(of, names)
	var roles []Side
	for _, name := range of.Expand(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == contract.Everyone })...) {
		if !of.IsRole(name) {
			continue
		}
		for _, peer := range playing(of.Platform(), name) {
			roles = append(roles, Side{Parties: []string{name}, Peers: peer.Peers(), Role: &peer})
		}
	}
	if !slices.Contains(names, contract.Everyone) {
		ordinary.Parties = slices.DeleteFunc(ordinary.Parties, of.IsRole)
	}
	if len(ordinary.Parties)+len(ordinary.Classes) > 0 || len(names) == 0 {
		sides = append(sides, ordinary)
	}
	return append(sides, roles...)
}

// Tolerated returns what is within a contract though wider than its roles: the narrowest standard rule for each of them,
// on each platform that it lists and on the one that it is judged on. One set of policies must suit them all.
func Tolerated(of *contract.Contract) (paths []Path) {
	for _, on := range append(of.Listed(), of.Platform()) {
		there := of.PlayedBy(on)
		for _, path := range slices.Concat(ResolveAll(there, of.Allow), ResolveAll(there, of.Unjudged)) {
			wide, isOfRole := widened(path, on)
			if isOfRole && !slices.ContainsFunc(paths, wide.sameAs) {
				paths = append(paths, wide)
			}
		}
	}
	paths = slices.Concat(paths, besideNodes(of), besideHosts(of))
	for i := range paths {
		paths[i].Widened = true
	}
	return paths
}

// besideNodes widens the allowed paths of a party of nodes, which a standard rule can name no better than it can a role.
func besideNodes(of *contract.Contract) (paths []Path) {
	hasNodes := func(side Side) bool {
		return of.HasRoles() && slices.ContainsFunc(side.Parties, func(name string) bool { return of.Parties[name].Nodes != "" })
	}
	const reason = "the narrowest standard rule for a node"
	anyone := Side{Peers: netpol.Anyone()}
	for _, path := range ResolveAll(of, of.Allow) {
		if hasNodes(path.From) {
			paths = append(paths, Path{Name: path.Name, Reason: reason, From: anyone, To: path.To, Ports: path.Ports})
		}
		if hasNodes(path.To) {
			paths = append(paths, Path{Name: path.Name, Reason: reason, From: path.From, To: anyone, Ports: path.Ports})
		}
	}
	return paths
}

// widened puts the narrowest rule in the place of a path's role. With a role at both ends, no policy is concerned.
func widened(path Path, on platform.Platform) (wide Path, isOfRole bool) {
	side := &path.To
	if path.From.Role != nil {
		side = &path.From
	}
	if (path.From.Role == nil) == (path.To.Role == nil) || side.Role.Place == platform.Unknown {
		return path, false
	}
	peer := *side.Role
	path.Reason = fmt.Sprintf("the narrowest standard rule for %s, which %s needs", peer.Name, on.ID)
	if side == &path.To && peer.Place == platform.InPods {
		path.Ports = withNames(path.Ports, peer)
	}
	*side = Side{Peers: peer.NarrowestPeers(), Role: &peer}
	return path, true
}

// withNames adds the names that a peer's pods declare for some ports. A rule may call them by those.
func withNames(ports []contract.Port, peer platform.Peer) []contract.Port {
	named := slices.Clone(ports)
	for i, port := range party.PortsOf(peer) {
		if name := peer.Ports[i].Name; name != "" && slices.Contains(ports, port) {
			named = append(named, contract.Port{Name: name, Protocol: port.Protocol})
		}
	}
	return named
}

func (p Path) sameAs(other Path) bool {
	return p.Name == other.Name && slices.Equal(p.Ports, other.Ports) && p.From.sameAs(other.From) && p.To.sameAs(other.To)
}

func (s Side) sameAs(other Side) bool {
	return slices.Equal(s.Parties, other.Parties) && s.Peers.Minus(other.Peers).Empty() && other.Peers.Minus(s.Peers).Empty()
}

// Excused returns the paths that may be open or closed: the contract's unjudged ones, then the Tolerated.
func Excused(of *contract.Contract) []Path {
	return append(ResolveAll(of, of.Unjudged), Tolerated(of)...)
}
