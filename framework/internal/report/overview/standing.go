package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Tone says how much something matters. It is also a class in the page.
type Tone string

// The tones.
const (
	Bad    Tone = "bad"
	Unsure Tone = "unsure"
	Mild   Tone = "mild"
	Good   Tone = "good"
	Quiet  Tone = "quiet"
)

// Mark tells tones apart without colour.
func (t Tone) Mark() string {
	return map[Tone]string{Good: "✓", Bad: "✕", Unsure: "?", Mild: "△", Quiet: "○"}[t]
}

// Red reports whether what has this tone keeps a run from passing.
func (t Tone) Red() bool { return t == Bad || t == Unsure }

// Compare orders tones, the worst first.
func (t Tone) Compare(other Tone) int {
	severity := []Tone{Bad, Unsure, Mild, Good, Quiet}
	return slices.Index(severity, t) - slices.Index(severity, other)
}

// Standing is what a spec's outcome means for the run.
type Standing struct {
	Name string
	Tone Tone
}

// The standings.
var (
	Passed       = Standing{"passed", Good}
	Failed       = Standing{"failed", Bad}
	Inconclusive = Standing{"inconclusive", Unsure}
	Finding      = Standing{"finding", Mild}
	Known        = Standing{"known issue", Mild}
	Skipped      = Standing{"skipped", Quiet}
)

// newSpec gives a spec its standing. A gap outranks a failure that does not fail the run.
func newSpec(run result.Run, of result.Spec, anchor string) *Spec {
	spec := &Spec{Spec: of, Anchor: anchor}
	switch {
	case run.Fails(of):
		spec.ofFailures = Failed
	case of.Outcome == result.Failed && of.Known != "":
		spec.ofFailures = Known
	case of.Outcome == result.Failed:
		spec.ofFailures = Finding
	case of.Outcome == result.Unproved:
		spec.ofFailures = Inconclusive
	}
	spec.Standing = cmp.Or(spec.ofFailures, Passed)
	if spec.Standing != Failed && slices.ContainsFunc(of.Evidence.Gaps, result.Gap.IsNew) {
		spec.Standing = Inconclusive
	} else if of.Outcome == result.Skipped {
		spec.Standing = Skipped
	}
	return spec
}

// Spec is a spec with its standing and its place in the page.
type Spec struct {
	result.Spec
	Standing Standing
	Anchor   string

	// ofFailures is the standing of what it found wrong. It is zero for a pass or a skip.
	ofFailures Standing
}

// Sentence is the ID and what should hold, without the unit.
func (s *Spec) Sentence() string { return strings.TrimSuffix(s.Name, result.InUnit("", s.Unit)) }

// Specs are in the order of the run.
type Specs []*Spec

func (specs Specs) having(standing Standing) Specs {
	return slices.DeleteFunc(slices.Clone(specs), func(spec *Spec) bool { return spec.Standing != standing })
}

func (specs Specs) names() (names []string) {
	for _, spec := range specs {
		names = append(names, spec.Name)
	}
	return names
}

// Tally reads like "52 passed, 1 failed, 3 findings". It counts specs, but each finding of one.
func (specs Specs) Tally() string {
	counts := map[Standing]int{}
	for _, spec := range specs {
		n := 0
		for _, finding := range spec.Evidence.Findings {
			if spec.Standing == Finding && finding.Known == "" {
				n++
			}
		}
		counts[spec.Standing] += max(n, 1)
	}
	var parts []string
	for _, each := range []Standing{Passed, Failed, Inconclusive, Finding, Known, Skipped} {
		switch n := counts[each]; {
		case n == 0:
		case each.Tone == Mild:
			parts = append(parts, prose.Counted(n, each.Name))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", n, each.Name))
		}
	}
	return strings.Join(parts, ", ")
}

// Suite is one suite's part of a run.
type Suite struct {
	Name  string
	Specs Specs
}

func (specs Specs) bySuite() []Suite {
	return specs.by(func(spec *Spec) string { return spec.Suite })
}

// ByUnit returns each suite once for each unit that it judged.
func (specs Specs) ByUnit() []Suite {
	return specs.by(func(spec *Spec) string { return result.InUnit(spec.Suite, spec.Unit) })
}

func (specs Specs) by(name func(*Spec) string) []Suite {
	var all []Suite
	place := map[string]int{}
	for _, spec := range specs {
		if _, seen := place[name(spec)]; !seen {
			place[name(spec)], all = len(all), append(all, Suite{Name: name(spec)})
		}
		suite := &all[place[name(spec)]]
		suite.Specs = append(suite.Specs, spec)
	}
	return all
}
