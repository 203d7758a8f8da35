// Package traffic is how a spec sends real packets between the parties of its contract.
package traffic

import (
	"context"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/suite"
)

// Selection picks the cells between parties or groups, for every replica, by address and through each Service.
type Selection struct{ picked plan.Selection }

// From starts a selection.
func From(parties ...string) Selection { return Selection{plan.Selection{From: parties}} }

// To sets the targets.
func (s Selection) To(parties ...string) Selection {
	s.picked.To = parties
	return s
}

// On sets the ports.
func (s Selection) On(ports ...contract.Port) Selection {
	s.picked.Ports = ports
	return s
}

// ExceptAllowed leaves out the cells that are expected to be open.
func (s Selection) ExceptAllowed() Selection {
	s.picked.OnlyClosed = true
	return s
}

// OpenOnly expects just the given paths to be open, whatever the contract allows or leaves unjudged.
func (s Selection) OpenOnly(paths ...contract.Path) Selection {
	s.picked.Instead = &paths
	return s
}

// AndNearMisses returns a port with the same number over the other protocol, and the next number.
func AndNearMisses(port contract.Port) []contract.Port {
	next := port
	next.Number = port.Number%65535 + 1
	return []contract.Port{contract.TCP(port.Number), contract.UDP(port.Number), next}
}

// SweepPorts returns the contract's ports, those that the restricted pods declare or are found to listen on,
// and their neighbours, over TCP and UDP.
func SweepPorts(ctx context.Context) []contract.Port {
	var found []contract.Port
	for _, members := range find(ctx, suite.Contract().RestrictedParties()) {
		for _, member := range members {
			found = append(found, member.Reserved...)
			if suite.Live() && member.Kind == party.RealPod && member.Absent == "" {
				found = append(found, listenedOn(ctx, member)...)
			}
		}
	}
	ports := plan.SweepPorts(suite.Contract(), found)
	if suite.Live() && !suite.OwnCluster() {
		// A canary is not root, and another cluster's runtime may keep the low ports for root.
		return slices.DeleteFunc(ports, func(port contract.Port) bool { return port.Number < 1024 })
	}
	return ports
}

// listenedOn returns the ports that the own program of a pod listens on.
func listenedOn(ctx context.Context, member *party.Member) []contract.Port {
	var ports []contract.Port
	for _, socket := range (Member{member}).ask(ctx, agentapi.Request{Listening: true}).Listening {
		if network().IsCanary(ctx, member, socket) {
			continue
		}
		port := contract.TCP(int32(socket.Address.Port()))
		if socket.Network == "udp" {
			port = contract.UDP(port.Number)
		}
		if ports = append(ports, port); !member.Owns(port) {
			suite.Notef("%s also listens on %s, which it does not declare", member.Name, port)
		}
	}
	return ports
}
