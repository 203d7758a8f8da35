package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// verdict is the headline of a run. It holds no text from a user or cluster.
type verdict struct {
	Word   string
	Tone   tone
	Detail string
	Status int
}

func verdictOf(run result.Run) verdict {
	var parts []string
	if run.Interrupted {
		parts = append(parts, "interrupted")
	}
	if n := len(run.FailedSteps()); n > 0 {
		parts = append(parts, counted(n, "step")+" failed")
	}
	if n := len(run.BadInput); n > 0 {
		parts = append(parts, counted(n, "input")+" unreadable")
	}
	if nothingJudged(run) {
		parts = append(parts, "no subject was judged")
	}
	if len(run.Specs) > 0 {
		parts = append(parts, judged(run).Tally())
	}
	detail, status := strings.Join(parts, "; "), run.Status()
	switch status {
	case result.StatusPassed:
		return verdict{"Passed", good, detail, status}
	case result.StatusMissed:
		return verdict{"Failed", bad, detail, status}
	case result.StatusBadInput:
		return verdict{"Bad input", unsure, detail, status}
	default:
		return verdict{"Inconclusive", unsure, detail, status}
	}
}

// nothingJudged reports whether the run would have no verdict even if nothing had gone wrong in it.
func nothingJudged(run result.Run) bool {
	firm := slices.DeleteFunc(slices.Clone(run.Specs), func(spec result.Spec) bool { return spec.Outcome == result.Unproved })
	return result.Run{Dump: run.Dump, Subjects: run.Subjects, Specs: firm}.Status() == result.StatusInconclusive
}

// describeSubject keeps a pass by the reference operator from being read as a pass by anyone else's.
func describeSubject(subject result.Subject) string {
	switch subject.Name {
	case "reference":
		return "reference (wireproof's own reference operator)"
	case "installed":
		return "installed (the operator found on the cluster)"
	case "dump":
		return "dump (read from files; no traffic was sent)"
	default:
		return subject.Name + prefixed(" ", subject.Digest)
	}
}

func describeProof(proof result.Proof) string {
	switch proof {
	case result.Answer:
		return "by an answer"
	case result.PolicyDrop:
		return "by a policy drop"
	case result.ConfirmedTimeout:
		return "by a confirmed timeout"
	case result.Computed:
		return "computed, not observed"
	default:
		return cmp.Or(string(proof), "with no proof recorded")
	}
}

// denials counts the denied cells by their kind of proof. It is empty when there are none.
func denials(run result.Run) string {
	counts := map[result.Proof]int{}
	for _, spec := range run.Specs {
		for _, cell := range spec.Evidence.Cells {
			if cell.Verdict == result.Denied {
				counts[cell.Proof]++
			}
		}
	}
	var parts []string
	for _, proof := range commonestFirst(counts) {
		parts = append(parts, fmt.Sprintf("%s %s", number(counts[proof]), describeProof(proof)))
	}
	return strings.Join(parts, "; ")
}

func commonestFirst[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

const failedSteps = "Failed steps"

// topic is one kind of thing that a reader should know of, such as misses or overrides.
type topic struct {
	Title string
	Tone  tone
	Items []item
}

type item struct {
	// Key stands for the item where there is no room for more.
	Key      string
	Title    string
	Message  string
	Again    string
	Timeline string
}

// topics returns those that have items, the gravest first.
func topics(run result.Run) []topic {
	specs := judged(run)
	ofSpecs := func(wanted standing) []item {
		return itemsOf(specs.with(wanted), func(spec judgedSpec) item {
			return item{spec.ID, spec.Name, paragraphs(prefixed("known: ", spec.Known), spec.Message), spec.Again, spec.Timeline}
		})
	}
	ofText := func(text string) item {
		title, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
		return item{Key: title, Title: title, Message: rest}
	}
	all := []topic{
		{failedSteps, bad, itemsOf(run.FailedSteps(), func(step result.Step) item {
			return item{Key: step.Name, Title: step.Name, Message: step.Failure}
		})},
		{"Missed", bad, ofSpecs(missed)},
		{"Bad input", unsure, itemsOf(run.BadInput, ofText)},
		{"Inconclusive", unsure, ofSpecs(inconclusive)},
		{"Stale known issues", mild, itemsOf(run.StaleKnownIssues(), func(id string) item {
			return item{Key: id, Title: staleNotice(id)}
		})},
		{"Findings", mild, ofSpecs(finding)},
		{"Known issues", mild, ofSpecs(known)},
		{"Overrides", quiet, itemsOf(run.Overrides, func(override result.Override) item {
			return item{Key: override.Path, Title: describeOverride(override)}
		})},
		{"Notes", quiet, itemsOf(run.Notes, ofText)},
	}
	return slices.DeleteFunc(all, func(t topic) bool { return len(t.Items) == 0 })
}

func itemsOf[T any](values []T, describe func(T) item) []item {
	var items []item
	for _, value := range values {
		items = append(items, describe(value))
	}
	return items
}

// keys lists the items' keys, each once: several specs may share an ID.
func keys(items []item) string {
	var list []string
	for _, each := range items {
		if !slices.Contains(list, each.Key) {
			list = append(list, each.Key)
		}
	}
	return oneLine(strings.Join(list, ", "))
}

func staleNotice(id string) string {
	return id + " passes now: remove it from the known-issues file"
}

func describeOverride(override result.Override) string {
	return override.Suite + " " + override.Path + prefixed(": ", override.Reason)
}
