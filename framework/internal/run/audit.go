package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2/formatter"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/offline/dump"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// generalSuite holds the hazards that apply to any namespace.
const generalSuite = "general"

// Audit judges a dump by the same specs as a cluster. Its errors are the user's to mend.
func Audit(ctx context.Context, catalogue Catalogue, request Request, path string, stdin io.Reader) (result.Run, error) {
	run := result.Run{Started: time.Now(), Dump: path}
	selection, err := Load(catalogue, request)
	if err != nil {
		return run, err
	}
	objects, err := dump.Read(path, stdin)
	if err != nil {
		return run, err
	}
	jobs := []*ginkgorun.Job{{Contract: &contract.Contract{Name: generalSuite}, Specs: catalogue.General, Dump: objects, Strict: request.Strict, Known: selection.Known.Known}}
	for _, suite := range selection.Subjects() {
		if selection.Suite == "" || selection.Suite == suite.Name() {
			// What the dump lacks is no mistake: the specs list it.
			if mistake, ok := errors.AsType[*subject.MistakeError](suite.CheckParties(ctx, objects, suite.Contract.RestrictedParties())); ok {
				return run, mistake
			}
			jobs = append(jobs, &ginkgorun.Job{Contract: suite.Contract, Specs: catalogue.SpecsOf(suite.Name()), Dump: objects, Strict: request.Strict,
				Known: selection.Known.Known, UsersOwn: suite.File != ""})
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

	place := func(spec result.Spec) int {
		return slices.IndexFunc(all, func(declared result.Spec) bool { return same(spec, declared) })
	}
	slices.SortFunc(run.Specs, func(a, b result.Spec) int { return place(a) - place(b) })
	for _, job := range jobs {
		if selection.Suite == "" && job.Name() != generalSuite && isBesideThePoint(run.Specs, job.Name()) {
			run.Specs = slices.DeleteFunc(run.Specs, func(spec result.Spec) bool { return spec.Suite == job.Name() })
			run.Notes = append(run.Notes, fmt.Sprintf("the dump holds nothing for the %s suite; --suite %[1]s lists what is missing", job.Name()))
			continue
		}
		run.Subjects = append(run.Subjects, result.Subject{Suite: job.Name(), Name: "dump"})
	}
	run.Notes = append(notJudged(run.Specs), run.Notes...)
	selection.annotate(&run)
	run.BadInput, run.Seconds = objects.Unreadable(), time.Since(run.Started).Seconds()
	return run, nil
}

// notJudged returns a note for each thing that is missing, with the requirements that wait for it.
func notJudged(specs []result.Spec) []string {
	var notes []string
	ids := map[string][]string{}
	for _, spec := range specs {
		if spec.Outcome != result.Skipped {
			continue
		}
		reason, _, _ := strings.Cut(spec.Message, "\n")
		if ids[reason] == nil {
			notes = append(notes, reason)
		}
		if !slices.Contains(ids[reason], spec.ID) {
			ids[reason] = append(ids[reason], spec.ID)
		}
	}
	for i, reason := range notes {
		notes[i] = reason + "\n" + strings.Join(ids[reason], ", ")
	}
	return notes
}

// isBesideThePoint reports whether a suite skipped all of its specs, while another judged something.
func isBesideThePoint(specs []result.Spec, suite string) bool {
	judged := slices.DeleteFunc(slices.Clone(specs), func(spec result.Spec) bool { return spec.Outcome == result.Skipped })
	of := func(spec result.Spec) bool { return spec.Suite == suite }
	return len(judged) > 0 && slices.ContainsFunc(specs, of) && !slices.ContainsFunc(judged, of)
}
