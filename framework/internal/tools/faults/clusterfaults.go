package faults

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// deniedParty is a stand-in that Kueue's policies deny on 8443, both ways. Its silence would pass for a denial.
const deniedParty = "monitoring-label-false"

// outage is something that goes wrong with the cluster, by way of one stand-in or its node. Any step but undo may be nil.
type outage struct {
	number int
	title  string
	// says is the cause with which a fault must end as inconclusive. The loss of Hubble is no fault, and has none.
	says           *regexp.Regexp
	suite, standIn string
	filter         ginkgorun.Filter
	// during runs beside the specs.
	before, during, undo step
}

type step func(context.Context, *campaign, *corev1.Pod) error

func clusterFaults() []outage {
	return []outage{{
		number: 39, title: "The network plugin enforces no policy", says: regexp.MustCompile("does not enforce a known"),
		suite: result.EnvironmentSuite, standIn: "sealed", before: suspendEnforcement, undo: resumeEnforcement,
	}, {
		number: 40, title: "An agent is killed while its denied probes are out", says: regexp.MustCompile(`the agent in \S+` + deniedParty + `\S* is gone`),
		suite: kueueSuite, standIn: deniedParty, filter: focusOn("K-NET-3"),
		// Without Hubble, a denied probe stays out long enough to be seen.
		before: nodeAction("hide-hubble"), during: killDiallingAgent, undo: nodeAction("restore-hubble"),
	}, {
		number: 41, title: "A target cannot open its canary", says: regexp.MustCompile("not shown to be listening: .*permission denied"),
		suite: kueueSuite, standIn: deniedParty, filter: focusOn("K-NET-4"),
		before: nodeAction("reserve-ports-below", "10000"), undo: nodeAction("reserve-ports-below", "0"),
	}, {
		number: 42, title: "Only one node is left for pods", says: regexp.MustCompile("only one node"),
		suite: result.EnvironmentSuite, standIn: "sealed", before: controlPlaneLabel(`""`), undo: controlPlaneLabel("null"),
	}}
}

var hubbleLoss = outage{
	title: "A node's Hubble is lost in mid-run",
	suite: kueueSuite, standIn: deniedParty, filter: focusOn("K-NET-3", "K-NET-4", "K-NET-6"),
	during: nodeAction("cut-busy-hubble", strconv.Itoa(agentapi.RelayPort)), undo: nodeAction("restore-hubble"),
}

// killDiallingAgent returns once the kubelet has started the agent again.
func killDiallingAgent(ctx context.Context, r *campaign, pod *corev1.Pod) error {
	if err := nodeAction("kill-dialling-agent")(ctx, r, pod); err != nil {
		return err
	}
	return wait.For(ctx, wait.AgentRunning, func(ctx context.Context) error {
		var now corev1.Pod
		if err := r.cluster.Kube.Get(ctx, client.ObjectKeyFromObject(pod), &now); err != nil {
			return err
		}
		if agent := now.Status.ContainerStatuses[0]; agent.State.Running == nil || agent.ContainerID == pod.Status.ContainerStatuses[0].ContainerID {
			return errors.New("the agent has not been started again")
		}
		return nil
	})
}

// controlPlaneLabel sets or removes the label that makes a node no worker, and has the stand-ins placed again.
func controlPlaneLabel(value string) step {
	return func(ctx context.Context, r *campaign, pod *corev1.Pod) error {
		node := &corev1.Node{}
		node.Name = pod.Spec.NodeName
		patch := fmt.Appendf(nil, `{"metadata": {"labels": {"node-role.kubernetes.io/control-plane": %s}}}`, value)
		if err := r.cluster.Kube.Patch(ctx, node, client.RawPatch(types.MergePatchType, patch)); err != nil {
			return err
		}
		standIns := party.StandIns{Cluster: r.cluster.Kube, AgentImage: r.cluster.Access.AgentImage}
		return standIns.Ensure(ctx, r.suites[result.EnvironmentSuite].Contract)
	}
}

// tryOutage runs specs under an outage and judges them. It then undoes it, and runs them again.
func (r *campaign) tryOutage(ctx context.Context, m outage, into *[]Trial) error {
	trial := Trial{Number: m.number, Title: m.title}
	defer r.record(ctx, &trial, time.Now(), into)
	members, err := party.Directory{Reader: r.cluster.Kube, Contract: r.suites[m.suite].Contract}.Find(ctx, []string{m.standIn})
	trial.spoil("finding its pod", err)
	if err != nil {
		return ctx.Err()
	}
	take := func(step step) error {
		if step == nil {
			return nil
		}
		return step(ctx, r, members[m.standIn][0].Pod)
	}
	err = take(m.before)
	trial.spoil("causing it", err)
	if err == nil {
		struck := make(chan error, 1)
		go func() { struck <- take(m.during) }()
		specs, err := r.specs(ctx, m.suite, m.filter)
		if m.says != nil {
			trial.conclude(inconclusiveFor(m.says, specs))
		} else {
			trial.concludeHubbleLoss(specs)
		}
		trial.spoil("running the specs", err)
		trial.spoil("causing it", <-struck)
	}
	if err := take(m.undo); err != nil {
		trial.spoil("undoing it", err)
		return fmt.Errorf("undo %q: %w", trial.Title, err)
	}
	trial.spoil("once it was undone", r.pass(ctx, m.suite, m.filter))
	return nil
}

func (t *Trial) concludeHubbleLoss(specs []result.Spec) {
	if err := allPassed(specs); err != nil {
		t.Outcome, t.Message = Survived, err.Error()
		return
	}
	t.Outcome = Tolerated
	if !slices.ContainsFunc(specs, func(spec result.Spec) bool {
		return slices.ContainsFunc(spec.Evidence.Cells, func(cell result.Cell) bool { return cell.Proof == result.ConfirmedTimeout })
	}) {
		t.spoil("it came too late", errors.New("no denial rests on a confirmed timeout"))
	}
}
