package run

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/platform"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/report/progress"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// Run is one run, from set-up to the reports.
type Run struct {
	Cluster   *cluster.Cluster
	Selection *Selection
	ReportDir string
	Version   string
	// Flags chose the cluster and the contracts. The command that repeats a spec has them too.
	Flags []string
	// SetUpOnly runs no spec, and writes reports only if set-up fails.
	SetUpOnly bool
	// Disruptive lets disruptive specs run on an existing cluster.
	Disruptive bool
}

// Do carries out the run, and returns its exit status.
func (r Run) Do(ctx context.Context) (int, error) {
	judge := &Judge{Cluster: r.Cluster, Selection: r.Selection}
	leftOut, err := r.leaveOut(ctx)
	if err == nil {
		err = r.Cluster.Prepare(ctx, r.Selection.Suites)
	}
	if err == nil && r.SetUpOnly {
		return result.StatusPassed, r.Cluster.Close(ctx)
	}
	if err == nil {
		err = judge.All(ctx)
	}

	run := result.Run{Started: r.Cluster.Log.Started, Interrupted: ctx.Err() != nil, Versions: r.Cluster.Versions, Subjects: r.Cluster.Subjects}
	run.Versions["wireproof"] = r.Version
	if mistake, ok := errors.AsType[*subject.MistakeError](err); ok && !run.Interrupted {
		run.BadInput = []string{mistake.Error()}
	}
	var unrecorded []result.Step
	switch _, recorded := errors.AsType[*progress.StepError](err); {
	case err == nil:
		run.Specs = judge.results("its suite's process ended without it", result.Unproved)
	case run.Interrupted:
		run.Specs = judge.results("the run was interrupted", result.Skipped)
	case errors.Is(err, errUnfit):
		run.Specs = judge.results(err.Error(), result.Skipped)
	default:
		run.Specs = judge.results("an earlier step failed", result.Skipped)
		if !recorded {
			unrecorded = []result.Step{{Name: "set up", Start: time.Since(run.Started).Seconds(), Failure: err.Error()}}
		}
	}
	run.Specs, run.Steps = append(run.Specs, leftOut...), append(r.Cluster.Log.Steps(), unrecorded...)
	r.describe(&run)

	if gatherErr := r.gather(ctx, run); gatherErr != nil {
		run.Notes = append(run.Notes, "some debugging data could not be saved: "+gatherErr.Error())
	}
	// A failure to clean up is among the steps.
	_ = r.Cluster.Close(ctx)
	run.Steps, run.Seconds = append(r.Cluster.Log.Steps(), unrecorded...), time.Since(run.Started).Seconds()
	return Publish(run, r.ReportDir)
}

// Publish writes the reports and the summary, and returns the exit status.
func Publish(run result.Run, dir string) (int, error) {
	err := report.Write(dir, run)
	report.Summary(os.Stdout, run, dir)
	if err != nil && run.Status() == result.StatusPassed {
		return result.StatusInconclusive, err
	}
	return run.Status(), err
}

// leaveOut narrows the selection to what may run on an existing cluster, and returns the rest as skipped.
func (r Run) leaveOut(ctx context.Context) (skipped []result.Spec, err error) {
	if r.Cluster.Kubeconfig == "" {
		return nil, nil
	}
	selection := r.Selection
	present, err := r.Cluster.ConnectExisting(ctx, selection.Suites)
	if err != nil {
		return nil, err
	}
	selection.Suites = present
	selection.Specs = slices.DeleteFunc(selection.Specs, func(spec result.Spec) bool {
		switch {
		case selection.Named(spec.Suite) == nil:
			spec.Message = "not run: this suite's operator is not in the cluster"
		case isDisruptive(spec) && !r.Disruptive:
			spec.Message = "not run: on an existing cluster, a " + ginkgorun.Disruptive + " spec needs --disruptive"
		default:
			return false
		}
		spec.Outcome = result.Skipped
		skipped = append(skipped, spec)
		return true
	})
	return skipped, nil
}

func (r Run) describe(run *result.Run) {
	r.Selection.annotate(run)
	if r.Cluster.Kubeconfig != "" {
		run.Notes = append(run.Notes, cluster.ExistingWarning)
	} else {
		run.StandIns = slices.Clone(platform.StandIns)
		for _, suite := range r.Selection.Suites {
			run.StandIns = append(run.StandIns, suite.Bundle.StandIns...)
			run.Bridge += suite.Bundle.Bridge
		}
	}
	for i, spec := range run.Specs {
		if suite := r.Selection.Named(spec.Suite); spec.Outcome == result.Missed || spec.Outcome == result.Unproved {
			run.Specs[i].Again = r.again(spec, suite)
		}
	}
}

func (r Run) again(spec result.Spec, suite *subject.Suite) string {
	command := append([]string{"wireproof", "run", "--focus", spec.ID}, r.Flags...)
	if !suite.Choice.FromContract {
		command = append(command, suite.Choice.Flags()...)
	}
	return shellescape.QuoteCommand(command)
}
