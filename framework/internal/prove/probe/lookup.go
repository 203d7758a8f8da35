package probe

import (
	"context"
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// lookUpHost has the source ask for its target's name, if it has one, since a rule by name opens only what the pod was told.
// Whatever the answer, the address that is dialled is the outside host's.
func (p *probe) lookUpHost(ctx context.Context) {
	target := p.To[0].Endpoint
	if target.Host == "" {
		return
	}
	question := agentapi.Request{Resolve: p.From.Question(agentapi.Socket{}, target.Host+"."), Timeout: wait.Scaled(wait.Exchange)}
	switch reply, err := p.source.ask(ctx, question, nil); {
	case err != nil:
		p.seen.Fault = err.Error()
	case reply.Error != "":
		p.seen.Fault = fmt.Sprintf("%s cannot look up %s: %s", p.From.Name, target.Host, reply.Error)
	case !slices.Contains(reply.Addresses, target.IP):
		p.seen.Fault = fmt.Sprintf("%s resolves %s to %v, which is not our outside host", p.From.Name, target.Host, reply.Addresses)
	}
}
