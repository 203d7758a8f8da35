package policies

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// heading says what a trial showed of the policies. It travels with them, where its report does not.
func (t *Trial) heading(status int) string {
	if status != result.StatusPassed {
		return fmt.Sprintf("NOT PROVED: `policies --prove` ended with status %d, and its report says why.", status)
	}
	command := "No command was run."
	if len(t.Command) > 0 {
		command = "This passed under them: " + t.Command.String()
	}
	otherPlugins := ""
	if len(t.Set.Gaps) > 0 {
		otherPlugins = "Another plugin may let more through."
	}
	where, rules := t.plugin, "any one rule"
	if len(t.Set.Platforms) > 0 {
		where, rules = fmt.Sprintf("%s, laid out as %s, by packet", t.plugin, t.layout), "any one rule that "+string(t.layout)+" needs,"
	}
	switch accepted := acceptedIn(t.Result); {
	case len(accepted) > 0:
		notMet := "NOT PROVED IN FULL: on " + where + ", " + strings.Join(accepted, ", ") + ", which known issues accept. No other spec failed."
		return prose.Join(" ", notMet, otherPlugins, t.limits(), command)
	case otherPlugins != "":
		return "NOT PROVED: they passed on " + where + ". " + otherPlugins
	default:
		proved := fmt.Sprintf("Proved on %s: under them the operator started and met its contract, and without %s an allowed connection was stopped.",
			where, rules)
		return prose.Join(" ", proved, t.limits(), command)
	}
}

// limits says what a trial that passed did not see.
func (t *Trial) limits() string {
	limits := t.unseen()
	var findings []string
	for _, spec := range t.Result.Specs {
		if spec.Outcome == result.Failed && spec.Level == result.Advisory {
			findings = append(findings, spec.ID)
		}
		if spec.Limit == result.NoRecord {
			limits = append(limits, fmt.Sprintf("NOT CHECKED: %s, since %s.", spec.ID, spec.Limit))
		}
	}
	if len(findings) > 0 {
		limits = append(limits, "The report has findings of "+prose.List(prose.Distinct(findings), "and")+".")
	}
	if others := slices.DeleteFunc(slices.Clone(t.Set.Platforms), func(id platform.ID) bool { return id == t.layout }); len(others) > 0 {
		limits = append(limits, "Only computed for "+platform.InWords(others)+".")
	}
	return strings.Join(limits, " ")
}

// unseen names the pods and hosts of which the trial shows nothing.
func (t *Trial) unseen() []string {
	limits := slices.Clone(t.untried)
	if len(t.hosts) > 0 {
		limits = append(limits, "wireproof's own outside host played "+prose.List(t.hosts, "and")+".")
	}
	if len(t.uncalled) > 0 {
		limits = append(limits, "NOT IN THE CONTRACT: "+prose.List(t.uncalled, "and")+", which it looked up and did not call.")
	}
	return limits
}

// acceptedIn says what did not hold in a run that passed. An advisory needs no known issue to pass.
func acceptedIn(run result.Run) (accepted []string) {
	for _, spec := range run.Specs {
		switch {
		case spec.Outcome == result.Failed && spec.Level != result.Advisory:
			accepted = append(accepted, spec.ID+" failed")
		case spec.Limit == result.Accepted:
			accepted = append(accepted, spec.ID+" was inconclusive")
		}
	}
	return prose.Distinct(accepted)
}
