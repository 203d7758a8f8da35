package policies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// trialLabels select the specs of a trial: none that changes the subject, and none that asks for its own policies.
const trialLabels = "!" + ginkgorun.Disruptive + " && !objects"

// Trial is a run under written policies, in place of the subject's own.
type Trial struct {
	judge.Judge
	Set     derive.Set
	Command judge.UserCommand

	suite *subject.Suite
	job   *ginkgorun.Job
	swap  *swap
	// plugin names what enforces the policies, and layout is what the cluster is laid out as.
	plugin string
	layout platform.ID
	// specs are the trial's own, beside the contract's.
	specs []result.Spec
	// hosts are the contract's, and uncalled the others that the subject looked up and did not call.
	hosts, uncalled []string
	// untried says of which pods the trial shows nothing.
	untried []string
}

// NewTrial derives the policies to prove. Its errors are the user's to fix.
func NewTrial(ctx context.Context, catalogue judge.Catalogue, request Request) (*Trial, error) {
	if id := request.Plugin.ID; id != netpol.AsDocumented.ID && id != netpol.Cilium.ID {
		return nil, fmt.Errorf("--prove: our cluster runs Cilium, which cannot prove policies for %s", request.Plugin.Name)
	}
	request.Filter.Labels = trialLabels
	if request.Plugin.ID != netpol.AsDocumented.ID {
		// Policies that were asked for one plugin need not hold on a platform's others. The table still shows them.
		request.Filter.Labels += " && !platforms"
	}
	selection, err := judge.Select(catalogue, request.Request)
	if err != nil {
		return nil, err
	}
	suite := selection.Named(selection.Suite)
	set, err := request.derive(ctx, suite, true)
	if err != nil {
		return nil, err
	}
	if len(suite.Choice.Manifests) == 0 {
		return nil, fmt.Errorf("%s: install.manifests: missing; --prove installs the operator on our cluster", suite.File)
	}
	return &Trial{Judge: judge.Judge{Selection: selection}, Set: set, suite: suite, hosts: suite.Contract.Hosts()}, nil
}

// Do carries out the trial, prints the policies under a heading that says how it went, and returns the exit status.
func (t *Trial) Do(ctx context.Context) (int, error) {
	err := t.Prepare(ctx)
	if err == nil {
		err = t.CheckFitness(ctx)
	}
	if err == nil {
		t.job = t.Job(t.suite)
		defer t.job.Close()
		changes := &judge.Changes{Cluster: t.Cluster}
		if err = t.setUp(ctx, changes); err == nil {
			err = t.try(ctx, changes)
		}
		err = errors.Join(err, changes.Undo(ctx))
	}
	t.Caveats = t.unseen()
	status, err := t.Finish(ctx, t.specs, err)
	return printSet(t.Set, status, err, t.heading(status))
}

func (t *Trial) setUp(ctx context.Context, changes *judge.Changes) error {
	if err := t.job.Connect(); err != nil {
		return err
	}
	if err := t.checkLayout(); err != nil {
		return err
	}
	pods, err := t.restrictedPods(ctx)
	if err != nil {
		return err
	}
	for _, namespace := range t.suite.Installed.Namespaces() {
		// The subject may have a policy for pods that are yet to come.
		pods = append(pods, t.Set.PodsIn(namespace.GetName())...)
	}
	// Only a forwarded packet can show that a node's record of drops is whole.
	if t.onCilium() {
		if err := changes.TraceFlows(ctx); err != nil {
			return err
		}
	}
	t.swap = &swap{cluster: t.Cluster.Known().Kube}
	apply := judge.Step{Name: "apply the written policies in place of the subject's own", Do: func(ctx context.Context) error {
		if err := t.swap.begin(ctx, t.Set, pods); err != nil {
			return err
		}
		return t.awaitEnforced(ctx)
	}}
	return changes.Make(ctx, apply, judge.Step{Name: "put the subject's own policies back", Do: t.swap.end})
}

func (t *Trial) restrictedPods(ctx context.Context) (pods []netpol.Endpoint, err error) {
	restricted := t.suite.Contract.RestrictedParties()
	members, err := t.job.Prover().Observer.Members(ctx, restricted)
	for _, member := range party.Present(members.Of(restricted...)) {
		pods = append(pods, member.Endpoint)
	}
	return pods, err
}

// checkLayout refuses a cluster that the policies are not written for.
func (t *Trial) checkLayout() error {
	t.layout, t.plugin = platform.ID(t.Cluster.Known().Access.Platform), "kube-router"
	if t.job.Plugin().ID == netpol.Cilium.ID {
		t.plugin = netpol.Cilium.Name
	}
	isListed := len(t.Set.Platforms) == 0 || slices.Contains(t.Set.Platforms, t.layout)
	if !isListed || t.Set.Plugin.ID == netpol.Cilium.ID && !t.onCilium() {
		return fmt.Errorf("the policies are for %s, and this cluster is %s with %s: choose another with --platform", t.Set.Target(), t.layout, t.plugin)
	}
	return nil
}

