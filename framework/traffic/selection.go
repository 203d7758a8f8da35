// Package traffic is how a spec sends real packets between the parties of its contract.
package traffic

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/contract"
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
func AndNearMisses(port contract.Port) []contract.Port { return plan.AndNearMisses(port) }

// SweepPorts returns the contract's ports, those that the restricted pods declare or are found to listen on,
// and their neighbours, over TCP and UDP.
func SweepPorts(ctx context.Context) []contract.Port {
	ginkgo.GinkgoHelper()
	ports, notes, err := prover().SweepPorts(ctx)
	endOn(err)
	for _, note := range notes {
		suite.Notef("%s", note)
	}
	return ports
}
