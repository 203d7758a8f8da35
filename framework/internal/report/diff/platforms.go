package diff

import (
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// platformChanges compares the rows that both runs have. How a fate was found is no difference.
func platformChanges(old, now []result.Platform) (changes []Change) {
	for _, row := range now {
		at := slices.IndexFunc(old, func(earlier result.Platform) bool {
			return earlier.Suite == row.Suite && earlier.Unit == row.Unit && earlier.ID == row.ID
		})
		if at < 0 || old[at].Fate == row.Fate {
			continue
		}
		was := old[at].Fate
		paths := prose.Clip(overview.Row{Platform: row}.Gist(), prose.HeadlineLimit)
		text := result.InUnit(row.Suite, row.Unit) + " on " + row.ID + ": " + string(was) + " -> " + string(row.Fate) + prose.Prefixed(": ", paths)
		changes = append(changes, Change{text, was == result.Holds})
	}
	return changes
}
