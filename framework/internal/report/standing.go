package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// tone says how much something matters. It is also a class in the page.
type tone string

const (
	good   tone = "good"
	bad    tone = "bad"
	unsure tone = "unsure"
	mild   tone = "mild"
	quiet  tone = "quiet"
)

// Mark tells tones apart without colour.
func (t tone) Mark() string {
	return map[tone]string{good: "✓", bad: "✕", unsure: "?", mild: "△", quiet: "○"}[t]
}

// standing is what a spec's outcome means for the run.
type standing struct {
	Name string
	Tone tone
}

var (
	passed       = standing{"passed", good}
	missed       = standing{"missed", bad}
	inconclusive = standing{"inconclusive", unsure}
	finding      = standing{"finding", mild}
	known        = standing{"known issue", mild}
	skipped      = standing{"skipped", quiet}

	standings = []standing{passed, missed, inconclusive, finding, known, skipped}
)

func standingOf(run result.Run, spec result.Spec) standing {
	switch {
	case spec.Outcome == result.Passed:
		return passed
	case spec.Outcome == result.Skipped:
		return skipped
	case run.Fails(spec):
		return missed
	case spec.Outcome == result.Missed && spec.Known != "":
		return known
	case spec.Outcome == result.Missed:
		return finding
	default:
		return inconclusive
	}
}

// judgedSpec is a spec with its standing.
type judgedSpec struct {
	result.Spec
	Standing standing
}

type judgedSpecs []judgedSpec

func judged(run result.Run) judgedSpecs {
	var specs judgedSpecs
	for _, spec := range run.Specs {
		specs = append(specs, judgedSpec{spec, standingOf(run, spec)})
	}
	return specs
}

func (specs judgedSpecs) with(wanted standing) judgedSpecs {
	return slices.DeleteFunc(slices.Clone(specs), func(spec judgedSpec) bool { return spec.Standing != wanted })
}

// Tally reads like "52 passed, 1 missed, 3 findings".
func (specs judgedSpecs) Tally() string {
	var parts []string
	for _, each := range standings {
		switch n := len(specs.with(each)); {
		case n == 0:
		case each == finding || each == known:
			parts = append(parts, counted(n, each.Name))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", n, each.Name))
		}
	}
	return strings.Join(parts, ", ")
}

// suite is one suite's part of a run.
type suite struct {
	Name  string
	Specs judgedSpecs
}

// suites returns the suites that have specs, in the order in which they ran.
func suites(run result.Run) []suite {
	var all []suite
	for _, spec := range judged(run) {
		i := slices.IndexFunc(all, func(s suite) bool { return s.Name == spec.Suite })
		if i < 0 {
			i, all = len(all), append(all, suite{Name: spec.Suite})
		}
		all[i].Specs = append(all[i].Specs, spec)
	}
	return all
}
