package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/verdict"
)

// control has each target dial its own address, for every probe that got no answer.
func (n *Network) control(ctx context.Context, probes []*probe) {
	unanswered := slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return p.seen.Ending == agentapi.Answered })
	var controls sync.Map
	var group sync.WaitGroup
	for member, ports := range targetPorts(unanswered) {
		group.Go(func() { controls.Store(member, n.dialSelf(ctx, member, ports)) })
	}
	group.Wait()
	for _, probe := range unanswered {
		// Any backend of a Service may have been the one, so each must listen.
		for _, target := range probe.To {
			ofTarget, _ := controls.Load(target)
			if probe.seen.Control = ofTarget.(map[contract.Port]verdict.Control)[probe.Port]; !probe.seen.Control.Listening {
				break
			}
		}
	}
}

func (n *Network) dialSelf(ctx context.Context, member *party.Member, ports []contract.Port) map[contract.Port]verdict.Control {
	controls := map[contract.Port]verdict.Control{}
	agent := n.agentOf(ctx, member)
	for batch := range slices.Chunk(ports, inFlight) {
		dials := make([]agentapi.Dial, len(batch))
		for i, port := range batch {
			dials[i].To = socketOf(member, port)
		}
		_, err := agent.ask(ctx, agentapi.Request{Dials: dials, Timeout: confirmTimeout}, func(outcome agentapi.Outcome) {
			port := batch[outcome.Index]
			control := verdict.Control{Listening: outcome.Ending == agentapi.Answered}
			if !control.Listening {
				control.Cause = cmp.Or(agent.canaries[dials[outcome.Index].To],
					fmt.Sprintf("its own dial of %s was %s %s", port, outcome.Ending, outcome.Error))
				control.Vacancy = n.vacancy(member, port, outcome.Ending)
			}
			controls[port] = control
		})
		if err != nil {
			for _, port := range batch {
				controls[port] = verdict.Control{Cause: err.Error()}
			}
		}
	}
	return controls
}

func (n *Network) vacancy(member *party.Member, port contract.Port, control agentapi.Ending) verdict.Vacancy {
	switch of := n.Contract.Parties[member.Party]; {
	case n.Existing && isPrivileged(port) && !member.Owns(port):
		return verdict.Privileged
	case control != agentapi.Refused || member.Kind != party.RealPod || !member.Owns(port):
		return verdict.NotVacant
	case !slices.Contains(of.Serves, port):
		return verdict.MerelyDeclared
	case of.Restricted:
		return verdict.MustServe
	default:
		return verdict.NotVacant
	}
}

func isPrivileged(port contract.Port) bool { return port.Number < 1024 }
