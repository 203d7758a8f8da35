package diff

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// pair is one spec in both runs. Evidence is compared only within a pair, since specs may change the policies.
type pair struct {
	// Either is nil if its run lacks the spec.
	old, now *overview.Spec
}

// pairSpecs goes by name, and then by ID for a spec that was reworded.
func pairSpecs(old, now overview.Specs) []pair {
	var pairs []pair
	for _, spec := range now {
		pairs = append(pairs, pair{now: spec})
	}
	left := slices.Clone(old)
	for _, byName := range []bool{true, false} {
		for i, p := range pairs {
			at := slices.IndexFunc(left, func(spec *overview.Spec) bool {
				return spec.Suite == p.now.Suite && spec.Unit == p.now.Unit && spec.ID == p.now.ID && (!byName || spec.Name == p.now.Name)
			})
			if p.old == nil && at >= 0 {
				pairs[i].old = left[at]
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	for _, spec := range left {
		pairs = append(pairs, pair{old: spec})
	}
	return pairs
}

// judged reports whether both runs have a verdict, and so all the spec's evidence.
func (p pair) judged() bool {
	firm := func(spec *overview.Spec) bool {
		return spec != nil && (spec.Outcome == result.Passed || spec.Outcome == result.Failed)
	}
	return firm(p.old) && firm(p.now)
}

func specChanges(pairs []pair) []Change {
	var changes []Change
	for _, p := range pairs {
		switch {
		case p.now == nil:
			changes = append(changes, Change{p.old.Name + ": " + p.old.Standing.Name + " -> gone", p.old.Standing != overview.Skipped})
		case p.old == nil:
			changes = append(changes, Change{p.now.Name + ": new, " + describe(p.now), worse(overview.Skipped, p.now.Standing)})
		case p.old.Standing != p.now.Standing:
			changes = append(changes, Change{p.now.Name + ": " + p.old.Standing.Name + " -> " + describe(p.now), worse(p.old.Standing, p.now.Standing)})
		}
	}
	return changes
}

func describe(spec *overview.Spec) string {
	return spec.Standing.Name + prose.Prefixed(", as ", string(spec.Limit))
}

// worse counts lost proof as well as a new failure: a spec that is no longer judged could hide one.
func worse(old, now overview.Standing) bool {
	switch now {
	case overview.Passed, overview.Known:
		return false
	case overview.Failed:
		return true
	case overview.Finding:
		return old != overview.Failed
	default:
		return old != overview.Inconclusive && old != now
	}
}

func runChanges(old, now overview.Overview, pairs []pair) []Change {
	var changes []Change
	for _, step := range now.Run.FailedSteps() {
		if !slices.ContainsFunc(old.Run.FailedSteps(), func(earlier result.Step) bool { return earlier.Name == step.Name }) {
			changes = append(changes, Change{fmt.Sprintf("the step %q failed: %s", step.Name, prose.Headline(step.Failure)), true})
		}
	}
	if len(now.Run.BadInput) > len(old.Run.BadInput) {
		changes = append(changes, Change{"more input is unreadable: " + prose.Few(now.Run.BadInput, 3), true})
	}
	if !old.Run.GapsUnrecorded && !now.Run.GapsUnrecorded {
		changes = append(changes, listChanges("not checked", old.Run.Gaps, now.Run.Gaps, "", sameGap)...)
		for _, p := range pairs {
			// In a spec that does not fail, a first gap changes the standing.
			if p.judged() && p.now.Standing == overview.Failed && p.now.HasGap() && !p.old.HasGap() {
				changes = append(changes, Change{p.now.ID + " not checked, new: " + prose.Headline(result.Describe(p.now.Evidence.Gaps)), true})
			}
		}
	}
	if old.Verdict.Status != now.Verdict.Status {
		changes = append(changes, Change{old.Verdict.Word + " -> " + now.Verdict.Word + ": " + now.Verdict.Detail, old.Verdict.Status == result.StatusPassed})
	}
	return changes
}

// findingChanges shows a finding that joins others, which leaves its spec's outcome as it was.
func findingChanges(pairs []pair) []Change {
	var changes []Change
	for _, p := range pairs {
		// Version 1 kept findings only as a message.
		unlisted := func(spec *overview.Spec) bool {
			return spec.Outcome == result.Failed && len(spec.Evidence.Findings) == 0
		}
		if p.judged() && !unlisted(p.old) && !unlisted(p.now) {
			changes = append(changes, listChanges(p.now.ID, p.old.Evidence.Findings, p.now.Evidence.Findings, p.now.Known, sameFinding)...)
		}
	}
	return changes
}

var addressOrDuration = regexp.MustCompile(`\d+(?:\.\d+){3}(?::\d+)?|\b(?:\d+(?:\.\d+)? ?(?:[nµm]?s|min|m|h))+\b`)

// sameFinding goes by the key, else by the objects. Only where there are neither, as from a user's spec, does it go by the words.
func sameFinding(a, b result.Failure) bool {
	steady := func(finding result.Failure) string {
		return prose.WithoutPodNames(addressOrDuration.ReplaceAllString(prose.Headline(finding.Message), ""))
	}
	switch {
	case a.Key != "" && b.Key != "":
		return a.Key == b.Key
	case len(a.Objects) > 0 && len(b.Objects) > 0:
		return overview.About(a) == overview.About(b)
	default:
		return steady(a) == steady(b)
	}
}

// sameGap pairs those without objects by number, since a gap's words are often an error's.
func sameGap(a, b result.Failure) bool {
	return len(a.Objects) == 0 || len(b.Objects) == 0 || overview.About(a) == overview.About(b)
}

// listChanges lists the failures that have no like in the other run. Equal words choose which of several is named.
func listChanges(of string, old, now []result.Failure, known string, alike func(a, b result.Failure) bool) (changes []Change) {
	old, now = slices.Clone(old), slices.Clone(now)
	for _, same := range []func(a, b result.Failure) bool{
		func(a, b result.Failure) bool { return alike(a, b) && a.Message == b.Message },
		alike,
	} {
		now = slices.DeleteFunc(now, func(failure result.Failure) bool {
			at := slices.IndexFunc(old, func(earlier result.Failure) bool { return same(earlier, failure) })
			if at >= 0 {
				old = slices.Delete(old, at, at+1)
			}
			return at >= 0
		})
	}
	for _, failure := range now {
		changes = append(changes, Change{of + ", new: " + prose.Headline(failure.Message), failure.IsNew() && known == ""})
	}
	for _, failure := range old {
		changes = append(changes, Change{Text: of + ", gone: " + prose.Headline(failure.Message)})
	}
	return changes
}
