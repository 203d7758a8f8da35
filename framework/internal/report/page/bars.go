package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// bar is a step on the time axis. Left and Width are in per cent of the chart.
type bar struct {
	result.Step
	Left, Width float64
}

// stepBars puts the steps on one time axis, where those that overlap can be seen to.
func stepBars(run result.Run) []bar {
	steps := slices.SortedStableFunc(slices.Values(run.Steps), func(a, b result.Step) int { return cmp.Compare(a.Start, b.Start) })
	total := run.Seconds
	for _, step := range steps {
		total = max(total, step.Start+step.Seconds)
	}
	percent := func(seconds float64) float64 { return math.Round(seconds/cmp.Or(total, 1)*1000) / 10 }
	var bars []bar
	for _, step := range steps {
		bars = append(bars, bar{step, percent(step.Start), percent(step.Seconds)})
	}
	return bars
}
