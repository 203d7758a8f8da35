package party

import (
	"context"
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Called returns the peers that answer for a role on a platform.
func Called(on platform.Platform, role string) []platform.Peer {
	if role == contract.DNS {
		return on.DNS
	}
	return on.APIServer
}

// Calling returns the peers that a role's calls come from on a platform.
func Calling(on platform.Platform, role string) []platform.Peer {
	if role == contract.DNS {
		return slices.DeleteFunc(slices.Clone(on.DNS), func(peer platform.Peer) bool { return peer.Place == platform.OnOwnNode })
	}
	return on.Callers
}

// PortsOf returns the ports that a peer is called on.
func PortsOf(peer platform.Peer) (ports []contract.Port) {
	for _, port := range peer.Ports {
		ports = append(ports, contract.Port{Number: port.ContainerPort, Protocol: port.Protocol})
	}
	return ports
}

// Part is what a member of a role does in it.
type Part struct {
	platform.Peer
	IsCalled, Calls bool
}

// partsOf returns each peer of a role once.
func partsOf(on platform.Platform, role string) (parts []Part) {
	called, calling := Called(on, role), Calling(on, role)
	for _, peer := range called {
		parts = append(parts, Part{Peer: peer, IsCalled: true, Calls: peer.IsAmong(calling...)})
	}
	for _, peer := range calling {
		if !peer.IsAmong(called...) {
			parts = append(parts, Part{Peer: peer, Calls: true})
		}
	}
	return parts
}

// roleMembers returns the members that find gives for each part of a role.
func (d Directory) roleMembers(role string, find func(Part) ([]*Member, error)) (all []*Member, err error) {
	on := d.Contract.Platform()
	for _, part := range partsOf(on, role) {
		var members []*Member
		if part.Place == platform.Unknown {
			members = lacking(role, fmt.Sprintf("it is not known how a policy sees %s on %s", part.Name, on.ID))
		} else if members, err = find(part); err != nil {
			return nil, err
		}
		for _, member := range members {
			member.Party, member.Part = role, &part
			member.Reserved = append(member.Reserved, PortsOf(part.Peer)...)
		}
		all = append(all, members...)
	}
	return all, nil
}

// Imagined returns a role's members as the contract's platform has them, whatever the cluster or the dump is.
func (d Directory) Imagined(role string, stack netpol.Stack) []*Member {
	members, _ := d.roleMembers(role, func(part Part) ([]*Member, error) { return []*Member{imagined(part, stack)}, nil })
	return members
}

func imagined(part Part, stack netpol.Stack) *Member {
	member := &Member{End: result.End{Name: part.Name}, Kind: OutsideHost, Endpoint: part.Endpoint()}
	member.Endpoint.Assumed = stack
	switch part.Place {
	case platform.InPods:
		member.Kind = RealPod
	case platform.OnOwnNode, platform.OnControlPlaneNodes, platform.OnWorkers:
		member.Kind, member.Node = Node, part.Name
	}
	return member
}

// dumpedRole gives a role's members what a dump knows of them: a node's address, and a namespace's labels.
func (d Directory) dumpedRole(ctx context.Context, role string, stack netpol.Stack) []*Member {
	members, _ := d.roleMembers(role, func(part Part) ([]*Member, error) {
		member := imagined(part, stack)
		switch part.Place {
		case platform.OnControlPlaneNodes:
			return d.dumpedNodes(ctx, role, contract.ControlPlane, stack), nil
		case platform.OnWorkers:
			return d.dumpedNodes(ctx, role, contract.Workers, stack), nil
		case platform.InPods:
			member.Endpoint.NamespaceLabels = LabelsOfNamespace(ctx, d.Reader, part.Namespace)
		}
		member.Part = &part
		return member.AtKnownAddresses(), nil
	})
	return members
}

// AtKnownAddresses returns a role's member once for each address that its platform gives it, or else as it is.
// Those are only to compute verdicts for, and so have no agent.
func (m *Member) AtKnownAddresses() (each []*Member) {
	if m.Part == nil || slices.Contains(m.Part.Addresses, m.Endpoint.IP) {
		return []*Member{m}
	}
	for _, address := range m.Part.Addresses {
		if stack := m.Endpoint.Stack(); slices.Contains(stack.Families(), netpol.FamilyOf(address)) {
			at := m.As(m.Part.At(address))
			at.Endpoint.Assumed = stack
			each = append(each, at)
		}
	}
	if len(each) == 0 {
		return []*Member{m}
	}
	return each
}

// As returns a role's member as a policy sees it at a node or a host, to compute a verdict for.
func (m *Member) As(end netpol.Endpoint) *Member {
	seen := &Member{End: result.End{Party: m.Party, Name: end.Name}, Kind: OutsideHost, Endpoint: end, Part: m.Part, Reserved: slices.Clone(m.Reserved)}
	if end.Node {
		seen.Kind, seen.Node = Node, m.Node
	}
	return seen
}
