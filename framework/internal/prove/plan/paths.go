package plan

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// Path is a contract's path with its groups, classes and roles worked out.
type Path struct {
	// Name is its key in the contract. A spec's own path has none.
	Name, Reason string
	From, To     Side
	Ports        []contract.Port
	// Widened marks one that stands for the narrowest standard rule. It excuses no rule by name.
	Widened bool
}

// Side is one end of a path.
type Side struct {
	Parties []string
	Classes []contract.Class
	// Peers is the union of the classes, or anyone at all for the group "everyone".
	Peers netpol.Peers
	// Role is set for a side that is one of the platform's peers. Parties then names just its role, and Peers is that peer.
	Role *platform.Peer
}

// Resolve works out one path on the contract's platform. Each peer that plays a role in it gets a path of its own.
func Resolve(of *contract.Contract, name string, path contract.Path) (paths []Path) {
	for _, from := range sidesOf(of, path.From, party.Calling) {
		for _, to := range sidesOf(of, path.To, party.Called) {
			ports := path.Ports
			if len(ports) == 0 && to.Role != nil {
				ports = party.PortsOf(*to.Role)
			}
			paths = append(paths, Path{Name: name, Reason: path.Reason, From: from, To: to, Ports: ports})
		}
	}
	return paths
}

// ResolveAll works out a section of a contract, in the order of its names.
func ResolveAll(of *contract.Contract, section map[string]contract.Path) []Path {
	var paths []Path
	for _, name := range slices.Sorted(maps.Keys(section)) {
		paths = append(paths, Resolve(of, name, section[name])...)
	}
	return paths
}

func sideOf(of *contract.Contract, names []string) Side {
	side := Side{Parties: of.Expand(names...)}
	for _, name := range of.ClassesIn(names...) {
		side.Classes = append(side.Classes, of.Classes[name])
		side.Peers = side.Peers.Union(PeersOf(of.Classes[name]))
	}
	if slices.Contains(names, contract.Everyone) {
		side.Peers = netpol.Anyone()
	}
	return side
}

// PeersOf returns the set that a valid class stands for.
func PeersOf(class contract.Class) netpol.Peers {
	if class.Host != "" {
		return netpol.Host(class.Host)
	}
	if class.Namespace != "" {
		return PodsOf(class.Namespace, class.Pods)
	}
	if class.CIDR == "" {
		return netpol.Pods(class.Namespaces, class.Pods)
	}
	var holes []netip.Prefix
	for _, hole := range class.Except {
		holes = append(holes, netip.MustParsePrefix(hole))
	}
	return netpol.Block(netip.MustParsePrefix(class.CIDR), holes...)
}

// PodsOf returns the pods of one namespace that a selector matches.
func PodsOf(namespace string, pods *metav1.LabelSelector) netpol.Peers {
	return netpol.Pods(&metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}, pods)
}

// Names reports whether the side names a member's party.
func (s Side) Names(member *party.Member) bool {
	return slices.Contains(s.Parties, member.Party) && (s.Role == nil || member.Part != nil && s.Role.IsAmong(member.Part.Peer))
}

// Holds reports whether the side names a member's party, or has the member in a class. A role is only its own members.
func (s Side) Holds(member *party.Member) bool {
	isRole := s.Role != nil && len(s.Parties) > 0
	return s.Names(member) || (!isRole && member.Absent == "" && s.Peers.Contains(member.Endpoint))
}

// seenFrom leaves only the classes of a side, for a peer that belongs to another instance.
func (s Side) seenFrom(pod, peer *party.Member) Side {
	if pod.IsOfAnotherInstance(peer) {
		s.Parties = nil
	}
	return s
}

// CoversEgress reports whether the path speaks of a connection as its source's policies see it.
// Allowing a class to call a workload opens that workload's ingress. A restricted pod in the class still needs an egress path of its own.
func (p Path) CoversEgress(from, to *party.Member, port contract.Port) bool {
	return p.From.Names(from) && p.hasPort(to, port) && p.To.seenFrom(from, to).Holds(to)
}

// CoversIngress is CoversEgress for the target's policies.
func (p Path) CoversIngress(from, to *party.Member, port contract.Port) bool {
	return p.To.Names(to) && p.hasPort(to, port) && p.From.seenFrom(to, from).Holds(from)
}

func (p Path) hasPort(target *party.Member, port contract.Port) bool {
	return slices.ContainsFunc(p.Ports, func(listed contract.Port) bool {
		if listed.Name != "" {
			return slices.Contains(Declared(target, listed), port)
		}
		return listed.Protocol == port.Protocol && listed.Number <= port.Number && port.Number <= max(listed.Number, listed.End)
	})
}

// Declared returns the ports that a member declares under a name.
func Declared(member *party.Member, named contract.Port) (ports []contract.Port) {
	for _, declared := range member.Endpoint.Ports {
		if declared.Name == named.Name && cmp.Or(declared.Protocol, corev1.ProtocolTCP) == named.Protocol {
			ports = append(ports, contract.Port{Number: declared.ContainerPort, Protocol: named.Protocol})
		}
	}
	return ports
}

// Samples returns the ports to probe for some of a path's: each itself, the ends of a range, or what the target declares under a name.
// With no target, a name gives none.
func Samples(target *party.Member, ports ...contract.Port) (samples []contract.Port) {
	for _, port := range ports {
		switch {
		case port.Name != "" && target != nil:
			samples = append(samples, Declared(target, port)...)
		case port.End != 0:
			first, last := contract.Port{Number: port.Number, Protocol: port.Protocol}, contract.Port{Number: port.End, Protocol: port.Protocol}
			samples = append(samples, first, last)
		case port.Name == "":
			samples = append(samples, port)
		}
	}
	return samples
}
