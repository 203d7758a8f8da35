package policies

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// errNoStart ends a trial. P-RUN-1 says whether the policies are to blame.
const errNoStart = judge.StopError("the subject did not start again")

// work restarts the subject and runs the user's command, and watches what the policies drop meanwhile.
func (t *Trial) work(ctx context.Context) (found operand.Findings, err error) {
	known, shipped := t.Cluster.Known(), slices.Concat(t.suite.Installed.Manifests, t.suite.Installed.Resources)
	operands, err := operand.Start(ctx, known.Kube, footprint.Workloads(t.suite.Contract, shipped), shipped)
	if err != nil {
		return found, err
	}
	defer func() { _ = operands.Stop() }()
	before := operands.Findings()
	workloads := before.Workloads(func(pod *corev1.Pod) bool { return t.Set.PartyOf(pod) != "" })
	for _, name := range t.suite.Contract.RestrictedParties() {
		if party := t.suite.Contract.Parties[name]; party.KeepsPods() {
			workloads = append(workloads, workload.Of(party))
		}
	}
	var recorder *flows.Recorder
	if t.onCilium() {
		if recorder, err = flows.Start(ctx, known.Kube, subject.Namespaces(t.suite.Contract)); err != nil {
			return found, err
		}
		defer recorder.Close()
		recorder.Resolver = known.Resolver
		if err := known.Log.Watch(ctx, "see a packet arrive at each pod", recorder.Begin); err != nil {
			return found, err
		}
	}
	started := t.spec(ctx, "P-RUN-1 starts under the written policies", func(spec *result.Spec) error {
		err := known.Resolver.Explain(t.suite.Restart(ctx, known.Kube, prose.Distinct(workloads)))
		switch {
		case err == nil && recorder == nil:
			spec.Evidence.Warnings = []string{"kube-router isolates a new pod late, so its first calls may have gone before the policies held"}
			return t.awaitEnforced(ctx)
		case err == nil:
			return nil
		case recorder == nil:
			return droppedCalls{}.judgeStart(spec, err)
		}
		connections, unread := recorder.Connections(ctx)
		return sortDrops(t.suite.Contract, t.Set, operands.Findings(), connections).judgeStart(spec, errors.Join(err, unread))
	})
	t.spec(ctx, "P-RUN-2 passes the user's command under the written policies", func(spec *result.Spec) error {
		switch {
		case !started:
			*spec = spec.NotRun(errNoStart.Error(), result.NotReached)
		case len(t.Command) == 0:
			*spec = spec.NotRun("no command was given", result.NotApplicable)
		default:
			if output, err := t.Command.Run(ctx, known); err != nil {
				return result.Failure{Message: known.Resolver.Explain(err).Error(), Output: output}
			}
		}
		return nil
	})
	ofCommand := t.specs[len(t.specs)-1].Evidence.Failures
	used := hostsUsed{contract: t.suite.Contract, policies: t.Set, callsUnseen: recorder == nil}
	var missing error
	t.spec(ctx, "P-RUN-3 has no call of its own, or of the API server's, dropped meanwhile", func(spec *result.Spec) error {
		if recorder == nil {
			*spec = spec.NotRun("kube-router has no Hubble, so a call that the subject did without would not be seen", result.NoRecord)
			return nil
		}
		used.calls, missing = recorder.End(ctx, t.podsOfInterest(operands.Findings()))
		dropped := sortDrops(t.suite.Contract, t.Set, operands.Findings(), used.calls)
		if len(ofCommand) > 0 && len(dropped.own) > 0 {
			ofCommand[0].Fix = "the policies dropped " + dropped.own[0].Route() +
				" meanwhile: the failure about dropped calls has them all, and the lines to add to the contract"
		}
		return dropped.judgeRecord(spec, missing)
	})
	t.spec(ctx, "P-RUN-4 uses no host outside that the contract lacks", func(spec *result.Spec) (err error) {
		used.lookups, err = known.Resolver.Lookups()
		t.uncalled, err = used.judge(spec, errors.Join(missing, err))
		return err
	})
	if !started {
		return found, errNoStart
	}
	t.spec(ctx, "P-RUN-5 has the pods that it really ran under the written policies", func(spec *result.Spec) (err error) {
		if err := operands.Stop(); err != nil {
			addGap(spec, "operands may have been missed: "+err.Error())
		}
		found = operands.Findings()
		for _, name := range neverStarted(t.Set, before.Pods(), found.Pods()) {
			addGap(spec, "every pod of "+name+" had started before the policies, so its start was not tried: have the command make an instance")
		}
		t.untried, err = judgeOperands(spec, t.suite.Contract, t.Set, found)
		return err
	})
	return found, ctx.Err()
}

