package runner

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2/formatter"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/harness"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// generalSuite holds the hazards that apply to any namespace.
const generalSuite = "general"

// Audit judges a dump by the same specs as a cluster. Its errors are the user's to mend.
func Audit(catalogue Catalogue, request Request, path string, stdin io.Reader) (result.Run, error) {
	run := result.Run{Started: time.Now(), Dump: path}
	selection, err := Load(catalogue, request)
	if err != nil {
		return run, err
	}
	objects, err := dump.Read(path, stdin)
	if err != nil {
		return run, err
	}
	jobs := []*harness.Job{{Contract: &contract.Contract{Name: generalSuite}, Specs: catalogue.General, Dump: objects, Strict: request.Strict}}
	for _, suite := range selection.Suites[1:] {
		if selection.Suite == "" || selection.Suite == suite.Name() {
			jobs = append(jobs, &harness.Job{Contract: suite.Contract, Specs: catalogue.SpecsOf(suite.Name()), Dump: objects, Strict: request.Strict})
		}
	}
	harness.Declare(jobs, func(spec result.Spec) { run.Specs = append(run.Specs, spec) })
	all := harness.Preview(harness.Filter{})
	if err := selection.CheckKnownIDs(all); err != nil {
		return run, err
	}
	if len(harness.Preview(request.Filter)) == 0 {
		return run, errors.New("no spec is selected; `wireproof list` shows them all, with their labels")
	}
	formatter.ColorableStdOut = io.Discard
	harness.Run(request.Filter)

	place := func(spec result.Spec) int {
		return slices.IndexFunc(all, func(declared result.Spec) bool { return same(spec, declared) })
	}
	slices.SortFunc(run.Specs, func(a, b result.Spec) int { return place(a) - place(b) })
	for _, job := range jobs {
		run.Subjects = append(run.Subjects, result.Subject{Suite: job.Name(), Name: "dump"})
	}
	selection.annotate(&run)
	run.BadInput, run.Seconds = objects.Unreadable(), time.Since(run.Started).Seconds()
	return run, nil
}