func (t *Trial) onCilium() bool { return t.plugin == netpol.Cilium.Name }

var unusedPort = contract.TCP(61009)

// awaitEnforced waits until the restricted pods are closed on a port that nothing uses. Policies that leave it open are for the specs to report.
func (t *Trial) awaitEnforced(ctx context.Context) error {
	restricted, everyone, unused := t.suite.Contract.RestrictedParties(), []string{contract.Everyone}, []contract.Port{unusedPort}
	_ = wait.For(ctx, wait.PodsPresent, func(context.Context) error {
		seen, err := t.job.Prover().Probe(ctx,
			plan.Selection{From: everyone, To: restricted, Ports: unused, OnlyClosed: true},
			plan.Selection{From: restricted, To: everyone, Ports: unused, OnlyClosed: true})
		if failures := seen.Failures(); len(failures) > 0 {
			return failures[0]
		}
		return err
	})
	return ctx.Err()
}

func (t *Trial) try(ctx context.Context, changes *judge.Changes) error {
	found, err := t.work(ctx)
	if err == nil {
		err = t.recall(ctx, changes, found)
	}
	if err == nil {
		err = t.RunSuite(ctx, t.suite)
	}
	if err == nil {
		err = t.Cluster.Known().Log.Step(ctx, "see that only the written policies applied", func() error {
			pods, err := t.restrictedPods(ctx)
			return errors.Join(err, t.swap.check(ctx, pods))
		})
	}
	if err != nil {
		return err
	}
	for i, policy := range t.Set.Policies {
		for j := range policy.Rules {
			t.takeAway(ctx, i, j)
		}
	}
	return ctx.Err()
}

func (t *Trial) takeAway(ctx context.Context, policy, rule int) {
	of, without := t.Set.Policies[policy], t.Set.Without(policy, rule)
	name := fmt.Sprintf("P-RULE-1 needs %s, for %s", of.Place(rule), strings.Join(of.Rules[rule].Paths, " and "))
	if needed := of.Rules[rule].NeededOn; len(needed) > 0 && !slices.Contains(needed, t.layout) {
		t.spec(ctx, name+", as computed for "+platform.InWords(needed), func(spec *result.Spec) error {
			computeNeed(spec, without)
			return nil
		})
		return
	}
	t.spec(ctx, name, func(spec *result.Spec) error {
		broken, err := t.job.Prover().Needed(ctx, prove.Removal{
			Party: of.Party, Direction: of.Rules[rule].Direction, Without: t.swap.placed(without).As(t.job.Plugin()),
			TakeAway: func(ctx context.Context) error { return t.swap.change(ctx, without) },
			PutBack:  func(ctx context.Context) error { return t.swap.change(ctx, t.Set) },
		})
		if err != nil {
			addGap(spec, err.Error())
			return nil
		}
		spec.Evidence.Notes = []string{fmt.Sprintf("%s -> %s %s passed, and passed again with the rule back. Without it: %s",
			broken.From.Name, broken.To.Name, broken.Port, broken.Ending())}
		return nil
	})
}

// computeNeed judges a rule that this cluster does not need, so that no packet here could miss it.
func computeNeed(spec *result.Spec, without derive.Set) {
	closed := without.Closed()
	if len(closed) == 0 {
		addGap(spec, "by the policies, no allowed connection is closed without it on any listed platform")
	}
	for _, text := range closed {
		spec.Evidence.Notes = append(spec.Evidence.Notes, "computed, not observed: without the rule, "+text)
	}
}

// spec records a check as a spec, and reports whether it passed. The check returns a failure, and adds its gaps to the spec.
func (t *Trial) spec(ctx context.Context, name string, check func(*result.Spec) error) bool {
	id, _, _ := strings.Cut(name, " ")
	began := time.Now()
	spec := result.Spec{Suite: t.suite.Name(), ID: id, Name: name, Level: result.Required, Labels: []string{"traffic"}, Outcome: result.Passed}
	if ctx.Err() == nil {
		conclude(&spec, check(&spec))
	}
	if ctx.Err() != nil {
		spec = spec.NotRun("the run was interrupted", result.NotReached)
	}
	spec.Seconds = time.Since(began).Seconds()
	t.Say(spec)
	t.specs = append(t.specs, spec)
	return spec.Outcome == result.Passed
}

func addGap(spec *result.Spec, message string) {
	spec.Evidence.Gaps = append(spec.Evidence.Gaps, result.Gap{Message: message})
}

func conclude(spec *result.Spec, failure error) {
	if failure != nil {
		spec.Outcome, spec.Message = result.Failed, failure.Error()
		typed, _ := errors.AsType[result.Failure](failure)
		typed.Message = spec.Message
		spec.Evidence.Failures = []result.Failure{typed}
	} else if gaps := spec.Evidence.Gaps; len(gaps) > 0 {
		spec.Outcome, spec.Message = result.Unproved, result.Describe(gaps)
	}
}
