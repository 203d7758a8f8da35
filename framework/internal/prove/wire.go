package prove

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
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
		// A rollout may be stuck on the very template that is at fault.
		w.Directory.Unsettled = true
		var still error
		if members, still = w.Directory.Find(ctx, parties); still != nil {
			return members, err
		}
	}
	return members, w.locateCaches(ctx, members)
}

// WithOthers implements Observer. It leaves out the pods that may end at any moment, for which their templates speak.
func (w Wire) WithOthers(ctx context.Context, members party.Members) (party.Members, error) {
	all, err := w.Directory.WithOthers(ctx, members)
	for name := range all {
		all[name] = slices.DeleteFunc(all[name], func(member *party.Member) bool { return member.Fleeting && member.OnlyDenials })
	}
	return all, err
}

// Observe implements Observer. Of a pod that has come to its end meanwhile, only what got through counts.
func (w Wire) Observe(ctx context.Context, cells []plan.Cell) []result.Cell {
	seen := w.Network.Observe(ctx, cells)
	var ended workload.Memo[bool]
	for i, cell := range cells {
		for _, end := range []*party.Member{cell.From, cell.To[0]} {
			if !end.Fleeting || seen[i].Verdict == result.Allowed || seen[i].Verdict == "" {
				continue
			}
			if has, _ := ended.Get(end.Name, func() (bool, error) { return w.hasEnded(ctx, end), nil }); has {
				seen[i] = cell.Result()
				seen[i].Expected, seen[i].Limit, seen[i].Reason = result.Unjudged, result.NoPod, end.Name+" ended while it was probed"
			}
		}
	}
	return seen
}

func (w Wire) hasEnded(ctx context.Context, member *party.Member) bool {
	var pod corev1.Pod
	err := w.Directory.Reader.Get(ctx, client.ObjectKeyFromObject(member.Pod), &pod)
	exited := func(status corev1.ContainerStatus) bool { return status.State.Terminated != nil }
	return apierrors.IsNotFound(err) || err == nil && (!workload.IsRunning(&pod) || slices.ContainsFunc(pod.Status.ContainerStatuses, exited))
}

// Outages implements Observer.
func (w Wire) Outages() []string { return w.Drops.Outages() }

// Listening implements Observer.
func (w Wire) Listening(ctx context.Context, pod *party.Member) (ports []contract.Port, err error) {
	sockets, err := w.sockets(ctx, pod)
	if err != nil && pod.Fleeting && w.hasEnded(ctx, pod) {
		return nil, nil
	}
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
