package run

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/platform"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/report/result"
)

func (r Run) describe(run *result.Run) {
	r.Selection.annotate(run)
	if r.Cluster.Kubeconfig != "" {
		run.Notes = append(run.Notes, cluster.ExistingWarning)
	} else {
		run.StandIns = slices.Clone(platform.StandIns)
		for _, suite := range r.Selection.Suites {
			run.StandIns = append(run.StandIns, suite.StandIns(r.Cluster.Images)...)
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
