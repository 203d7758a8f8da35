package overview

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

func (o Overview) denials() string {
	counts := map[result.Proof]int{}
	for _, spec := range o.Specs {
		for _, cell := range spec.Evidence.Cells {
			if cell.Verdict == result.Denied {
				counts[cell.Proof]++
			}
		}
	}
	var parts []string
	for _, proof := range CommonestFirst(counts) {
		parts = append(parts, prose.Number(counts[proof])+" "+DescribeProof(proof))
	}
	return strings.Join(parts, "; ")
}

// Accepted counts the failures that known issues accept, beside those that they do not. It is empty if they accept none.
func (o Overview) Accepted() string {
	with, without := map[string]int{}, map[string]int{}
	for _, cause := range o.Causes {
		counts := without
		if cause.Standing == Inconclusive {
			continue
		} else if cause.Standing == Known {
			counts = with
		}
		counts["open path"] += len(cause.Openings)
		counts["connection"] += len(cause.Cells)
		if cause.IsFinding {
			counts["finding"]++
		} else if len(cause.Openings)+len(cause.Cells) == 0 {
			counts["check"]++
		}
	}
	if len(with) == 0 {
		return ""
	}
	return "accepted " + listed(with) + "; not accepted: " + cmp.Or(listed(without), "none")
}

func listed(counts map[string]int) string {
	var parts []string
	for _, noun := range []string{"open path", "connection", "finding", "check"} {
		parts = append(parts, prose.IfAny(counts[noun], noun, ""))
	}
	return prose.Join(", ", parts...)
}

// CommonestFirst orders what was counted.
func CommonestFirst[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
