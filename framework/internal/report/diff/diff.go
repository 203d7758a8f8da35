// Package diff compares two runs. Pod names, nodes and timings are no difference.
package diff

import (
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Diff is what changed, by kind. A section has at least one change.
type Diff []Section

// Section is one kind of change. Its regressions come first.
type Section struct {
	Title   string
	Changes []Change
}

// Change is one difference.
type Change struct {
	Text       string
	Regression bool
}

// Compare returns what changed from one run to the next.
func Compare(before, after result.Run) Diff {
	// --strict changes what a finding costs, not what was found.
	before.Strict, after.Strict = false, false
	old, now := overview.Of(report.Sanitised(before)), overview.Of(report.Sanitised(after))
	pairs := pairSpecs(old.Specs, now.Specs)
	opened, closed := cellChanges(pairs)
	all := Diff{
		{"The run", runChanges(old, now, pairs)},
		{"Specs", specChanges(pairs)},
		{"Platforms", platformChanges(old.Run.Platforms, now.Run.Platforms)},
		{"Openings", openingChanges(pairs)},
		{"Paths that opened", opened},
		{"Paths that closed", closed},
		{"Findings", findingChanges(pairs)},
		{"Ports", portChanges(old.Run.Ports, now.Run.Ports)},
		{"Certificates", certificateChanges(pairs)},
		{"Images and versions", imageChanges(old.Run, now.Run)},
	}
	for _, section := range all {
		slices.SortStableFunc(section.Changes, func(a, b Change) int { return a.tone().Compare(b.tone()) })
	}
	return slices.DeleteFunc(all, func(section Section) bool { return len(section.Changes) == 0 })
}

// Count returns the number of regressions, and of other changes.
func (d Diff) Count() (regressions, others int) {
	for _, section := range d {
		for _, change := range section.Changes {
			if change.Regression {
				regressions++
			} else {
				others++
			}
		}
	}
	return regressions, others
}

// distinct keeps what several specs saw from being said again.
func distinct(changes []Change) []Change {
	var kept []Change
	place := map[string]int{}
	for _, change := range changes {
		if i, seen := place[change.Text]; seen {
			kept[i].Regression = kept[i].Regression || change.Regression
		} else {
			place[change.Text], kept = len(kept), append(kept, change)
		}
	}
	return kept
}
