package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// agent is the stream to one member's agent.
type agent struct {
	name    string
	connect sync.Once
	client  *agentapi.Client
	err     error
	forget  func()
	// canaries holds, for each socket that was asked for, why it could not be opened.
	canaries  map[agentapi.Socket]string
	listening sync.Mutex
}

// agentOf returns a member's agent, connecting on first use. A failure to connect shows in every answer.
func (n *Network) agentOf(ctx context.Context, member *party.Member) *agent {
	key := member.Name
	if member.Pod != nil {
		key = string(member.Pod.UID)
	}
	stored, known := n.agents.Load(key)
	if !known {
		stored, _ = n.agents.LoadOrStore(key, &agent{name: member.Name, canaries: map[agentapi.Socket]string{}})
	}
	found := stored.(*agent)
	found.connect.Do(func() {
		found.forget = func() { n.agents.CompareAndDelete(key, found) }
		var stream io.ReadWriteCloser
		if stream, found.err = n.Connect(ctx, member); found.err == nil {
			found.client = agentapi.NewClient(stream)
			_, found.err = found.client.Ask(ctx, agentapi.Request{}, nil)
		}
	})
	return found
}

// Ask sends one request to a member's agent.
func (n *Network) Ask(ctx context.Context, member *party.Member, request agentapi.Request) (agentapi.Reply, error) {
	return n.agentOf(ctx, member).ask(ctx, request, nil)
}

// ask forgets an agent that has failed, so that the next spec gets a new stream. This one's cells stay inconclusive.
func (a *agent) ask(ctx context.Context, request agentapi.Request, each func(agentapi.Outcome)) (reply agentapi.Reply, err error) {
	wait.Poll(ctx)
	if err = a.err; err == nil {
		reply, err = a.client.Ask(ctx, request, each)
	}
	if err == nil {
		return reply, nil
	}
	if a.err != nil || !errors.Is(err, ctx.Err()) {
		a.forget()
		a.close()
	}
	return reply, fmt.Errorf("the agent in %s is gone: %w", a.name, err)
}

func (a *agent) close() {
	if a.client != nil {
		_ = a.client.Close()
	}
}
