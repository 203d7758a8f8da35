package ginkgorun

import (
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// The labels by which a spec declares what it needs.
const (
	NeedsCluster    = "needs:cluster"
	NeedsOwnCluster = "needs:own-cluster"
	NeedsCilium     = "needs:cilium"
)

// Require skips the spec if a label declares a need that this run does not meet.
func (s *Spec) Require(label string) {
	switch {
	case s.Dump != nil && (label == NeedsCluster || label == NeedsOwnCluster):
		s.Skip(result.NeedsCluster, "this needs a live cluster")
	case s.Run != nil && label == NeedsOwnCluster:
		s.Skip(result.NeedsOwnCluster, "this changes the whole cluster, so it runs only on one that wireproof created")
	case label == NeedsCilium && s.Plugin().ID != netpol.Cilium.ID:
		s.Skip(result.NotApplicable, "this needs Cilium")
	}
}
