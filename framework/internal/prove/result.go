package prove

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Result is what some probes and some arithmetic showed.
type Result struct {
	Cells    []result.Cell
	Openings []result.Opening
	// Gaps says what else could not be proved, such as a policy that cannot be read.
	Gaps     []string
	Warnings []string
	Notes    []string
	Untried  *Untried
	// Surveyed is set once openings have been listed, since there may be none.
	Surveyed bool
}

// Untried is an allowed path of which no cell was judged. Without a limit, that is inconclusive.
type Untried struct {
	Limit  result.Limit
	Reason string
}

// And joins two results.
func (r Result) And(other Result) Result {
	return Result{
		Cells: slices.Concat(r.Cells, other.Cells), Openings: slices.Concat(r.Openings, other.Openings), Gaps: slices.Concat(r.Gaps, other.Gaps),
		Warnings: slices.Concat(r.Warnings, other.Warnings), Notes: slices.Concat(r.Notes, other.Notes),
		Untried: cmp.Or(r.Untried, other.Untried), Surveyed: r.Surveyed || other.Surveyed,
	}
}

// addGap adds one that is new, and not empty.
func (r *Result) addGap(gap string) {
	if gap != "" && !slices.Contains(r.Gaps, gap) {
		r.Gaps = append(r.Gaps, gap)
	}
}

// describe notes what each of some members is.
func (r *Result) describe(members ...*party.Member) {
	for _, member := range members {
		if note := member.Note(); note != "" && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// AsExpected reports whether nothing has failed or is inconclusive.
func (r Result) AsExpected() bool { return len(r.Failures())+len(r.Unproved()) == 0 }

// Failures returns what goes against the contract, less what known issues accept.
func (r Result) Failures() []result.Failure {
	return append(r.openings(result.Excess), r.cells(result.Cell.Surprising)...)
}

// Unproved returns what is inconclusive, likewise.
func (r Result) Unproved() (gaps []result.Gap) {
	for _, gap := range r.Gaps {
		gaps = append(gaps, result.Gap{Message: gap})
	}
	gaps = append(gaps, r.openings(result.Undecided)...)
	gaps = append(gaps, r.cells(func(cell result.Cell) bool { return cell.Verdict == result.Inconclusive })...)
	if r.Untried != nil && r.Untried.Limit == "" {
		gaps = append(gaps, result.Gap{Message: r.Untried.Reason})
	}
	return gaps
}

func (r Result) cells(keep func(result.Cell) bool) (failures []result.Failure) {
	for _, cell := range r.Cells {
		if keep(cell) && cell.Known == "" {
			failures = append(failures, result.Failure{Message: prose.Join("\n  ", cell.Route(), cell.Ending(), cell.Reason), Cell: &cell})
		}
	}
	return failures
}

// WhyNoneJudged returns the reason for a result that holds no verdict, or none of a path that it was to show open.
func (r Result) WhyNoneJudged() *Untried {
	switch {
	case r.Untried != nil:
		return r.Untried
	case len(r.Cells) == 0 || slices.ContainsFunc(r.Cells, hasVerdict):
		return nil
	}
	if at := slices.IndexFunc(r.Cells, func(cell result.Cell) bool { return cell.Limit == result.AbsentParty }); at >= 0 {
		return &Untried{Limit: result.AbsentParty, Reason: r.Cells[at].Reason}
	}
	if at := slices.IndexFunc(r.Cells, func(cell result.Cell) bool { return cell.Limit == "" }); at >= 0 {
		return &Untried{Limit: result.NotApplicable, Reason: "the contract leaves this unjudged: " + r.Cells[at].Reason}
	}
	return &Untried{Reason: "no cell could be tried: " + r.Cells[0].Reason}
}

func (r Result) openings(standing result.Standing) (failures []result.Failure) {
	for _, one := range r.Openings {
		if one.Standing != standing || one.Known != "" {
			continue
		}
		by := "no policy isolates its " + one.Direction
		if one.Rule != nil {
			by = "allowed by " + one.Rule.String()
		}
		how := "computed, not observed: " + one.Reason
		witness := one.Witness
		if standing == result.Undecided {
			how = one.Reason
		} else if witness != nil {
			how = fmt.Sprintf("%s -> %s %s got through in %.0f ms", witness.From.Name, witness.To.Name, witness.PortAndFamily(), witness.Millis)
		}
		message := fmt.Sprintf("%s is open on %s, %s %s\n  %s\n  %s", one.Party, one.PortsAndFamily(), netpol.Preposition(one.Direction), one.Peers, by, how)
		message += prose.Prefixed("\n  in ", one.Pod)
		failures = append(failures, result.Failure{Message: message, Opening: &one})
	}
	return failures
}
