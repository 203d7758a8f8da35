package judge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Reports says where a run's reports go, and what they say of the program.
type Reports struct {
	ReportDir string
	Version   string
	// Flags chose the cluster and the contracts. The command that repeats a spec has them too.
	Flags []string
	// Again, when set, is the only command that repeats any of its specs.
	Again string
	// Summary is where that goes, if not to standard output.
	Summary io.Writer
}

// Finish accounts for every selected spec, whatever ended the run. It then cleans up, and writes the reports.
// More has the results that no suite's process gave.
func (j *Judge) Finish(ctx context.Context, more []result.Spec, ended error) (int, error) {
	known := j.Cluster.Known()
	run := result.Run{Started: known.Log.Started, Interrupted: ctx.Err() != nil, Versions: known.Versions, Subjects: known.Subjects}
	run.Versions["wireproof"], run.Ready, run.Shard = j.Version, j.ready.Seconds(), j.Selection.Share
	if mistake, ok := errors.AsType[*subject.MistakeError](ended); ok && !run.Interrupted {
		run.BadInput = []string{mistake.Error()}
	}
	var unrecorded []result.Step
	why, limit := "an earlier step failed", result.NotReached
	_, recorded := errors.AsType[*progress.StepError](ended)
	_, stopped := errors.AsType[StopError](ended)
	switch {
	case ended == nil:
		why, limit = "its suite's process ended without it", ""
	case run.Interrupted:
		why = "the run was interrupted"
	case stopped:
		why = ended.Error()
	case !recorded:
		unrecorded = []result.Step{{Name: "set up", Start: time.Since(run.Started).Seconds(), Failure: ended.Error()}}
	}
	for _, spec := range j.Selection.Specs {
		run.Specs = append(run.Specs, spec.ResultIn(j.ran, why, limit))
	}
	run.Specs, run.Steps = append(run.Specs, more...), append(known.Log.Steps(), unrecorded...)
	run.Platforms = slices.SortedStableFunc(slices.Values(j.platforms), func(a, b result.Platform) int { return cmp.Compare(a.Suite, b.Suite) })
	run.Platform, run.Plugin = j.network.Names()
	run.Notes, run.Caveats = j.networkNotes, j.Caveats
	if j.AsShipped {
		j.Selection.locateInstalled(run.Specs)
	}
	j.Selection.Annotate(&run, j.again)
	j.Cluster.Describe(&run, j.Selection.Suites)

	if err := j.gather(ctx, run); err != nil {
		run.Notes = append(run.Notes, "some debugging data could not be saved: "+err.Error())
	}
	// A failure to clean up is among the steps.
	_ = j.Cluster.Close(ctx)
	run.Steps, run.Seconds = append(known.Log.Steps(), unrecorded...), time.Since(run.Started).Seconds()
	j.Result = run
	return report.Publish(cmp.Or[io.Writer](j.Summary, os.Stdout), run, j.ReportDir)
}

func (j *Judge) again(spec result.Spec) string {
	command := append([]string{"wireproof", "run", "--focus", spec.ID}, j.Flags...)
	if suite := j.Selection.Named(spec.Suite); suite != nil && !suite.Choice.FromContract {
		command = append(command, suite.Choice.Flags()...)
	}
	return cmp.Or(j.Again, shellescape.QuoteCommand(command))
}
