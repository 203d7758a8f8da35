package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/ciliumapi"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// campaign is a plan on its way through a cluster. Its methods return an error only when they leave the cluster changed.
type campaign struct {
	cluster *cluster.Own
	cilium  ciliumapi.Agents
	suites  map[string]*subject.Suite
	// suspended is what each node enforced before suspendEnforcement, by endpoint.
	suspended map[ciliumapi.Agent]map[int]string

	mutex  sync.Mutex
	report Report
}

// Run carries out a plan. It returns a report, even beside an error, once the cluster has been found fit.
func (p *Plan) Run(ctx context.Context, held *cluster.Own) (*Report, error) {
	r := &campaign{cluster: held, suites: map[string]*subject.Suite{}, report: Report{Version: 1, Faults: []Trial{}}}
	if err := r.setUp(ctx, p); err != nil {
		return nil, err
	}
	defer r.cilium.Close()
	if err := held.Disturbed(true); err != nil {
		return nil, err
	}
	err := r.tryAll(ctx, p)
	if err == nil {
		err = held.Disturbed(false)
	}
	report := &r.report
	slices.SortStableFunc(report.Faults, func(a, b Trial) int { return a.Number - b.Number })
	report.Total = len(p.suites[kueueSuite].Faults) + len(p.suites[maasSuite].Faults) + len(p.clusterFaults)
	report.Caught, report.Seconds = count(report.Faults, Caught), time.Since(held.Log.Started).Seconds()
	return report, err
}

func (r *campaign) setUp(ctx context.Context, plan *Plan) (err error) {
	var suites []*subject.Suite
	for _, name := range []string{result.EnvironmentSuite, kueueSuite, maasSuite} {
		if name != result.EnvironmentSuite && !plan.needs(name) {
			continue
		}
		if r.suites[name], err = subject.BuiltIn(name); err != nil {
			return err
		}
		suites = append(suites, r.suites[name])
	}
	if err := r.cluster.Prepare(ctx, suites); err != nil {
		return err
	}
	if r.cluster.Maker.Tree.Released {
		return errors.New("faults are edits of the reference operators' source, which a release lacks: run this in a checkout")
	}
	if slices.ContainsFunc(suites, func(suite *subject.Suite) bool {
		return suite.Name() != result.EnvironmentSuite && !suite.IsReference()
	}) {
		return errors.New("the kept cluster holds a subject of your own, " +
			"and faults are variants of the reference operators: choose another cluster with --name")
	}
	if err := r.pass(ctx, result.EnvironmentSuite, ginkgorun.Filter{}); err != nil {
		return fmt.Errorf("the cluster is not fit to judge on: %w", err)
	}
	r.cilium, err = ciliumapi.Connect(ctx, r.cluster.Kube)
	return err
}

// tryAll takes the two subjects side by side, since neither reaches the other's objects or pods, and then the cluster alone.
func (r *campaign) tryAll(ctx context.Context, plan *Plan) error {
	var kueueErr, maasErr error
	var subjects sync.WaitGroup
	subjects.Go(func() { kueueErr = r.trySubject(ctx, plan, kueueSuite) })
	subjects.Go(func() { maasErr = r.trySubject(ctx, plan, maasSuite) })
	subjects.Wait()
	if kueueErr != nil || maasErr != nil {
		return errors.Join(kueueErr, maasErr)
	}
	for _, f := range plan.clusterFaults {
		if err := r.tryOutage(ctx, f, &r.report.Faults); err != nil {
			return err
		}
	}
	if !plan.hubbleLoss {
		return nil
	}
	var losses []Trial
	err := r.tryOutage(ctx, hubbleLoss, &losses)
	if len(losses) > 0 {
		r.report.HubbleLoss = &losses[0]
	}
	return err
}

func (r *campaign) trySubject(ctx context.Context, plan *Plan, name string) error {
	if !plan.needs(name) {
		return nil
	}
	installed, err := cluster.InstalledIn(r.cluster.Kind, name)
	if err != nil {
		return err
	}
	of := plan.suites[name]
	target := &operator{cluster: r.cluster.Kube, cilium: r.cilium, suite: r.suites[name], lease: of.Lease, sound: installed.Prepared}

	ctx, stop := context.WithCancel(ctx)
	var builder sync.WaitGroup
	defer builder.Wait()
	defer stop()
	builds := make([]func() (subject.Prepared, error), len(of.Faults))
	for i, f := range of.Faults {
		builds[i] = sync.OnceValues(func() (subject.Prepared, error) { return build(ctx, r.cluster.Maker, *target.suite, f.Edits) })
	}
	// Later variants compile while earlier ones wait out their specs' deadlines. An error shows at its own fault.
	builder.Go(func() {
		for _, variant := range builds {
			_, _ = variant()
		}
	})

	if name == kueueSuite && plan.extras > 0 {
		if err := r.tryExtras(ctx, plan.extras); err != nil {
			return err
		}
	}
	if name == kueueSuite && plan.mutation != nil {
		if err := r.tryMutants(ctx, target, plan); err != nil {
			return err
		}
	}
	for i, f := range of.Faults {
		if err := r.tryFault(ctx, target, f, builds[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *campaign) tryFault(ctx context.Context, target *operator, f fault, built func() (subject.Prepared, error)) error {
	trial := Trial{Number: f.Number, Title: f.Title}
	defer r.record(ctx, &trial, time.Now(), &r.report.Faults)
	variant, err := built()
	trial.spoil("building it", err)
	if err != nil {
		return ctx.Err()
	}
	err = target.inject(ctx, f, variant)
	trial.spoil("injecting it", err)
	if err == nil {
		specs, err := r.specs(ctx, target.suite.Name(), f.filter())
		trial.conclude(catcher(f, specs))
		trial.spoil("running the specs", err)
		trial.spoil("it did not outlast the specs", target.stillHas(ctx, f, variant))
	}
	if err := target.remove(ctx, f); err != nil {
		trial.spoil("removing it", err)
		return fmt.Errorf("remove fault %d: %w", f.Number, err)
	}
	trial.spoil("once it was gone", r.pass(ctx, target.suite.Name(), f.filter()))
	return nil
}

// record times a trial, prints it, and adds it to a list. One that was interrupted shows nothing.
func (r *campaign) record(ctx context.Context, trial *Trial, began time.Time, into *[]Trial) {
	if ctx.Err() != nil {
		return
	}
	trial.Seconds = time.Since(began).Seconds()
	r.cluster.Log.Sayf("%s", trial)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	*into = append(*into, *trial)
}

// specs runs them as any run does: nothing tells them of the fault.
func (r *campaign) specs(ctx context.Context, suite string, filter ginkgorun.Filter) ([]result.Spec, error) {
	quiet := judge.Judge{Cluster: r.cluster, Selection: &judge.Selection{}, Quiet: true}
	return quiet.RunInARow(ctx, r.suites[suite], filter, "")
}

func (r *campaign) pass(ctx context.Context, suite string, filter ginkgorun.Filter) error {
	specs, err := r.specs(ctx, suite, filter)
	if err != nil {
		return err
	}
	return allPassed(specs)
}
