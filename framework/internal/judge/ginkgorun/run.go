package ginkgorun

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/format"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Disruptive labels a spec that reconfigures, restarts, breaks or removes the subject.
const Disruptive = result.Disruptive

// Filter selects specs.
type Filter struct {
	Labels string   `json:"labels,omitempty"`
	Focus  []string `json:"focus,omitempty"`
	// Names, in place of Focus, selects the specs with just these names.
	Names []string `json:"names,omitempty"`
	// Seed, when set, shuffles the specs.
	Seed int64 `json:"seed,omitempty"`
}

var requirementID = regexp.MustCompile(`^[A-Z]+(-[A-Z]+)*-[0-9]+$`)

// Check says what is wrong with a filter.
func (f Filter) Check() error {
	if _, err := types.ParseLabelFilter(f.Labels); err != nil {
		return fmt.Errorf("--label-filter %q is not a label expression such as 'kueue && !disruptive'", f.Labels)
	}
	for _, focus := range f.Focus {
		if _, err := regexp.Compile(focus); err != nil {
			return fmt.Errorf("--focus: %w", err)
		}
	}
	return nil
}

// Config returns Ginkgo's settings for a filter.
func (f Filter) Config() types.SuiteConfig {
	config := types.NewDefaultSuiteConfig()
	config.LabelFilter, config.Timeout = f.Labels, wait.Scaled(wait.SuiteProcess)
	config.RandomizeAllSpecs, config.RandomSeed = f.Seed != 0, f.Seed
	for _, focus := range f.Focus {
		// K-NET-1 does not mean K-NET-10.
		if requirementID.MatchString(focus) {
			focus = `(^|\s)` + focus + `\s`
		}
		config.FocusStrings = append(config.FocusStrings, focus)
	}
	for _, name := range f.Names {
		config.FocusStrings = append(config.FocusStrings, `(^|\s)`+regexp.QuoteMeta(name)+`$`)
	}
	return config
}

// Declare adds the jobs' specs to Ginkgo's tree, which a process has one of. Each spec that runs goes to emit.
func Declare(jobs []*Job, emit func(result.Spec)) {
	gomega.RegisterFailHandler(ginkgo.Fail)
	format.RegisterCustomFormatter(suspectIfError)
	format.RegisterCustomFormatter(nameOnly)
	for _, job := range jobs {
		wait.Scale = cmp.Or(job.TimeoutScale, wait.Scale)
		ginkgo.Describe(job.Name(), ginkgo.Label(job.Name()), func() {
			current = &Spec{Job: job}
			ginkgo.BeforeEach(func(context.Context) {
				current = &Spec{Job: job, began: true}
				if err := job.Connect(); err != nil {
					current.Inconclusive(err.Error())
				}
				// What went wrong before a spec must not excuse it.
				ForgetSuspects()
				if job.cluster != nil {
					job.cluster.FailedRequests()
				}
				for _, label := range ginkgo.CurrentSpecReport().Labels() {
					current.Require(label)
				}
			})
			ginkgo.JustAfterEach(func(ctx context.Context) { current.askCluster(ctx) })
			ginkgo.ReportAfterEach(func(report ginkgo.SpecReport) {
				if current.began {
					emit(current.result(report))
				}
				current = &Spec{Job: job}
			})
			job.Specs()
		})
	}
}

// Preview returns the declared specs that a filter selects, without running them.
func Preview(filter Filter) []result.Spec {
	var specs []result.Spec
	reports := ginkgo.PreviewSpecs("", filter.Config()).SpecReports
	// Ginkgo shuffles the suites.
	slices.SortStableFunc(reports, func(a, b types.SpecReport) int {
		return cmp.Compare(a.ContainerHierarchyTexts[0], b.ContainerHierarchyTexts[0])
	})
	for _, report := range reports {
		if report.LeafNodeType == types.NodeTypeIt && report.State != types.SpecStateSkipped {
			specs = append(specs, describe(report))
		}
	}
	return specs
}

type ignoreFailure struct{}

func (ignoreFailure) Fail() {}

// Run runs the declared specs that a filter selects. Their results go to Declare's emit.
func Run(filter Filter) {
	reporter := types.NewDefaultReporterConfig()
	reporter.NoColor = true
	ginkgo.RunSpecs(ignoreFailure{}, "", filter.Config(), reporter)
}
