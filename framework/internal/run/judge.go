package run

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Judge runs selected specs on a prepared cluster.
type Judge struct {
	Cluster   *cluster.Cluster
	Selection *Selection
	// Quiet leaves out the line for each spec.
	Quiet bool

	mutex sync.Mutex
	ran   []result.Spec
}

func isDisruptive(spec result.Spec) bool { return slices.Contains(spec.Labels, ginkgorun.Disruptive) }

// errUnfit ends a run whose cluster cannot be judged on. The environment suite's results say why.
var errUnfit = errors.New("the cluster is not fit to judge on")

// All runs the environment suite, then the subjects side by side, then each one's disruptive specs alone.
func (j *Judge) All(ctx context.Context) error {
	environment, subjects := j.Selection.Suites[0], j.Selection.Suites[1:]
	fitness, err := j.Phase(ctx, environment, ginkgorun.Filter{}, "")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(fitness, func(spec result.Spec) bool { return spec.Outcome != result.Passed }) {
		return errUnfit
	}
	errs := make([]error, len(subjects))
	var group sync.WaitGroup
	for i, suite := range subjects {
		if slices.ContainsFunc(j.Selection.specsOf(suite.Name()), func(spec result.Spec) bool { return !isDisruptive(spec) }) {
			group.Go(func() { _, errs[i] = j.Phase(ctx, suite, j.Selection.Filter.And("!"+ginkgorun.Disruptive), "") })
		}
	}
	if group.Wait(); errors.Join(errs...) != nil {
		return errors.Join(errs...)
	}
	putBack := true
	for _, suite := range subjects {
		if !slices.ContainsFunc(j.Selection.specsOf(suite.Name()), isDisruptive) {
			continue
		}
		if err := j.Cluster.Disturbed(true); err != nil {
			return err
		}
		specs, err := j.Phase(ctx, suite, j.Selection.Filter.And(ginkgorun.Disruptive), "disruptive ")
		if err != nil {
			return err
		}
		putBack = putBack && !slices.ContainsFunc(specs, func(spec result.Spec) bool { return strings.Contains(spec.Message, ginkgorun.NotPutBack) })
	}
	return j.Cluster.Disturbed(!putBack)
}

// Phase runs the specs of one suite that a filter selects, and returns their results.
func (j *Judge) Phase(ctx context.Context, suite *subject.Suite, filter ginkgorun.Filter, adjective string) (specs []result.Spec, err error) {
	job := &ginkgorun.Job{Access: j.Cluster.Access, Contract: suite.Contract, Reference: suite.IsReference() && !j.Cluster.Access.Existing, Strict: j.Selection.Strict}
	// There is no need to put things back in a cluster that is about to go.
	grace := time.Second
	if j.Cluster.Lasts() {
		grace = wait.CleanUp
	}
	err = j.Cluster.Log.Step(ctx, "run the "+adjective+suite.Name()+" specs", func() error {
		return spawn(ctx, order{Job: job, Filter: filter}, grace, func(spec result.Spec) {
			if !j.Quiet {
				j.Cluster.Log.Sayf("  %-12s %s (%.1f s)", word(spec), spec.Name, spec.Seconds)
			}
			specs = append(specs, spec)
		})
	})
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.ran = append(j.ran, specs...)
	return specs, err
}

func word(spec result.Spec) string {
	switch {
	case spec.Outcome == result.Missed && spec.Level == result.Advisory:
		return "finding"
	case spec.Outcome == result.Missed, spec.Outcome == result.Unproved:
		return strings.ToUpper(string(spec.Outcome))
	default:
		return string(spec.Outcome)
	}
}

// results returns a result for every selected spec, in the order of their declaration. One that did not run says why.
func (j *Judge) results(why string, outcome result.Outcome) []result.Spec {
	specs := slices.Clone(j.Selection.Specs)
	for i, spec := range specs {
		if at := slices.IndexFunc(j.ran, func(ran result.Spec) bool { return same(ran, spec) }); at >= 0 {
			specs[i] = j.ran[at]
		} else {
			specs[i].Outcome, specs[i].Message = outcome, "not run: "+why
		}
	}
	return specs
}
