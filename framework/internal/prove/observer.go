// Package prove holds a subject to its contract: it plans cells, has an observer judge them, and sets the policies' openings
// against what the contract grants.
package prove

import (
	"context"
	"errors"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Observer is how a run learns what happens to traffic: on the wire, or by reading a dump.
type Observer interface {
	// Members returns the members of parties as they are now.
	Members(ctx context.Context, parties []string) (party.Members, error)
	// WithOthers adds the pods that the parties hold beside their own, and the next pod of each template.
	WithOthers(ctx context.Context, members party.Members) (party.Members, error)
	// Observe gives verdicts to cells. One that it leaves without is computed from the policies.
	Observe(ctx context.Context, cells []plan.Cell) []result.Cell
	// Outages says why some denials had no drop to rest on.
	Outages() []string
	// Listening returns the ports that a pod's own program is seen to listen on.
	Listening(ctx context.Context, pod *party.Member) ([]contract.Port, error)
	// Witness makes a pod like an endpoint, which lasts until Dismiss.
	Witness(ctx context.Context, like netpol.Endpoint) (*party.Member, error)
	Dismiss(ctx context.Context) error
	// WhyNoPackets is empty for an observer that sends them.
	WhyNoPackets() string
}

// Dump is the observer of an audit, which sees nothing and so leaves every cell to be computed.
type Dump struct{ Directory party.Directory }

// Members implements Observer.
func (d Dump) Members(ctx context.Context, parties []string) (party.Members, error) {
	return d.Directory.FindInDump(ctx, parties)
}

// WithOthers implements Observer.
func (d Dump) WithOthers(ctx context.Context, members party.Members) (party.Members, error) {
	return d.Directory.WithOthers(ctx, members)
}

// Observe implements Observer.
func (Dump) Observe(_ context.Context, cells []plan.Cell) []result.Cell {
	unseen := make([]result.Cell, len(cells))
	for i, cell := range cells {
		unseen[i] = cell.Result()
	}
	return unseen
}

// Outages implements Observer.
func (Dump) Outages() []string { return nil }

// Listening implements Observer.
func (Dump) Listening(context.Context, *party.Member) ([]contract.Port, error) { return nil, nil }

// Witness implements Observer.
func (d Dump) Witness(context.Context, netpol.Endpoint) (*party.Member, error) {
	return nil, errors.New(d.WhyNoPackets())
}

// Dismiss implements Observer.
func (Dump) Dismiss(context.Context) error { return nil }

// WhyNoPackets implements Observer.
func (Dump) WhyNoPackets() string { return "an audit sends no packet" }
