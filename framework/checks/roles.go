package checks

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// playing returns what plays a role in the cluster. It serves only to explain a failure, so what cannot be read is left out.
func playing(ctx context.Context, role string) []*party.Member {
	members, _ := ginkgorun.Current().Directory().Role(ctx, role)
	return members
}

func because(failure error, cause string) error {
	if cause == "" {
		return failure
	}
	return fmt.Errorf("%w; %s", failure, cause)
}

// cannotCall tallies a pod's failed call to a role, with what in its policies stops it, unless down says that the role answers nobody.
// asked is where the call went, if that is known.
func (t *tally) cannotCall(ctx context.Context, failure, down error, pod *corev1.Pod, role string, asked netip.Addr) {
	if down != nil {
		t.inconclusive(fmt.Errorf("%w; but %w", failure, down))
		return
	}
	members := playing(ctx, role)
	for _, member := range members {
		if member.Plays(platform.OnOwnNode) && asked.IsValid() {
			member.Endpoint.IP = asked
		}
	}
	t.fail(because(failure, ginkgorun.Current().Prover().WhyCannotCall(ctx, pod, members)))
}

// unanswered tallies a call that the API server got no good answer to from some replicas, with what in their policies stops it.
func (t *tally) unanswered(ctx context.Context, failure error, replicas ...workload.Backend) {
	callers := slices.DeleteFunc(playing(ctx, contract.APIServer), func(member *party.Member) bool { return !member.Part.Calls })
	if len(callers) == 1 && callers[0].Plays(platform.InPods) && callers[0].Absent != "" && !callers[0].Excused {
		t.inconclusive(fmt.Errorf("%w; but the way that such calls take is down: %s", failure, callers[0].Absent))
		return
	}
	for _, replica := range replicas {
		if cause := ginkgorun.Current().Prover().WhyCannotBeCalled(ctx, replica.Pod, replica.Port, callers); cause != "" {
			t.fail(because(failure, cause))
			return
		}
	}
	t.fail(failure)
}

// nodeFailsToo makes a pod's request from its node, which no policy of the subject's restricts. It returns nil if that works.
func nodeFailsToo(ctx context.Context, pod *corev1.Pod, request agentapi.Request) error {
	agents, err := party.NodeAgents(ctx, suite.Cluster())
	if err != nil || agents[pod.Spec.NodeName] == nil {
		return errors.Join(errors.New("its node has no agent to try the same"), err)
	}
	node := party.MemberOf(agents[pod.Spec.NodeName])
	node.Kind = party.Node
	reply, err := ask(ctx, node, request)
	if err == nil && reply.Error != "" {
		return fmt.Errorf("its node cannot either: %s", reply.Error)
	}
	return err
}
