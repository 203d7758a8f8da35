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
	return o
}

// Verdict is the headline of a run. It holds no text from a user or cluster.
type Verdict struct {
	Word   string
	Tone   Tone
	Detail string
	Status int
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
		parts = append(parts, "no subject was judged")
	}
	detail, status := prose.Join("; ", append(parts, o.Specs.Tally())...), o.Run.Status()
	switch status {
	case result.StatusPassed:
		return Verdict{"Passed", Good, detail, status}
	case result.StatusFailed:
		return Verdict{"Failed", Bad, detail, status}
	case result.StatusBadInput:
		return Verdict{"Bad input", Unsure, detail, status}
	default:
		return Verdict{"Inconclusive", Unsure, detail, status}
	}
}

// Topic is one kind of thing that a reader should know of, such as failures or overrides.
type Topic struct {
	Title   string
	Tone    Tone
	Entries []*Entry
}

// FailedSteps is the title of the topic whose entries are never shortened in the terminal.
const FailedSteps = "Failed steps"

func (o Overview) topics() []Topic {
	of := func(wanted Standing) []*Entry {
		return slices.DeleteFunc(slices.Clone(o.Causes), func(cause *Entry) bool { return cause.Standing != wanted })
	}
	ofText := func(text string) Entry {
		title, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
		return Entry{Key: title, Title: title, Message: rest}
	}
	all := []Topic{
		{FailedSteps, Bad, entries(o.Run.FailedSteps(), func(step result.Step) Entry {
			return Entry{Key: step.Name, Title: step.Name, Message: step.Failure}
		})},
		{"Failed", Bad, of(Failed)},
		{"Bad input", Unsure, entries(o.Run.BadInput, ofText)},
		{"Not checked", Unsure, entries(o.Run.Gaps, func(gap result.Gap) Entry {
			entry := ofText(gap.Message)
			entry.Fix, entry.Location = gap.Fix, gap.Location
			return entry
		})},
		{"Inconclusive", Unsure, of(Inconclusive)},
		{"Stale known issues", Mild, entries(o.Run.StaleKnownIssues(), func(id string) Entry { return Entry{Key: id, Title: StaleNotice(id)} })},
		{"Findings", Mild, of(Finding)},
		{"Known issues", Mild, of(Known)},
		{"Overrides", Quiet, entries(o.Run.Overrides, func(override result.Override) Entry {
			return Entry{Key: override.Path, Title: override.Suite + " " + override.Path + prose.Prefixed(": ", override.Reason)}
		})},
		{"Notes", Quiet, entries(o.Run.Notes, ofText)},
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

// Count reads like "3", or "1 cause in 4 specs" where specs share causes.
func (t Topic) Count() string {
	specs, shared := map[*Spec]bool{}, false
	for _, entry := range t.Entries {
		shared = shared || len(entry.Specs) > 1
		for _, spec := range entry.Specs {
			specs[spec] = true
		}
	}
	if shared {
		return prose.Counted(len(t.Entries), "cause") + " in " + prose.Counted(len(specs), "spec")
	}
	return prose.Number(len(t.Entries))
}

// Keys lists the entries' keys, each once: several specs may share an ID.
func Keys(entries []*Entry) string {
	var keys []string
	for _, each := range entries {
		keys = append(keys, each.Key)
	}
	return prose.OneLine(strings.Join(prose.Distinct(keys), ", "))
}

// StaleNotice tells what to do about a known issue that is no longer one.
func StaleNotice(id string) string {
	return id + " passes now: remove it from the known-issues file"
}
