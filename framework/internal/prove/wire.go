package prove

import (
	"context"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Wire is the observer that sends real packets.
type Wire struct {
	Directory party.Directory
	*probe.Network
	*party.Witnesses
}

// Members implements Observer. It waits for pods that are being replaced.
func (w Wire) Members(ctx context.Context, parties []string) (members party.Members, err error) {
	err = wait.For(ctx, wait.PodsPresent, func(ctx context.Context) (err error) {
		members, err = w.Directory.Find(ctx, parties)
		return err
	})
	if err != nil {
		return members, err
	}
	return members, w.locateCaches(ctx, members)
}

// Outages implements Observer.
func (w Wire) Outages() []string { return w.Drops.Outages() }

// Listening implements Observer.
func (w Wire) Listening(ctx context.Context, pod *party.Member) (ports []contract.Port, err error) {
	sockets, err := w.sockets(ctx, pod)
	for _, socket := range sockets {
		if !w.IsCanary(ctx, pod, socket) {
			ports = append(ports, portOf(socket))
		}
	}
	return ports, err
}

func (w Wire) sockets(ctx context.Context, member *party.Member) ([]agentapi.Socket, error) {
	// A wait's deadline must not make the agent look dead.
	ctx, cancel := wait.WithTimeout(context.WithoutCancel(ctx), wait.AgentRunning)
	defer cancel()
	reply, err := w.Ask(ctx, member, agentapi.Request{Listening: true})
	return reply.Listening, err
}

// WhyNoPackets implements Observer.
func (Wire) WhyNoPackets() string { return "" }
