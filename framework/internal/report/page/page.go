// Package page renders index.html. It has no script: a link opens what it points to through CSS and <details>.
package page

import (
	"bytes"
	"embed"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const (
	textLimit       = 16 << 10
	entriesInHeader = 3
)

//go:embed *.html page.css
var source embed.FS

var pageTemplate = template.Must(template.New("page.html").Funcs(template.FuncMap{
	"counted":          prose.Counted,
	"describeKey":      overview.DescribeKey,
	"describeLocation": overview.DescribeLocation,
	"describeProof":    overview.DescribeProof,
	"describeSubject":  overview.DescribeSubject,
	"duration":         prose.Duration,
	"excerpt":          func(text string) string { return prose.Excerpt(text, textLimit) },
	"join":             strings.Join,
	"moment":           func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
}).ParseFS(source, "*.html", "page.css"))

// page is what index.html shows.
type page struct {
	overview.Overview
	// Worst are the first entries that keep the run from passing.
	Worst        []*overview.Entry
	Pictures     []picture
	Grids        []grid
	Rows         map[*overview.Spec]*specRow
	Certificates []certificateRow
	Conditions   []fromSpec[result.Condition]
	Timings      []fromSpec[result.Timing]
	StepBars     []bar
}

// specRow is what the list of all specs adds to one.
type specRow struct {
	*overview.Spec
	// Alias is the bare ID, for the worst spec that has it.
	Alias   string
	Entries []*overview.Entry
	Grid    grid
}

// fromSpec is a piece of evidence with the spec that saw it.
type fromSpec[T any] struct {
	Spec *overview.Spec
	Seen T
}

// Render returns the page of a run.
func Render(o overview.Overview) ([]byte, error) {
	p := page{
		Overview: o, Rows: map[*overview.Spec]*specRow{},
		Certificates: certificateRows(o.Run), StepBars: stepBars(o.Run),
	}
	for _, topic := range o.Topics {
		for _, entry := range topic.Entries {
			if topic.Tone.Red() && len(p.Worst) < entriesInHeader {
				p.Worst = append(p.Worst, entry)
			}
		}
	}
	p.addSpecs()
	// The environment suite runs first, but the reader came for the subjects.
	suites := o.Specs.ByUnit()
	if len(suites) > 0 && suites[0].Name == result.EnvironmentSuite {
		suites = append(suites[1:], suites[0])
	}
	for _, suite := range suites {
		p.Pictures = append(p.Pictures, pictures(o, suite)...)
		p.addGrids(suite)
	}
	slices.SortStableFunc(p.Pictures, func(a, b picture) int { return a.Tone.Compare(b.Tone) })
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, &p)
	return out.Bytes(), err
}

func (p *page) addSpecs() {
	worstFirst := slices.Clone(p.Specs)
	slices.SortStableFunc(worstFirst, func(a, b *overview.Spec) int { return a.Standing.Tone.Compare(b.Standing.Tone) })
	aliased := map[string]bool{}
	for _, spec := range worstFirst {
		p.Rows[spec] = &specRow{Spec: spec}
		if !aliased[spec.ID] {
			p.Rows[spec].Alias, aliased[spec.ID] = p.Anchors.New(spec.ID), true
		}
	}
	for _, cause := range p.Causes {
		for _, spec := range cause.Specs {
			p.Rows[spec].Entries = append(p.Rows[spec].Entries, cause)
		}
	}
	for _, spec := range p.Specs {
		for _, condition := range spec.Evidence.Conditions {
			p.Conditions = append(p.Conditions, fromSpec[result.Condition]{spec, condition})
		}
		for _, timing := range spec.Evidence.Timings {
			p.Timings = append(p.Timings, fromSpec[result.Timing]{spec, timing})
		}
	}
}

// addGrids makes one for the suite, and one for each of its specs. Only the suite's holds evidence: the others link to it.
func (p *page) addGrids(suite overview.Suite) {
	anchors := map[[2]string]string{}
	anchor := func(from, to string) string {
		pair := [2]string{from, to}
		if anchors[pair] == "" {
			anchors[pair] = p.Anchors.New(suite.Name, from, "to", to)
		}
		return anchors[pair]
	}
	whole := newGrid(suite.Specs, anchor)
	whole.Suite = suite.Name
	if whole.Cells > 0 {
		p.Grids = append(p.Grids, whole)
	}
	for _, spec := range suite.Specs {
		p.Rows[spec].Grid = newGrid(overview.Specs{spec}, anchor)
	}
}
