package report

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

const (
	pageTextLimit = 16 << 10
	slowestSpecs  = 10
)

//go:embed page.html page.css
var pageSource embed.FS

var pageTemplate = template.Must(template.New("page.html").Funcs(template.FuncMap{
	"counted":         counted,
	"describeProof":   describeProof,
	"describeSubject": describeSubject,
	"duration":        duration,
	"excerpt":         func(text string) string { return excerpt(text, pageTextLimit) },
	"headline":        func(text string) string { return clip(firstLine(text), headlineLimit) },
	"join":            strings.Join,
	"moment":          func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
}).ParseFS(pageSource, "page.html", "page.css"))

// page is what index.html shows.
type page struct {
	result.Run
	Verdict      verdict
	Topics       []topic
	Suites       []suite
	Denials      string
	Reach        []reach
	Certificates []certificateRow
	Conditions   []fromSpec[result.Condition]
	Timings      []fromSpec[result.Timing]
	StepBars     []bar
	SpecBars     []bar
}

// reach is one suite's grids: one over all its specs, and one for each when there are several.
type reach struct {
	Whole  grid
	BySpec []grid
}

// fromSpec is a piece of evidence with the spec that saw it.
type fromSpec[T any] struct {
	Spec *result.Spec
	Seen T
}

type certificateRow struct {
	result.Certificate
	Tone   tone
	Expiry string
}

// bar is a span of time. Left and Width are in per cent of the chart.
type bar struct {
	Name        string
	Seconds     float64
	Left, Width float64
	Failed      bool
}

func renderPage(run result.Run) ([]byte, error) {
	p := page{
		Run: run, Verdict: verdictOf(run), Topics: topics(run), Suites: suites(run), Denials: denials(run),
		Certificates: certificateRows(run), StepBars: stepBars(run), SpecBars: specBars(run),
	}
	var environment []reach
	for i, suite := range p.Suites {
		switch grids := reachOf(fmt.Sprint("g", i), suite); {
		case grids.Whole.Cells == 0:
		case suite.Name == result.EnvironmentSuite:
			environment = append(environment, grids)
		default:
			p.Reach = append(p.Reach, grids)
		}
	}
	p.Reach = append(p.Reach, environment...) // It runs first, but the reader came for the subjects.
	for _, spec := range run.Specs {
		for _, condition := range spec.Evidence.Conditions {
			p.Conditions = append(p.Conditions, fromSpec[result.Condition]{&spec, condition})
		}
		for _, timing := range spec.Evidence.Timings {
			p.Timings = append(p.Timings, fromSpec[result.Timing]{&spec, timing})
		}
	}
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, p)
	return out.Bytes(), err
}

func reachOf(id string, s suite) reach {
	probing := slices.DeleteFunc(slices.Clone(s.Specs), func(spec judgedSpec) bool { return len(spec.Evidence.Cells) == 0 })
	grids := reach{Whole: newGrid(id, s.Name, probing)}
	if len(probing) > 1 {
		for i, spec := range probing {
			grids.BySpec = append(grids.BySpec, newGrid(fmt.Sprintf("%ss%d", id, i), spec.Name, judgedSpecs{spec}))
		}
	}
	return grids
}

// certificateRows lists each certificate once per source. Expiry counts from the end of the run, so that the page
// says the same whenever it is rendered.
func certificateRows(run result.Run) []certificateRow {
	end := run.Started.Add(time.Duration(run.Seconds * float64(time.Second)))
	var rows []certificateRow
	for _, spec := range run.Specs {
		for _, certificate := range spec.Evidence.Certificates {
			if slices.ContainsFunc(rows, func(row certificateRow) bool {
				return row.Source == certificate.Source && row.Fingerprint == certificate.Fingerprint
			}) {
				continue
			}
			row := certificateRow{Certificate: certificate}
			switch days := int(certificate.NotAfter.Sub(end).Hours() / 24); {
			case certificate.NotAfter.Before(end):
				row.Tone, row.Expiry = bad, "expired"
			case certificate.NotBefore.After(end):
				row.Tone, row.Expiry = bad, "not yet valid"
			case days == 0:
				row.Tone, row.Expiry = mild, "under a day left"
			default:
				row.Tone, row.Expiry = good, counted(days, "day")+" left"
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// stepBars puts the steps on one time axis, where those that overlap can be seen to.
func stepBars(run result.Run) []bar {
	steps := slices.SortedStableFunc(slices.Values(run.Steps), func(a, b result.Step) int { return cmp.Compare(a.Start, b.Start) })
	total := run.Seconds
	for _, step := range steps {
		total = max(total, step.Start+step.Seconds)
	}
	var bars []bar
	for _, step := range steps {
		bars = append(bars, bar{step.Name, step.Seconds, percent(step.Start, total), percent(step.Seconds, total), step.Failure != ""})
	}
	return bars
}

func specBars(run result.Run) []bar {
	specs := slices.SortedStableFunc(slices.Values(run.Specs), func(a, b result.Spec) int { return cmp.Compare(b.Seconds, a.Seconds) })
	var bars []bar
	for _, spec := range specs[:min(len(specs), slowestSpecs)] {
		if spec.Seconds > 0 {
			bars = append(bars, bar{Name: spec.Name, Seconds: spec.Seconds, Width: percent(spec.Seconds, specs[0].Seconds)})
		}
	}
	return bars
}

func percent(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(part/whole*1000) / 10
}
