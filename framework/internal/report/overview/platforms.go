package overview

import (
	"slices"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Table is the platforms of one suite.
type Table struct {
	Suite string
	Rows  []Row
}

// Row is one platform.
type Row struct{ result.Platform }

// Tables returns one for each suite that has rows.
func (o Overview) Tables() (tables []Table) {
	for _, row := range o.Run.Platforms {
		suite := result.InUnit(row.Suite, row.Unit)
		at := slices.IndexFunc(tables, func(table Table) bool { return table.Suite == suite })
		if at < 0 {
			at, tables = len(tables), append(tables, Table{Suite: suite})
		}
		tables[at].Rows = append(tables[at].Rows, Row{row})
	}
	return tables
}

// Tone is red only for a platform that the contract lists.
func (r Row) Tone() Tone {
	switch {
	case r.Fate == result.Holds:
		return Good
	case r.Fate == result.Breaks && r.Listed:
		return Bad
	case r.Fate == result.Breaks:
		return Mild
	case r.Listed:
		return Unsure
	default:
		return Quiet
	}
}

// How is "by packet" or "computed".
func (r Row) How() string {
	if r.ByPacket {
		return "by packet"
	}
	return "computed"
}

// Listing says whether the row counts.
func (r Row) Listing() string {
	if r.Listed {
		return "listed"
	}
	return "not listed"
}

// Caveat qualifies "by packet".
func (r Row) Caveat() string {
	if !r.ByPacket || r.Here == nil {
		return ""
	}
	return r.Here.Caveat
}

// Verdict reads like "breaks, computed".
func (r Row) Verdict() string { return string(r.Fate) + ", " + r.How() }

// Gist is the caveat and the paths, on one line.
func (r Row) Gist() string {
	var paths []string
	for _, problem := range r.Problems() {
		paths = append(paths, problem.Path)
	}
	return prose.OneLine(prose.Join("; ", append([]string{r.Caveat()}, prose.Distinct(paths)...)...))
}
