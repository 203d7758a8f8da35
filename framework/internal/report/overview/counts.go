package overview

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Fact is a named line about the whole run.
type Fact struct{ Name, Text string }

// Facts returns those that the run has, of its dump, units, bridge, denials and known issues.
func (o Overview) Facts() []Fact {
	units := ""
	if len(o.Run.Units) > 0 {
		units = prose.Number(len(o.Run.Units)) + ", each judged alone: " + prose.Few(o.Run.Units, 100)
	}
	facts := []Fact{{"Dump", o.Run.Dump}, {"Units", units}, {"Bridge", o.Run.Bridge}, {"Denials", o.denials()}, {"Known issues", o.Accepted()}}
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Text == "" })
}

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
		counts["opening"] += len(cause.Openings)
		counts["cell"] += len(cause.Cells)
		if cause.IsFinding {
			counts["finding"]++
		} else if len(cause.Openings)+len(cause.Cells) == 0 {
			counts["spec"]++
		}
	}
	if len(with) == 0 {
		return ""
	}
	return "accepted " + listed(with) + "; not accepted: " + cmp.Or(listed(without), "none")
}

func listed(counts map[string]int) string {
	var parts []string
	for _, noun := range []string{"opening", "cell", "finding", "spec"} {
		parts = append(parts, prose.IfAny(counts[noun], noun, ""))
	}
	return prose.Join(", ", parts...)
}

// byLimit counts the skipped specs, the unjudged cells, and the cells that a live run could only compute.
func (specs Specs) byLimit() (skips, cells, computed map[result.Limit]int) {
	skips, cells, computed = map[result.Limit]int{}, map[result.Limit]int{}, map[result.Limit]int{}
	for _, spec := range specs {
		if spec.Standing == Skipped {
			skips[cmp.Or(spec.Limit, "not run, and for no stated limit")]++
		}
		for _, cell := range spec.Evidence.Cells {
			if cell.Expected == result.Unjudged {
				cells[cmp.Or(cell.Limit, "the contract leaves this traffic open")]++
			} else if cell.Limit != "" {
				computed[cell.Limit]++
			}
		}
	}
	return skips, cells, computed
}

// LeftOutInAll reads like "3 specs skipped, 14 cells unjudged".
func (specs Specs) LeftOutInAll() string {
	sum := func(counts map[result.Limit]int) (all int) {
		for _, n := range counts {
			all += n
		}
		return all
	}
	skips, cells, computed := specs.byLimit()
	return prose.Join(", ",
		prose.IfAny(sum(skips), "spec", " skipped"), prose.IfAny(sum(cells), "cell", " unjudged"), prose.IfAny(sum(computed), "cell", " only computed"))
}

// LeftOut has a line for each limit, as in "3 skipped: an audit has no live cluster".
func (specs Specs) LeftOut() (lines []string) {
	skips, cells, computed := specs.byLimit()
	for _, limit := range CommonestFirst(skips) {
		lines = append(lines, prose.Number(skips[limit])+" skipped: "+string(limit))
	}
	for _, limit := range CommonestFirst(cells) {
		lines = append(lines, prose.Counted(cells[limit], "cell")+" unjudged: "+string(limit))
	}
	for _, limit := range CommonestFirst(computed) {
		lines = append(lines, prose.Counted(computed[limit], "cell")+" only computed: "+string(limit))
	}
	return lines
}

// CommonestFirst orders what was counted.
func CommonestFirst[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
