// Package judge runs suites under Ginkgo for any verb: it selects specs, schedules them by what they touch, and accounts for each.
package judge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Judge runs selected specs on a prepared cluster.
type Judge struct {
	Cluster   cluster.Cluster
	Selection *Selection
	// AsShipped says that the policies under test are the subject's own, so that reports may point to its files.
	AsShipped bool
	// Quiet leaves out the line for each spec.
	Quiet bool
	// Spawn, when set, takes the place of a suite's process.
	Spawn func(ctx context.Context, what Order, grace time.Duration, each func(result.Spec)) error
	Reports
	// Caveats are added to those of the result.
	Caveats []string
	// Result is set by Finish.
	Result result.Run

	ready     time.Duration
	mutex     sync.Mutex
	ran       []result.Spec
	platforms []result.Platform
	// network is the platform and plugin that were taken, and networkNotes say why.
	network      inventory.Network
	networkNotes []string
}

// StopError ends a run early for a cause that the results so far explain.
type StopError string

func (e StopError) Error() string { return string(e) }

const errUnfit = StopError("the cluster is not fit to judge on")

// Prepare gets the cluster ready for the selected suites.
func (j *Judge) Prepare(ctx context.Context) error {
	if err := j.Cluster.Prepare(ctx, j.Selection.Suites); err != nil {
		return err
	}
	j.ready = time.Since(j.Cluster.Known().Log.Started)
	return nil
}

// RunAll runs every selected spec.
func (j *Judge) RunAll(ctx context.Context) error { return j.runIfFit(ctx, j.Selection.Specs) }

// ExplainStall tries the paths of the built-in parties, if set-up ended with a subject that never came to work: one that its
// policies cut off from DNS or the API server does not. Calls to it are tried only where it is known to run.
func (j *Judge) ExplainStall(ctx context.Context, setUp error) error {
	stalled, is := errors.AsType[*subject.StalledError](setUp)
	if !is || ctx.Err() != nil {
		return nil
	}
	var paths []result.Spec
	for _, spec := range j.Selection.Specs {
		if slices.Contains(spec.Labels, "to-role") || stalled.Uncalled && slices.Contains(spec.Labels, "from-role") {
			paths = append(paths, spec)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return j.runIfFit(ctx, paths)
}

// CheckFitness runs the environment suite alone.
func (j *Judge) CheckFitness(ctx context.Context) error { return j.runIfFit(ctx, nil) }

// RunSuite runs the selected specs of one suite.
func (j *Judge) RunSuite(ctx context.Context, suite *subject.Suite) error {
	return j.run(ctx, []*subject.Suite{suite}, j.Selection.Specs)
}

// runIfFit runs some specs of the subjects, if all of the environment suite passes. No filter narrows that, but --namespaces leaves it out.
func (j *Judge) runIfFit(ctx context.Context, specs []result.Spec) error {
	before, fitness := len(j.ran), j.Selection.specsOf(result.EnvironmentSuite)
	if len(fitness) > 0 {
		if err := j.run(ctx, []*subject.Suite{j.Selection.Named(result.EnvironmentSuite)}, fitness); err != nil {
			return err
		}
	}
	notPassed := func(spec result.Spec) bool { return spec.Outcome != result.Passed }
	if ran := j.ran[before:]; len(ran) < len(fitness) || slices.ContainsFunc(ran, notPassed) {
		return errUnfit
	}
	if len(specs) > 0 {
		if err := j.run(ctx, j.Selection.Subjects(), specs); err != nil {
			return err
		}
	}
	return j.Cluster.Disturbed(slices.ContainsFunc(j.ran, func(spec result.Spec) bool { return spec.LeftChanged }))
}

// run runs those of the specs that belong to some suites, each as soon as none that it conflicts with is in its way.
func (j *Judge) run(ctx context.Context, suites []*subject.Suite, specs []result.Spec) error {
	return runBatches(batchesOf(suites, specs), func(next batch) error {
		if len(next.names) == 0 {
			j.computePlatforms(ctx, next.suite)
			return nil
		}
		if len(next.changes) > 0 {
			if err := j.markDisturbed(); err != nil {
				return err
			}
		}
		_, err := j.RunInARow(ctx, next.suite, ginkgorun.Filter{Names: next.names, Seed: j.Selection.Filter.Seed}, next.adjective())
		return err
	})
}

func (j *Judge) markDisturbed() error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.Cluster.Disturbed(true)
}

// Job is what a suite's process is told.
func (j *Judge) Job(suite *subject.Suite) *ginkgorun.Job {
	access := j.Cluster.Known().Access
	return &ginkgorun.Job{
		Access:       access,
		Contract:     suite.Contract,
		Installed:    suite.Installed,
		Shipped:      suite.Objects(),
		Strict:       j.Selection.Strict,
		Asked:        j.Selection.Asked,
		Known:        j.Selection.Known.Known,
		TimeoutScale: wait.Scale,
	}
}

// RunInARow runs the specs of one suite that a filter selects in one process, and returns their results.
func (j *Judge) RunInARow(ctx context.Context, suite *subject.Suite, filter ginkgorun.Filter, adjective string) (specs []result.Spec, err error) {
	log, start := j.Cluster.Known().Log, j.Spawn
	if start == nil {
		start = spawn
	}
	// There is no need to put things back in a cluster that is about to go.
	grace := time.Second
	if j.Cluster.Lasts() {
		grace = wait.Scaled(wait.CleanUp)
	}
	err = log.Watch(ctx, "run the "+adjective+suite.Name()+" specs", func(ctx context.Context) error {
		return start(ctx, Order{Job: j.Job(suite), Filter: filter}, grace, func(spec result.Spec) {
			j.Say(spec)
			specs = append(specs, spec)
			progress.Notef(ctx, "%d finished, the last %s", len(specs), spec.ID)
		})
	})
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.ran = append(j.ran, specs...)
	return specs, err
}

// Say prints the line for a spec that has ended.
func (j *Judge) Say(spec result.Spec) {
	if !j.Quiet {
		j.Cluster.Known().Log.Sayf("  %-12s %s (%.1f s)", word(spec), spec.Name, spec.Seconds)
	}
}

func word(spec result.Spec) string {
	switch {
	case spec.Outcome == result.Failed && spec.Level == result.Advisory:
		return "finding"
	case spec.Outcome == result.Failed, spec.Outcome == result.Unproved:
		return strings.ToUpper(spec.Outcome.Word())
	default:
		return string(spec.Outcome)
	}
}
