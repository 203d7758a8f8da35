package overview

import (
	"cmp"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const tablesNamed = 4

// notProved lists all that a reader could take the verdict to cover, and that it does not.
func (o Overview) notProved() []Fact {
	var facts []Fact
	if o.Run.Interrupted {
		facts = append(facts, Fact{Name: "The run was interrupted", Text: "what was still to come was not checked"})
	}
	if inDoubt := o.Specs.having(Inconclusive); len(inDoubt) > 0 {
		facts = append(facts, Fact{Name: prose.Counted(len(inDoubt), "check") + " inconclusive", Details: inDoubt.names()})
	}
	if len(o.Run.Gaps) > 0 {
		gaps := Fact{Name: prose.Counted(len(o.Run.Gaps), "thing") + " not checked"}
		for _, gap := range o.Run.Gaps {
			gaps.Details = append(gaps.Details, prose.Headline(gap.Message))
		}
		facts = append(facts, gaps)
	}
	if o.Run.Dump != "" {
		facts = append(facts, Fact{Name: "No packet was sent", Text: "all traffic is " + NotObserved})
	}
	if o.Run.Shard != nil {
		facts = append(facts, Fact{Name: "One part of a run", Text: "the other shards have the other checks"})
	}
	facts = append(facts, withText(Fact{Name: "wireproof added a policy, the bridge", Text: o.Run.Bridge})...)
	for _, caveat := range o.Run.Caveats {
		facts = append(facts, Fact{Name: "Left out", Text: caveat})
	}
	facts = slices.Concat(facts, o.platformsNotProved(), o.Specs.Skips())
	if untried := o.Specs.Untried(); len(untried.Details) > 0 {
		facts = append(facts, untried)
	}
	if imitations := o.Run.Imitations; len(imitations) > 0 {
		facts = append(facts, Fact{Name: prose.Counted(len(imitations), "part") + " of the cluster only imitated", Details: imitations})
	}
	return facts
}

func (o Overview) platformsNotProved() (facts []Fact) {
	var caveats, computed []string
	for _, table := range o.Tables() {
		byFate, remark := map[result.Fate][]string{}, ""
		for _, row := range table.Rows {
			if row.Here != nil && row.Here.Caveat != "" {
				caveats = append(caveats, "on "+row.ID+" the run had only "+row.Here.Caveat)
			}
			if !row.ByPacket {
				byFate[row.Fate] = append(byFate[row.Fate], row.ID)
			}
			if !row.ByPacket && row.Tone() == Mild {
				remark = " (only a platform that the contract lists can fail the run)"
			}
		}
		on := func(verb string, fate result.Fate) string {
			return prose.Prefixed(verb+" on ", prose.List(byFate[fate], "and"))
		}
		fates := prose.Join("; ", on("break", result.Breaks), on("are in doubt", result.Unknown), on("hold", result.Holds))
		computed = append(computed, prose.Prefixed("the policies of "+table.Suite+" ", fates)+remark)
	}
	for _, caveat := range prose.Distinct(caveats) {
		facts = append(facts, Fact{Name: "The platform itself", Text: caveat})
	}
	for _, text := range prose.First(prose.Distinct(computed), tablesNamed, "table") {
		facts = append(facts, Fact{Name: "Computed, not tried", Text: text})
	}
	return facts
}

// plainLimits are said in place of those that have words of ours. A limit's own words are also its value in report.json.
var plainLimits = map[result.Limit]string{
	result.NotCollected:  "the files lack what is needed",
	result.NotApplicable: "it does not apply to this cluster or operator",
	result.NoListener:    "nothing listens on the port, and wireproof may not open a listener there",
	result.PeersPolicy:   "the peer's own policy stops it, and the operator's policies are as expected",
	result.AbsentParty:   "the peer is not in this cluster, or in these files",
}

func describeLimit(limit result.Limit) string { return cmp.Or(plainLimits[limit], string(limit)) }

// Skips has a fact for each limit, as in "3 checks skipped: an audit has no live cluster", with the checks as its details.
func (specs Specs) Skips() (facts []Fact) {
	counts, byLimit := map[result.Limit]int{}, map[result.Limit]Specs{}
	for _, spec := range specs.having(Skipped) {
		limit := cmp.Or(spec.Limit, "not run, and for no stated limit")
		counts[limit]++
		byLimit[limit] = append(byLimit[limit], spec)
	}
	// One check may run in one suite, and be skipped in another.
	suitesOf := map[string][]string{}
	for _, spec := range specs {
		suitesOf[spec.ID] = append(suitesOf[spec.ID], spec.Suite)
	}
	for _, limit := range CommonestFirst(counts) {
		// Each new reason comes before any repeated one, so that a list that is cut short has as many as it can.
		var fresh, repeated []string
		isGiven := map[string]bool{}
		for _, spec := range byLimit[limit] {
			reason := prose.Headline(spec.Message)
			if limit == result.NeedsCluster {
				reason = ""
			}
			line := spec.Sentence()
			if len(prose.Distinct(suitesOf[spec.ID])) > 1 {
				line += " (for " + spec.Suite + ")"
			}
			line += prose.Prefixed(": ", reason)
			if isGiven[reason] {
				repeated = append(repeated, line)
			} else {
				fresh, isGiven[reason] = append(fresh, line), true
			}
		}
		name := prose.Counted(counts[limit], "check") + " skipped"
		facts = append(facts, Fact{Name: name, Text: describeLimit(limit), Details: prose.Distinct(slices.Concat(fresh, repeated))})
	}
	return facts
}

// Untried counts the cells that are unjudged, and those that a live run could only compute. It has a detail for each limit.
func (specs Specs) Untried() Fact {
	unjudged, computed := map[result.Limit]int{}, map[result.Limit]int{}
	for _, spec := range specs {
		for _, cell := range spec.Evidence.Cells {
			if cell.Expected == result.Unjudged {
				unjudged[cmp.Or(cell.Limit, "the contract neither allows nor forbids it")]++
			} else if cell.Limit != "" {
				computed[cell.Limit]++
			}
		}
	}
	var fact Fact
	add := func(counts map[result.Limit]int, how string) {
		all := 0
		for _, limit := range CommonestFirst(counts) {
			all += counts[limit]
			fact.Details = append(fact.Details, prose.Counted(counts[limit], "connection")+how+": "+describeLimit(limit))
		}
		fact.Name = prose.Join(", ", fact.Name, prose.IfAny(all, "connection", how))
	}
	add(unjudged, " not judged")
	add(computed, " only computed")
	return fact
}
