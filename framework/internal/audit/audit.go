// Package audit judges a dump, with no cluster.
package audit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/onsi/ginkgo/v2/formatter"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Run judges each unit of the input by the same specs as a cluster. Its errors are the user's to fix.
// An input with no path is what the request's contract installs. The command that repeats a spec gets the flags.
func Run(ctx context.Context, catalogue judge.Catalogue, request judge.Request, input dump.Input, flags []string) (result.Run, error) {
	run := result.Run{Started: time.Now()}
	selection, err := judge.Load(catalogue, request)
	if err != nil {
		return run, err
	}
	if chosen := selection.Named(selection.Suite); chosen != nil && chosen.File != "" {
		input.Together = workloadsOf(chosen.Contract, slices.Collect(maps.Keys(chosen.Contract.Parties)))
		if input.Path == "" {
			if input.Rendered, input.Unanswered, err = chosen.Rendered(input.Target()); err != nil {
				return run, err
			}
			input.Path, input.Namespace = chosen.File, chosen.Contract.Install.Namespace
			run.Notes = []string{"the manifests are those that the contract installs, rendered with no cluster to ask for its APIs"}
		}
	}
	run.Dump = strings.Join(input.Paths(), " ")
	units, err := input.Units()
	if err != nil {
		return run, err
	}
	if len(units) == 1 && input.Unit == "" {
		units[0].Name = ""
	}
	a := &audit{Selection: selection, catalogue: catalogue, units: units, run: &run}
	if err := a.plan(ctx); err != nil {
		return run, err
	}
	if err := a.runSpecs(); err != nil {
		return run, err
	}
	a.accountForSuites(ctx)
	a.leaveOutIdleUnits()
	if err := a.describeInput(ctx); err != nil {
		return run, err
	}
	selection.Locate(run.Specs, func(spec result.Spec) *dump.Dump {
		return units[slices.IndexFunc(units, func(unit dump.Unit) bool { return unit.Name == spec.Unit })].Dump
	})
	selection.Annotate(&run, func(spec result.Spec) string { return again(spec, input, flags) })
	for i, spec := range run.Specs {
		run.Specs[i].Name = result.InUnit(spec.Name, spec.Unit)
	}
	run.Seconds = time.Since(run.Started).Seconds()
	return run, nil
}

// audit is one call of Run.
type audit struct {
	*judge.Selection
	catalogue judge.Catalogue
	// units have names only if there are several.
	units []dump.Unit
	jobs  []job
	run   *result.Run
}

func (a *audit) runSpecs() error {
	var jobs []*ginkgorun.Job
	for _, each := range a.jobs {
		jobs = append(jobs, each.Job)
	}
	ginkgorun.Declare(jobs, func(spec result.Spec) { a.run.Specs = append(a.run.Specs, spec) })
	all := ginkgorun.Preview(ginkgorun.Filter{})
	if err := a.CheckKnownIDs(all); err != nil {
		return err
	}
	formatter.ColorableStdOut = io.Discard
	ginkgorun.Run(a.Filter)
	if len(a.run.Specs) == 0 || a.Suite == result.EnvironmentSuite {
		return errors.New("no spec is selected; `wireproof list` shows them all, with their labels")
	}
	place := map[[2]string]int{}
	for i, spec := range slices.Backward(all) {
		place[[2]string{spec.Suite, spec.Name}] = i
	}
	slices.SortFunc(a.run.Specs, func(x, y result.Spec) int {
		return cmp.Or(cmp.Compare(x.Unit, y.Unit), place[[2]string{x.Suite, x.Name}]-place[[2]string{y.Suite, y.Name}])
	})
	return nil
}

// again returns the command that repeats a spec.
func again(spec result.Spec, input dump.Input, flags []string) string {
	command := []string{"wireproof", "audit"}
	for _, path := range input.Paths() {
		if path != "-" && strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		if input.Rendered == nil {
			command = append(command, path)
		}
	}
	if spec.Unit != "" {
		command = append(command, "--unit="+spec.Unit)
	}
	return shellescape.QuoteCommand(slices.Concat(command, []string{"--focus", spec.ID}, flags))
}
