package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/reporters"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const (
	setupSuite = "setup"
	setupFile  = "junit_" + setupSuite + ".xml"

	// A case that is not red gets less room, so that a green file stays small.
	calmTextLimit = 4 << 10
	redTextLimit  = 64 << 10
)

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9_-]+`)

// junitFile names a suite's file. A name that has to be changed gains a hash, so that no two suites share a file.
func junitFile(suite string) string {
	name := unsafeInFileName.ReplaceAllString(strings.ToLower(suite), "-")
	name = name[:min(len(name), 64)]
	if name != suite || name == setupSuite || name == "" {
		hash := sha256.Sum256([]byte(suite))
		name = fmt.Sprintf("%s.%x", name, hash[:4])
	}
	return "junit_" + name + ".xml"
}

func renderJUnit(run result.Run, s overview.Suite) ([]byte, error) {
	name := s.Name
	subjects := slices.DeleteFunc(slices.Clone(run.Subjects), func(subject result.Subject) bool { return subject.Suite != s.Name })
	for _, subject := range subjects {
		name += " (" + subject.Name + ")"
	}
	stale := run.StaleKnownIssues()
	var cases []reporters.JUnitTestCase
	var seconds float64
	for _, spec := range s.Specs {
		testCase := specCase(spec)
		if spec.Standing == overview.Passed && slices.Contains(stale, spec.ID) {
			testCase.SystemOut = overview.StaleNotice(spec.ID)
		}
		cases = append(cases, testCase)
		seconds += spec.Seconds
	}
	properties := runProperties(run, subjects)
	for _, row := range run.Platforms {
		if row.Suite == s.Name {
			addProperty(&properties, result.InUnit("platform."+row.ID, row.Unit), describeRow(overview.Row{Platform: row}))
		}
	}
	var leftOut []string
	for _, skips := range s.Specs.Skips() {
		leftOut = append(leftOut, skips.String())
	}
	for i, count := range append(leftOut, s.Specs.Untried().Details...) {
		addProperty(&properties, fmt.Sprint("left-out.", i+1), count)
	}
	return encodeJUnit(run, reporters.JUnitTestSuite{Name: name, Time: seconds, Properties: properties, TestCases: cases})
}

func specCase(spec *overview.Spec) reporters.JUnitTestCase {
	testCase := reporters.JUnitTestCase{Name: spec.Name, Time: spec.Seconds, Properties: &reporters.JUnitProperties{}}
	addProperty(testCase.Properties, "id", spec.ID)
	addProperty(testCase.Properties, "unit", spec.Unit)
	addProperty(testCase.Properties, "level", string(spec.Level))
	addProperty(testCase.Properties, "outcome", string(spec.Outcome))
	addProperty(testCase.Properties, "labels", strings.Join(spec.Labels, ","))
	addProperty(testCase.Properties, "known", spec.Known)
	addProperty(testCase.Properties, "limit", string(spec.Limit))

	headline, texts := prose.Headline(spec.Message), []string{}
	causes := spec.Causes()
	for _, cause := range causes {
		texts = append(texts, cause.Text())
	}
	if len(causes) > 0 && spec.Standing != overview.Skipped {
		headline = causes[0].Gist()
		if causes[0].Computed && !strings.Contains(headline, overview.NotObserved) {
			headline = overview.NotObserved + ": " + headline
		}
		addProperty(testCase.Properties, "location", overview.DescribeLocation(causes[0].Location))
	}
	headline = cmp.Or(headline, spec.Standing.Name)
	body := func(limit int) string {
		return prose.Join("\n\n", cmp.Or(prose.Excerpt(prose.Join("\n\n", texts...), limit), headline), prose.Prefixed("again: ", spec.Again))
	}
	switch spec.Standing {
	case overview.Failed:
		testCase.Failure = &reporters.JUnitFailure{Message: headline, Type: "missed", Description: body(redTextLimit)}
		testCase.SystemErr = prose.Excerpt(spec.Timeline, redTextLimit)
	case overview.Inconclusive:
		testCase.Error = &reporters.JUnitError{Message: headline, Type: "inconclusive", Description: body(redTextLimit)}
		testCase.SystemErr = prose.Excerpt(spec.Timeline, redTextLimit)
	case overview.Finding:
		testCase.Skipped = &reporters.JUnitSkipped{Message: "advisory finding: " + headline}
		testCase.SystemOut = body(calmTextLimit)
	case overview.Known:
		testCase.Skipped = &reporters.JUnitSkipped{Message: "known issue: " + prose.Headline(prose.OneLine(spec.Known))}
		testCase.SystemOut = body(calmTextLimit)
	case overview.Skipped:
		testCase.Skipped = &reporters.JUnitSkipped{Message: headline}
	}
	return testCase
}

// renderSetupJUnit covers every way in which a run can end badly with no spec being red.
func renderSetupJUnit(o overview.Overview) ([]byte, error) {
	run := o.Run
	var cases []reporters.JUnitTestCase
	add := func(name string, seconds float64, kind, failure string) {
		testCase := reporters.JUnitTestCase{Name: name, Time: seconds}
		if failure != "" {
			testCase.Error = &reporters.JUnitError{
				Message: prose.Headline(failure), Type: kind, Description: prose.Excerpt(failure, redTextLimit),
			}
		}
		cases = append(cases, testCase)
	}
	for _, step := range run.Steps {
		add(step.Name, step.Seconds, "step-failed", step.Failure)
	}
	var notRun []string
	for _, spec := range run.Specs {
		if spec.Outcome == result.Skipped && spec.Limit == "" {
			notRun = append(notRun, spec.ID)
		}
	}
	var interruption, noVerdict string
	if run.Interrupted {
		interruption = "a signal ended the run before all specs had run"
	}
	if run.JudgedNothing() {
		noVerdict = "no spec passed or failed on a subject"
	}
	add("the input is readable", 0, "bad-input", strings.Join(run.BadInput, "\n"))
	add("all that was asked for is checked", 0, "not-checked", result.Describe(run.Gaps))
	add("the run is not interrupted", 0, "interrupted", interruption)
	add("every skip has a stated limit", 0, "not-run", prose.Prefixed("not run: ", prose.Few(notRun, 20)))
	add("something is judged", 0, "nothing-judged", noVerdict)
	properties := runProperties(run, run.Subjects)
	addProperty(&properties, "known-issues", o.Accepted())
	return encodeJUnit(run, reporters.JUnitTestSuite{Name: setupSuite, Time: run.Seconds, Properties: properties, TestCases: cases})
}

func runProperties(run result.Run, subjects []result.Subject) reporters.JUnitProperties {
	var properties reporters.JUnitProperties
	for _, subject := range subjects {
		addProperty(&properties, "subject."+subject.Suite, subject.Name)
		addProperty(&properties, "image."+subject.Suite, subject.Image)
		addProperty(&properties, "digest."+subject.Suite, subject.Digest)
	}
	for _, name := range slices.Sorted(maps.Keys(run.Versions)) {
		addProperty(&properties, "version."+name, run.Versions[name])
	}
	for _, override := range run.Overrides {
		addProperty(&properties, "override."+override.Suite+"."+override.Path, cmp.Or(override.Reason, "no reason given"))
	}
	addProperty(&properties, "bridge", run.Bridge)
	addProperty(&properties, "standIns", strings.Join(run.Imitations, " "))
	addProperty(&properties, "dump", run.Dump)
	return properties
}

func addProperty(to *reporters.JUnitProperties, name, value string) {
	if value != "" {
		to.Properties = append(to.Properties, reporters.JUnitProperty{Name: name, Value: prose.Clip(value, prose.HeadlineLimit)})
	}
}

// encodeJUnit fills in what follows from the suite's cases.
func encodeJUnit(run result.Run, suite reporters.JUnitTestSuite) ([]byte, error) {
	suite.Name, suite.Package, suite.Tests = prose.OneLine(suite.Name), "wireproof", len(suite.TestCases)
	suite.Time, suite.Timestamp = toMilliseconds(suite.Time), run.Started.UTC().Format("2006-01-02T15:04:05")
	uses := map[string]int{}
	for i := range suite.TestCases {
		testCase := &suite.TestCases[i]
		// Prow shows a name that both passes and fails as a flake, not as a failure.
		uses[testCase.Name]++
		if n := uses[testCase.Name]; n > 1 {
			testCase.Name += fmt.Sprintf(" #%d", n)
		}
		// Jenkins takes all before the last dot as the package.
		testCase.Classname = suite.Package + "." + strings.ReplaceAll(suite.Name, ".", "_")
		testCase.Time = toMilliseconds(testCase.Time)
		switch {
		case testCase.Failure != nil:
			testCase.Status = "failed"
			suite.Failures++
		case testCase.Error != nil:
			testCase.Status = "error"
			suite.Errors++
		case testCase.Skipped != nil:
			testCase.Status = "skipped"
			suite.Skipped++
		default:
			testCase.Status = "passed"
		}
	}
	content, err := xml.MarshalIndent(reporters.JUnitTestSuites{
		Tests: suite.Tests, Disabled: suite.Skipped, Errors: suite.Errors, Failures: suite.Failures, Time: suite.Time,
		TestSuites: []reporters.JUnitTestSuite{suite},
	}, "", "  ")
	return slices.Concat([]byte(xml.Header), content, []byte("\n")), err
}

// toMilliseconds rounds, because a smaller number would be written with an exponent.
func toMilliseconds(seconds float64) float64 {
	return math.Round(seconds*1000) / 1000
}
