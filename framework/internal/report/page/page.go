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
	textLimit     = 16 << 10
	linesInHeader = 8
	bytesInHeader = 1 << 10
)

//go:embed *.html page.css
var source embed.FS

var pageTemplate = template.Must(template.New("page.html").Funcs(template.FuncMap{
	"beginning":        beginning,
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

// beginning is as much of a cause as the first screen has room for. Its entry has the rest.
func beginning(text string) string {
	return prose.Excerpt(strings.Join(prose.First(strings.Split(text, "\n"), linesInHeader, "line"), "\n"), bytesInHeader)
}

// page is what index.html shows.
type page struct {
	overview.Overview
	// Problems are the topics that keep the run from passing, and Remarks are the others.
	Problems, Remarks []overview.Topic
	Lists             []specList
	Pictures          []picture
	Grids             []grid
	Rows              map[*overview.Spec]*specRow
	Certificates      []certificateRow
	Conditions        []fromSpec[result.Condition]
	Timings           []fromSpec[result.Timing]
	StepBars          []bar
}

// specRow is what the list of all specs adds to one.
type specRow struct {
	*overview.Spec
	// Alias is the bare ID, for the worst spec that has it.
	Alias   string
	Entries []*overview.Entry
	Grid    grid
}

// specList is a suite's specs: those that need a look, the worst first, and those that are folded away.
type specList struct {
	overview.Suite
	Tone          overview.Tone
	Shown, Folded []*specRow
	FoldedTally   string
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
	p.addSpecs()
	// The environment suite runs first, but the reader came for the subjects.
	suites := o.Specs.ByUnit()
	if len(suites) > 0 && suites[0].Name == result.EnvironmentSuite {
		suites = append(suites[1:], suites[0])
	}
	for _, suite := range suites {
		p.Pictures = append(p.Pictures, pictures(o, suite)...)
		p.addGrids(suite.Name, asInstalled(suite.Specs), false)
		p.addGrids(suite.Name, slices.DeleteFunc(slices.Clone(suite.Specs), func(spec *overview.Spec) bool { return !spec.ChangesSubject() }), true)
		p.Lists = append(p.Lists, p.listOf(suite))
	}
	slices.SortStableFunc(p.Pictures, func(a, b picture) int { return a.Tone.Compare(b.Tone) })
	slices.SortStableFunc(p.Grids, func(a, b grid) int { return redFirst(a.Tone, b.Tone) })
	slices.SortStableFunc(p.Lists, func(a, b specList) int { return redFirst(a.Tone, b.Tone) })
	for _, topic := range o.Topics {
		if topic.Tone.Red() {
			p.Problems = append(p.Problems, topic)
		} else {
			p.Remarks = append(p.Remarks, topic)
		}
	}
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, &p)
	return out.Bytes(), err
}

// redFirst keeps the order of all that does not keep the run from passing.
func redFirst(a, b overview.Tone) int {
	return worse(a, overview.Mild).Compare(worse(b, overview.Mild))
}

func (p *page) listOf(suite overview.Suite) specList {
	list := specList{Suite: suite, Tone: overview.Quiet}
	var folded overview.Specs
	for _, spec := range suite.Specs {
		list.Tone = worse(list.Tone, spec.Standing.Tone)
		if spec.Standing == overview.Passed || spec.Standing == overview.Skipped {
			list.Folded, folded = append(list.Folded, p.Rows[spec]), append(folded, spec)
		} else {
			list.Shown = append(list.Shown, p.Rows[spec])
		}
	}
	slices.SortStableFunc(list.Shown, func(a, b *specRow) int { return a.Standing.Tone.Compare(b.Standing.Tone) })
	list.FoldedTally = folded.Tally()
	return list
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

// asInstalled leaves out the specs that change the subject.
func asInstalled(specs overview.Specs) overview.Specs {
	return slices.DeleteFunc(slices.Clone(specs), (*overview.Spec).ChangesSubject)
}

// addGrids makes one for some specs of a suite, and one for each of them. Only the first holds evidence: the others link to it.
func (p *page) addGrids(suite string, specs overview.Specs, changed bool) {
	name, anchors := suite, map[[2]string]string{}
	if changed {
		name += " changed"
	}
	anchor := func(from, to string) string {
		pair := [2]string{from, to}
		if anchors[pair] == "" {
			anchors[pair] = p.Anchors.New(name, from, "to", to)
		}
		return anchors[pair]
	}
	whole := newGrid(specs, anchor)
	whole.Suite, whole.Changed = suite, changed
	if whole.Cells > 0 {
		p.Grids = append(p.Grids, whole)
	}
	for _, spec := range specs {
		p.Rows[spec].Grid = newGrid(overview.Specs{spec}, anchor)
	}
}
