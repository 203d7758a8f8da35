// Package drops is where the evidence for a denial comes from: Hubble, or nowhere.
package drops

import (
	"context"

	"github.com/wireproof/wireproof/framework/internal/prove/hubble"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// Source reports the packets that the network plugin drops.
type Source interface {
	// Follow passes to each every drop, from now on, on the nodes of these members.
	Follow(ctx context.Context, members []*party.Member, each func(hubble.Drop))
	// Watch returns a function that tells whether every drop on a node has been seen since the call.
	Watch() func(node string) bool
	// Identity is what a drop must call a pod. It is zero if unknown, and Refresh reads them all again.
	Identity(*party.Member) uint32
	Refresh(context.Context)
	// Outages says why drops were not to be had on some nodes.
	Outages() []string
	Close()
}

// None is the source where there is no Hubble to follow.
type None struct{ Why string }

// Follow implements Source.
func (None) Follow(context.Context, []*party.Member, func(hubble.Drop)) {}

// Watch implements Source.
func (None) Watch() func(string) bool { return func(string) bool { return false } }

// Identity implements Source.
func (None) Identity(*party.Member) uint32 { return 0 }

// Refresh implements Source.
func (None) Refresh(context.Context) {}

// Outages implements Source.
func (n None) Outages() []string { return []string{n.Why} }

// Close implements Source.
func (None) Close() {}
