package diff

import (
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/report/prose"
	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// openingChanges goes by the traffic, not by the rule: a policy that was renamed or reordered opens the same.
func openingChanges(pairs []pair) []Change {
	var changes []Change
	for _, p := range pairs {
		// A spec that lists none, as in version 1, says nothing of what was open.
		if p.old == nil || p.now == nil || len(p.now.Evidence.Openings) == 0 {
			continue
		}
		if len(p.old.Evidence.Openings) == 0 {
			changes = append(changes, Change{Text: p.now.Suite + ": not compared, since the old report lists none"})
			continue
		}
		old, now := p.old.Evidence.Openings, p.now.Evidence.Openings
		for _, opening := range now {
			same := slices.DeleteFunc(slices.Clone(old), func(earlier result.Opening) bool { return traffic(earlier) != traffic(opening) })
			if slices.ContainsFunc(same, func(earlier result.Opening) bool { return earlier.Standing == opening.Standing }) {
				continue
			}
			how := "opened"
			if len(same) > 0 {
				how = "was " + string(same[0].Standing)
			}
			text := fmt.Sprintf("%s: %s, %s: %s (%s)", p.now.Suite, how, opening.Standing, traffic(opening), overview.DescribeRule(opening))
			if opening.Standing == result.Excess && opening.Proof == result.Computed {
				text += "; " + overview.NotObserved
			}
			unwanted := opening.Standing == result.Excess || opening.Standing == result.Undecided
			changes = append(changes, Change{text, unwanted && opening.Known == "" && p.now.Standing != overview.Known})
		}
		for _, opening := range old {
			if !slices.ContainsFunc(now, func(later result.Opening) bool { return traffic(later) == traffic(opening) }) {
				changes = append(changes, Change{Text: fmt.Sprintf("%s: closed, was %s: %s", p.now.Suite, opening.Standing, traffic(opening))})
			}
		}
	}
	return distinct(changes)
}

func traffic(opening result.Opening) string {
	return prose.WithoutPodNames(overview.DescribeTraffic(opening))
}
