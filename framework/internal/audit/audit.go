// Package audit judges a dump, with no cluster.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/onsi/ginkgo/v2/formatter"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Run judges a dump by the same specs as a cluster. Its errors are the user's to fix.
// The command that repeats a spec gets the flags.
func Run(ctx context.Context, catalogue judge.Catalogue, request judge.Request, input dump.Input, flags []string) (result.Run, error) {
	run := result.Run{Started: time.Now(), Dump: input.Path}
	selection, err := judge.Load(catalogue, request)
	if err != nil {
		return run, err
	}
	objects, err := input.Read()
	if err != nil {
		return run, err
	}
	jobs := []*ginkgorun.Job{{Contract: &contract.Contract{Name: judge.GeneralSuite}, Specs: catalogue.General}}
	var foreign []string
	for _, suite := range selection.Subjects() {
		if selection.Suite == "" && isOtherOperatorsDump(ctx, objects, suite.Contract) {
			foreign = append(foreign, suite.Name())
		}
		if selection.Suite == "" || selection.Suite == suite.Name() {
			if err := checkPartiesIn(ctx, objects, suite); err != nil {
				return run, err
			}
			jobs = append(jobs, &ginkgorun.Job{
				Contract: suite.Contract, Shipped: suite.Objects(), Specs: catalogue.SpecsOf(suite.Name()), UsersOwn: suite.File != "",
			})
		}
	}
	for _, job := range jobs {
		job.Dump, job.Known = objects, selection.Known.Known
		job.Strict, job.Asked = request.Strict, request.Asked
		job.Contract = job.Contract.On(job.Detected().Platform.ID)
		if !job.Detected().IsAnother {
			job.Contract = job.Contract.PlayedBy(inventory.AsFound(ctx, objects, job.Contract.Platform()))
		}
	}
	ginkgorun.Declare(jobs, func(spec result.Spec) { run.Specs = append(run.Specs, spec) })
	all := ginkgorun.Preview(ginkgorun.Filter{})
	if err := selection.CheckKnownIDs(all); err != nil {
		return run, err
	}
	if !slices.ContainsFunc(ginkgorun.Preview(request.Filter), func(spec result.Spec) bool { return request.Suite == "" || spec.Suite == request.Suite }) {
		return run, errors.New("no spec is selected; `wireproof list` shows them all, with their labels")
	}
	formatter.ColorableStdOut = io.Discard
	ginkgorun.Run(request.Filter)

	slices.SortFunc(run.Specs, func(a, b result.Spec) int { return slices.IndexFunc(all, a.Same) - slices.IndexFunc(all, b.Same) })
	accountForSuites(&run, selection, jobs, foreign)
	for _, job := range jobs[1:] {
		if slices.ContainsFunc(run.Specs, func(spec result.Spec) bool { return spec.Suite == job.Name() }) {
			run.Platforms = append(run.Platforms, job.Platforms(ctx, false)...)
		}
	}
	if err := describeInput(ctx, &run, objects, request.Asked, jobs); err != nil {
		return run, err
	}
	locate(run.Specs, objects, selection)
	selection.Annotate(&run, func(spec result.Spec) string {
		return shellescape.QuoteCommand(append([]string{"wireproof", "audit", input.Path, "--focus", spec.ID}, flags...))
	})
	run.BadInput, run.Seconds = objects.Unreadable(), time.Since(run.Started).Seconds()
	return run, nil
}

// accountForSuites deals with each suite that judged nothing. One that was asked for makes the run inconclusive, and any other is left out,
// as is one whose operator the dump is foreign to.
func accountForSuites(run *result.Run, selection *judge.Selection, jobs []*ginkgorun.Job, foreign []string) {
	var idle []string
	for _, job := range jobs {
		name := job.Name()
		of := func(spec result.Spec) bool { return spec.Suite == name }
		judged := func(spec result.Spec) bool { return of(spec) && spec.Outcome != result.Skipped }
		selected := slices.ContainsFunc(run.Specs, of)
		asked := selection.Suite == name || selected && (len(selection.Filter.Focus) > 0 || strings.Contains(selection.Filter.Labels, name))
		hasVerdict := name == judge.GeneralSuite || slices.ContainsFunc(run.Specs, judged)
		if selected && !asked && (!hasVerdict || slices.Contains(foreign, name)) {
			run.Specs, idle = slices.DeleteFunc(run.Specs, of), append(idle, name)
			continue
		}
		if asked && !hasVerdict {
			run.Steps = append(run.Steps, result.Step{
				Name:    "judge " + name,
				Failure: "it was asked for, and none of its specs could be judged from this input",
			})
		}
		run.Subjects = append(run.Subjects, result.Subject{Suite: name, Name: "dump"})
	}
	if len(idle) > 0 {
		run.Notes = append(run.Notes,
			fmt.Sprintf("the dump holds nothing for the %s suite; --suite %s lists what is missing", strings.Join(idle, " or the "), idle[0]))
	}
}
