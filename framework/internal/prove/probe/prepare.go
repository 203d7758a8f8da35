package probe

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// targetPorts lists, for each member that takes part, the ports that it is dialled on.
func targetPorts(probes []*probe) map[*party.Member][]contract.Port {
	ports := map[*party.Member][]contract.Port{}
	for _, probe := range probes {
		ports[probe.From] = nil
	}
	for _, probe := range probes {
		for _, target := range probe.To {
			if !slices.Contains(ports[target], probe.Port) {
				ports[target] = append(ports[target], probe.Port)
			}
		}
	}
	return ports
}

// prepare connects to the agents and to Hubble, opens canaries, and finds each Service's address.
func (n *Network) prepare(ctx context.Context, probes []*probe) {
	ports := targetPorts(probes)
	members := slices.Collect(maps.Keys(ports))
	var group sync.WaitGroup
	group.Go(func() { n.Drops.Follow(ctx, members, n.offer) })
	group.Go(func() { n.resolveServices(ctx, probes) })
	var sources sync.Map
	for member, wanted := range ports {
		group.Go(func() {
			if n.Existing && member.Kind == party.Node {
				// A node's agent is root, and could take a port from the node's own services.
				wanted = slices.DeleteFunc(wanted, isPrivileged)
			}
			agent := n.agentOf(ctx, member)
			agent.openCanaries(ctx, member, wanted, n.Existing && member.Kind != party.StandInPod)
			sources.Store(member, agent)
		})
	}
	group.Wait()
	for _, probe := range probes {
		source, _ := sources.Load(probe.From)
		probe.source = source.(*agent)
		probe.lookUpHost(ctx)
		probe.toCanary = !slices.ContainsFunc(probe.To, func(target *party.Member) bool {
			known, _ := sources.Load(target)
			return !known.(*agent).hasCanary(socketOf(target, probe.Port))
		})
	}
}

// openCanaries reports no error: the control finds any canary that is missing.
func (a *agent) openCanaries(ctx context.Context, member *party.Member, ports []contract.Port, amongOthers bool) {
	a.listening.Lock()
	defer a.listening.Unlock()
	var sockets []agentapi.Socket
	for _, port := range ports {
		if _, asked := a.canaries[socketOf(member, port)]; !asked && !member.Owns(port) {
			sockets = append(sockets, socketOf(member, port))
		}
	}
	if amongOthers && len(sockets) > 0 {
		sockets = a.unused(ctx, sockets)
	}
	if len(sockets) > 0 {
		reply, _ := a.ask(ctx, agentapi.Request{Listen: sockets}, nil)
		for i, cause := range reply.Unbound {
			a.canaries[sockets[i]] = cause
		}
	}
}

// unused leaves out each port on which a program listens for every address. If that program shares its port, as Envoy and
// CoreDNS do, a canary of the same user could bind the one address, and would then get all of the program's traffic.
func (a *agent) unused(ctx context.Context, sockets []agentapi.Socket) []agentapi.Socket {
	reply, err := a.ask(ctx, agentapi.Request{Listening: true}, nil)
	if err != nil || reply.Error != "" {
		return nil
	}
	return slices.DeleteFunc(sockets, func(socket agentapi.Socket) bool {
		used := slices.ContainsFunc(reply.Listening, func(own agentapi.Socket) bool {
			return own.Network == socket.Network && own.Address.Port() == socket.Address.Port() && own.Address.Addr().IsUnspecified()
		})
		if used {
			a.canaries[socket] = "another program listens there"
		}
		return used
	})
}

// IsCanary reports whether this network opened a socket in a member.
func (n *Network) IsCanary(ctx context.Context, member *party.Member, socket agentapi.Socket) bool {
	return n.agentOf(ctx, member).hasCanary(socket)
}

func (a *agent) hasCanary(socket agentapi.Socket) bool {
	cause, asked := a.canaries[socket]
	return asked && cause == ""
}
