// Package overview says what a run means to its reader: the verdict, the causes and the counts. All reports show these.
package overview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Overview is a run, sorted out for reading.
type Overview struct {
	Run     result.Run
	Verdict Verdict
	First   FirstScreen
	Specs   Specs
	// Suites are those that have specs, in the order in which they ran.
	Suites []Suite
	// Causes are the entries that come from specs. Topics hold them too.
	Causes []*Entry
	// Topics are those that have entries, the worst first.
	Topics []Topic
	// Anchors holds those of the specs and entries.
	Anchors Anchors
}

// Of sorts out a run.
func Of(run result.Run) Overview {
	o := Overview{Run: run, Anchors: Anchors{}}
	for _, spec := range run.Specs {
		o.Specs = append(o.Specs, newSpec(run, spec, o.Anchors.New(spec.ID, Fingerprint(spec.Suite, spec.Name))))
	}
	o.Suites, o.Causes = o.Specs.bySuite(), causes(o.Specs)
	for _, cause := range o.Causes {
		cause.Anchor = o.Anchors.New(cause.Key, "cause", Fingerprint(cause.Identity))
	}
	o.Verdict, o.Topics = o.verdict(), o.topics()
	o.First = o.firstScreen()
	return o
}

// Verdict is the headline of a run. It holds no text from a user or cluster.
type Verdict struct {
	Word   string
	Tone   Tone
	Detail string
	Status int
}

// Meaning is for a verdict whose word does not say it all.
func (v Verdict) Meaning() string {
	if v.Tone == Unsure {
		return "Not everything could be checked, so this is neither a pass nor a failure."
	}
	return ""
}

func (o Overview) verdict() Verdict {
	var parts []string
	if shard := o.Run.Shard; shard != nil {
		parts = append(parts, fmt.Sprintf("shard %d of %d", shard.Index, shard.Count))
	}
	if o.Run.Interrupted {
		parts = append(parts, "interrupted")
	}
	parts = append(parts,
		prose.IfAny(len(o.Run.FailedSteps()), "step", " failed"),
		prose.IfAny(len(o.Run.BadInput), "input", " unreadable"),
		prose.IfAny(len(o.Run.Gaps), "thing", " not checked"))
	if o.Run.JudgedNothing() {
		parts = append(parts, "no operator was judged")
	}
	status := o.Run.Status()
	word, tone := WordFor(status)
	return Verdict{word, tone, prose.Join("; ", append(parts, o.Specs.Tally())...), status}
}

// WordFor names an exit status.
func WordFor(status int) (string, Tone) {
	switch status {
	case result.StatusPassed:
		return "Passed", Good
	case result.StatusFailed:
		return "Failed", Bad
	case result.StatusBadInput:
		return "Bad input", Unsure
	default:
		return "Inconclusive", Unsure
	}
}

// Topic is one kind of thing that a reader should know of, such as failures or overrides.
type Topic struct {
	Title string
	// Meaning explains the title.
	Meaning string
	Tone    Tone
	Entries []*Entry
}

// FailedSteps is the title of the topic whose entries are never shortened in the terminal.
const FailedSteps = "Failed steps"

func (o Overview) topics() []Topic {
	of := func(wanted Standing) []*Entry {
		found := slices.DeleteFunc(slices.Clone(o.Causes), func(cause *Entry) bool { return cause.Standing != wanted })
		if wanted == Failed {
			slices.SortStableFunc(found, func(a, b *Entry) int { return a.distanceFromRoot() - b.distanceFromRoot() })
		}
		return found
	}
	ofText := func(text string) Entry {
		title, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
		return Entry{Title: title, Message: rest}
	}
	all := []Topic{
		{FailedSteps, "work before or after the checks", Bad, entries(o.Run.FailedSteps(), func(step result.Step) Entry {
			return Entry{Title: step.Name, Message: step.Failure}
		})},
		{"Failed", "each check says what should hold, and then what was seen", Bad, of(Failed)},
		{"Bad input", "what could not be read or used", Unsure, entries(o.Run.BadInput, ofText)},
		{"Not checked", "what may hide a failure", Unsure, entries(o.Run.Gaps, func(gap result.Gap) Entry {
			entry := ofText(gap.Message)
			entry.Fix, entry.Location = gap.Fix, gap.Location
			return entry
		})},
		{"Inconclusive", "each check says what should hold, and then why that is in doubt", Unsure, of(Inconclusive)},
		{"Stale known issues", "accepted failures that are gone", Mild, entries(o.Run.StaleKnownIssues(), func(id string) Entry {
			at := slices.IndexFunc(o.Specs, func(spec *Spec) bool { return spec.ID == id })
			return Entry{Title: StaleNotice(`"` + o.Specs[at].Sentence() + `"`)}
		})},
		{"Findings", "advice, and then what goes against it; only --strict fails on these", Mild, of(Finding)},
		{"Known issues", "failures that your known-issues file accepts", Mild, of(Known)},
		{"Overrides", "parts of the contract that your known-issues file replaces", Quiet, entries(o.Run.Overrides, func(override result.Override) Entry {
			return Entry{Title: override.Suite + " " + override.Path + prose.Prefixed(": ", override.Reason)}
		})},
		{"Notes", "", Quiet, entries(o.Run.Notes, ofText)},
	}
	for _, topic := range all {
		for _, entry := range topic.Entries {
			entry.Tone = topic.Tone
			if entry.Anchor == "" {
				entry.Anchor = o.Anchors.New(topic.Title, Fingerprint(entry.Title))
			}
		}
	}
	return slices.DeleteFunc(all, func(t Topic) bool { return len(t.Entries) == 0 })
}

func entries[T any](values []T, describe func(T) Entry) []*Entry {
	var all []*Entry
	for _, value := range values {
		all = append(all, new(describe(value)))
	}
	return all
}

// Count reads like "3", or "1 cause in 4 checks" where specs share causes.
func (t Topic) Count() string {
	specs, shared := map[*Spec]bool{}, false
	for _, entry := range t.Entries {
		shared = shared || len(entry.Specs) > 1
		for _, spec := range entry.Specs {
			specs[spec] = true
		}
	}
	if shared {
		return prose.Counted(len(t.Entries), "cause") + " in " + prose.Counted(len(specs), "check")
	}
	return prose.Number(len(t.Entries))
}

// Heading reads like "Known issues (3): failures that your known-issues file accepts".
func (t Topic) Heading() string {
	return t.Title + " (" + t.Count() + ")" + prose.Prefixed(": ", t.Meaning)
}

// Titles lists those of some entries, each once.
func Titles(entries []*Entry) []string {
	var titles []string
	for _, each := range entries {
		titles = append(titles, prose.OneLine(each.Title))
	}
	return prose.Distinct(titles)
}

// StaleNotice tells what to do about a known issue that is no longer one.
func StaleNotice(spec string) string {
	return spec + " passes now: remove it from the known-issues file"
}

// distanceFromRoot is less for a failure that is more often the cause of the others.
func (e *Entry) distanceFromRoot() int {
	switch {
	case slices.ContainsFunc(e.Failures, func(failure result.Failure) bool { return len(failure.Dropped) > 0 }):
		return 0
	case e.Fix != "":
		return 1
	default:
		return 2
	}
}
