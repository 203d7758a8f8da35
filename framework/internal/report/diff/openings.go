package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const knownIssue result.Standing = "known issue"

// severity orders standings, the worst last.
var severity = []result.Standing{result.Granted, result.Tolerated, knownIssue, result.Undecided, result.Excess}

// byTraffic has the worst part of each rule, under a description of all that the rule opens. The parts' own
// descriptions hold the cluster's addresses, and a policy that was renamed or reordered opens the same.
func byTraffic(spec *overview.Spec) map[string]result.Opening {
	all := map[string]result.Opening{}
	for _, opening := range spec.Evidence.Openings {
		opening.Ports, opening.Family = cmp.Or(opening.Whole.Ports, opening.Ports), ""
		opening.Peers = cmp.Or(opening.PeersAnywhere, opening.Whole.Peers, opening.Peers)
		if opening.Known != "" || opening.Standing == result.Excess && spec.Standing == overview.Known {
			opening.Standing = knownIssue
		}
		traffic := overview.DescribeTraffic(opening)
		if slices.Index(severity, opening.Standing) > slices.Index(severity, all[traffic].Standing) {
			all[traffic] = opening
		}
	}
	return all
}

func openingChanges(pairs []pair) []Change {
	var changes []Change
	for _, p := range pairs {
		switch {
		// A spec that lists none, as in version 1, says nothing of what was open.
		case p.old == nil || p.now == nil || len(p.now.Evidence.Openings) == 0:
		case len(p.old.Evidence.Openings) == 0:
			changes = append(changes, Change{Text: p.now.Suite + ": not compared, since the old report lists none"})
		default:
			changes = append(changes, compareOpenings(p.now.Suite, byTraffic(p.old), byTraffic(p.now))...)
		}
	}
	return distinct(changes)
}

func compareOpenings(suite string, old, now map[string]result.Opening) []Change {
	gone := slices.DeleteFunc(slices.Sorted(maps.Keys(old)), func(traffic string) bool { return now[traffic].Standing != "" })
	var changes []Change
	for _, traffic := range slices.Sorted(maps.Keys(now)) {
		opening, was := now[traffic], string(old[traffic].Standing)
		if was == string(opening.Standing) {
			continue
		}
		// A rule that was edited is one change: what it opened before need not have closed.
		if edited := slices.IndexFunc(gone, func(earlier string) bool { return sameRule(old[earlier], opening) }); was == "" && edited >= 0 {
			was = string(old[gone[edited]].Standing) + ": " + gone[edited]
			gone = slices.Delete(gone, edited, edited+1)
		}
		text := string(opening.Standing) + ": " + traffic + " (" + overview.DescribeRule(opening) + ")"
		if opening.Standing == result.Excess && opening.Proof == result.Computed {
			text += "; " + overview.NotObserved
		}
		if was == "" {
			text = "opened, " + text
		}
		changes = append(changes, Change{
			suite + ": " + text + prose.Prefixed("; was ", was),
			opening.Standing == result.Excess || opening.Standing == result.Undecided,
		})
	}
	for _, traffic := range gone {
		changes = append(changes, Change{Text: suite + ": closed, was " + string(old[traffic].Standing) + ": " + traffic})
	}
	return changes
}

func sameRule(a, b result.Opening) bool {
	return a.Party == b.Party && a.Direction == b.Direction && overview.DescribeRule(a) == overview.DescribeRule(b)
}
