package overview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const (
	openingsInEntry = 7
	reasonsInEntry  = 3
	checksInEntry   = 4
)

// Entry is one thing to look at. One that comes from specs is a cause, with all the evidence that it explains.
type Entry struct {
	Anchor         string
	Title, Message string
	// Tone is that of its topic.
	Tone Tone

	// The rest is set for a cause. Identity is the same in every run that has this cause.
	Identity string
	// Key is the ID of its first spec.
	Key      string
	Standing Standing
	// Specs are those that it keeps from passing. The first gives the title.
	Specs    Specs
	Openings []result.Opening
	Cells    []result.Cell
	// Failures are those that are not of traffic, or else one finding.
	Failures  []result.Failure
	IsFinding bool
	Location  result.Location
	Fix       string
	Known     string
	Again     string
	// Computed is set for traffic of which nothing was observed.
	Computed bool

	// remarks say when traffic was tried, or are the message of a spec that has no evidence.
	remarks []string
}

// word fills in what follows from the evidence.
func (e *Entry) word() {
	lead := e.Specs[0]
	e.Key, e.Title, e.Again = lead.ID, lead.Name, lead.Again
	var lines, fixes []string
	var places []result.Location
	for _, failure := range e.Failures {
		lines, fixes, places = append(lines, failure.Message), append(fixes, failure.Fix), append(places, failure.Location)
		for _, object := range failure.Objects {
			places = append(places, object.Location)
		}
	}
	if len(e.Cells) > 0 {
		lines = append(lines, describeCells(e.Cells))
	}
	if len(e.Cells) > 0 && len(e.Openings) == 0 {
		fixes = append(fixes, fixOf(e.Cells[0]))
		if rule := e.Cells[0].Rule; rule != nil {
			lines, places = append(lines, cmp.Or(e.Cells[0].Reason, "allowed by "+rule.String())), append(places, rule.Policy.Location)
		} else {
			lines = append(lines, reasonsOf(e.Cells)...)
		}
	}
	for _, opening := range e.Openings {
		fixes = append(fixes, opening.Fix)
		if opening.Rule != nil {
			places = append(places, opening.Rule.Policy.Location)
		}
	}
	e.Message = prose.Join("\n", slices.Concat(lines, describeOpenings(e.Openings), prose.Distinct(e.remarks))...)
	e.Fix, e.Location = prose.Join("\n", prose.Distinct(fixes)...), cmp.Or(append(places, lead.Location)...)
	e.Computed = e.Standing != Inconclusive && len(e.Openings)+len(e.Cells) > 0 &&
		!slices.ContainsFunc(e.Openings, func(opening result.Opening) bool { return opening.Proof != result.Computed }) &&
		!slices.ContainsFunc(e.Cells, func(cell result.Cell) bool { return cell.Proof != result.Computed })
}

// fixOf is for a cell that no opening explains.
func fixOf(cell result.Cell) string {
	switch {
	case !cell.Surprising():
		return ""
	case cell.Verdict == result.NotListening:
		return "have the pod listen on this port, or correct the port in the contract"
	case cell.Verdict == result.Denied:
		return "have the policies admit this connection, or take it out of the contract if it is not needed"
	case cell.Rule != nil:
		return "narrow or remove that rule, or allow this connection in the contract"
	default:
		return "have a policy deny this connection, or allow it in the contract"
	}
}

// reasonsOf gives a reason once for all replicas.
func reasonsOf(cells []result.Cell) (reasons []string) {
	isGiven := map[string]bool{}
	for _, cell := range cells {
		if steady := prose.WithoutPodNames(cell.Reason); !isGiven[steady] {
			reasons, isGiven[steady] = append(reasons, cell.Reason), true
		}
	}
	return prose.First(prose.Distinct(reasons), reasonsInEntry, "reason")
}

// joined says once what a rule opens for several parties.
func joined(openings []result.Opening) []result.Opening {
	var all []result.Opening
	place := map[string]int{}
	for _, opening := range openings {
		ofAnyParty := opening
		ofAnyParty.Party = ""
		key := describeOpening(ofAnyParty)
		if i, seen := place[key]; seen {
			all[i].Party += " and " + opening.Party
		} else {
			place[key], all = len(all), append(all, opening)
		}
	}
	return all
}

func describeOpenings(openings []result.Opening) (lines []string) {
	for _, opening := range joined(openings) {
		lines = append(lines, describeOpening(opening))
	}
	return prose.First(lines, openingsInEntry, "open path")
}

// Gist is the one line that says most.
func (e *Entry) Gist() string {
	switch {
	case len(e.Openings) > 0:
		first := joined(e.Openings)[0]
		return prose.Headline("open: " + DescribeTraffic(Briefly(first)) + "; " + DescribeRule(first))
	case len(e.Cells) > 0:
		return prose.Headline(strings.ReplaceAll(describeCells(e.Cells), "\n", ": "))
	default:
		return prose.Headline(e.Message)
	}
}

// Details are the lines between the message and the fix.
func (e *Entry) Details() string {
	var checks, units []string
	for _, spec := range e.Specs {
		if spec.Sentence() != e.Specs[0].Sentence() {
			checks = append(checks, "also in "+spec.Sentence())
		} else if spec.Unit != e.Specs[0].Unit {
			units = append(units, spec.Unit)
		}
	}
	return prose.Join("\n", prose.Prefixed("at ", DescribeLocation(e.Location)), prose.Prefixed("also in ", prose.Few(units, 10)),
		strings.Join(prose.First(prose.Distinct(checks), checksInEntry, "check"), "\n"), prose.Prefixed("known: ", e.Known))
}

// Text is all but the title and the command.
func (e *Entry) Text() string {
	return prose.Join("\n", e.Message, e.Details(), prose.Prefixed("fix: ", e.Fix))
}