// neverStarted returns the parties that have no pod but those that were there before, such as bare pods, which nothing restarts.
func neverStarted(set derive.Set, before, all []*corev1.Pod) (parties []string) {
	started := map[string]bool{}
	for _, pod := range all {
		if !slices.ContainsFunc(before, func(old *corev1.Pod) bool { return old.UID == pod.UID }) {
			started[set.PartyOf(pod)] = true
		}
	}
	for _, pod := range before {
		if name := set.PartyOf(pod); !started[name] {
			parties = append(parties, name)
		}
	}
	return prose.Distinct(parties)
}

// podsOfInterest returns the operands, and any other pods that a written policy is for.
func (t *Trial) podsOfInterest(found operand.Findings) []*corev1.Pod {
	return append(found.Pods(), slices.DeleteFunc(found.Others, func(pod *corev1.Pod) bool { return t.Set.PartyOf(pod) == "" })...)
}

// droppedCalls are the calls that the written policies turned away.
type droppedCalls struct {
	// own are the subject's and the API server's. The subject may do without one for a time, as with a webhook that fails open.
	own []result.Cell
	// lacking would allow those.
	lacking *additions
	// strangers may be the command's own test that they are turned away.
	strangers []string
	// unknown have an end that could not be identified, and so may be either.
	unknown []string
	// slipped were to be dropped at an operand and were not, so the written policies were not the ones in force there.
	slipped []string
}

func sortDrops(of *contract.Contract, set derive.Set, found operand.Findings, connections []flows.Connection) (dropped droppedCalls) {
	dropped.lacking = additionsTo(of, set)
	namespaces := sets.New[string]()
	for _, call := range connections {
		namespaces.Insert(call.From.Namespace, call.To.Namespace)
	}
	policies := set.In(sets.List(namespaces.Delete(""))...).As(netpol.Cilium)
	isOwn := func(end flows.End) bool { return set.PartyOf(end.Pod) != "" || found.Has(end.Pod) }
	for _, call := range connections {
		// Other policies drop calls too, of which the written ones know nothing.
		if call.Port == unusedPort || !isOwn(call.From) && !isOwn(call.To) && (!call.From.Unknown() || !call.To.Unknown()) {
			continue
		}
		decision := policies.Decide(call.From.Endpoint, call.To.Endpoint, call.Port.Number, call.Port.Protocol)
		switch line := fmt.Sprintf("%s -> %s %s", call.From, call.To, call.Port); {
		case call.From.Unknown() || call.To.Unknown():
			if call.Dropped {
				dropped.unknown = append(dropped.unknown, line)
			}
		// A new pod's first packets may be dropped before its identity has reached every node.
		case decision.Allowed:
		case !call.Dropped:
			if !decision.Egress.Allowed && found.Has(call.From.Pod) || !decision.Ingress.Allowed && found.Has(call.To.Pod) && call.Arrived {
				dropped.slipped = append(dropped.slipped, line)
			}
		case isOwn(call.From) || call.FromAPIServer():
			cell := dropped.lacking.allow(call)
			cell.Verdict, cell.Proof, cell.Drop = result.Denied, result.PolicyDrop, &result.Drop{Direction: "egress"}
			if decision.Egress.Allowed {
				cell.Drop.Direction = "ingress"
			}
			dropped.own = append(dropped.own, cell)
		default:
			dropped.strangers = append(dropped.strangers, line)
		}
	}
	return dropped
}

func (d droppedCalls) failure(message string) result.Failure {
	for _, call := range d.own {
		message += "\n" + call.Route()
	}
	failure := d.lacking.failure(message)
	failure.Dropped = d.own
	return failure
}

// judgeStart blames the policies for a failed start only if they dropped a call of the subject's, and our own requests were answered.
func (d droppedCalls) judgeStart(spec *result.Spec, err error) error {
	_, unanswered := errors.AsType[*url.Error](err)
	status, refused := errors.AsType[*apierrors.StatusError](err)
	switch {
	case unanswered || refused && !apierrors.IsNotFound(status):
		addGap(spec, "a request to the API server failed: "+err.Error())
	case len(d.own) == 0:
		addGap(spec, "it did not start, and the policies were not seen to drop any call of its own: "+err.Error())
	default:
		return d.failure(err.Error() + "\nthe policies dropped:")
	}
	return nil
}

// judgeRecord passes only a whole record in which each dropped call is a stranger's.
func (d droppedCalls) judgeRecord(spec *result.Spec, missing error) error {
	for _, line := range d.strangers {
		spec.Evidence.Warnings = append(spec.Evidence.Warnings, "while the command ran, the written policies dropped "+line)
	}
	for _, line := range d.unknown {
		addGap(spec, "a policy dropped a call with an end that could not be identified: "+line)
	}
	for _, line := range d.slipped {
		addGap(spec, "the written policies do not allow this call, and it was not dropped: another policy opened it, or they came late: "+line)
	}
	if missing != nil {
		addGap(spec, "drops may have been lost: "+missing.Error())
	}
	if len(d.own) > 0 {
		return d.failure("the policies dropped these calls, for which the contract has no path:")
	}
	return nil
}
