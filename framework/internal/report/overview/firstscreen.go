package overview

import (
	"cmp"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// FirstScreen is what goes with the verdict on the page, in the terminal and in the job summary. Its reader has not seen our docs.
type FirstScreen struct {
	// Tested has each suite, and Setting says on what it ran.
	Tested, Setting []Fact
	// Worst are the topics whose first entry is shown whole: any failed steps, and the worst of the others.
	Worst []Topic
	// Others are the remaining topics in which something is wrong.
	Others    []Topic
	NotProved []Fact
	// Words explains those of ours that such a run's causes use.
	Words []Fact
}

// Fact is a named line about the whole run. Only its Name holds no text from a user or cluster.
type Fact struct {
	Name, Text string
	// Details are for where there is room.
	Details []string
}

func (f Fact) String() string { return prose.Join(": ", f.Name, f.Text) }

func withText(facts ...Fact) []Fact {
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Text == "" })
}

func (o Overview) firstScreen() FirstScreen {
	first := FirstScreen{Tested: o.tested(), Setting: o.setting(), NotProved: o.notProved(), Words: o.words()}
	for _, topic := range o.Topics {
		switch {
		case topic.Tone == Quiet:
		case len(first.Worst) == 0 || first.Worst[len(first.Worst)-1].Title == FailedSteps:
			first.Worst = append(first.Worst, topic)
		default:
			first.Others = append(first.Others, topic)
		}
	}
	return first
}

func (o Overview) tested() (facts []Fact) {
	suites := o.Suites
	// The environment suite runs first, but the reader came for the subjects.
	if len(suites) > 0 && suites[0].Name == result.EnvironmentSuite {
		suites = slices.Concat(suites[1:], suites[:1])
	}
	for _, suite := range suites {
		fact := Fact{Name: "Tested", Text: prose.Join(", ", suite.Name, o.subjectOf(suite)) + ": " + suite.Specs.Tally()}
		if len(o.Run.Units) > 0 {
			for _, part := range suite.Specs.ByUnit() {
				fact.Details = append(fact.Details, part.Name+": "+part.Specs.Tally())
			}
		}
		facts = append(facts, fact)
	}
	return facts
}

func (o Overview) subjectOf(suite Suite) string {
	switch suite.Name {
	case result.EnvironmentSuite:
		return "whether the cluster is fit to test on"
	case result.GeneralSuite:
		return "for mistakes that any operator can make"
	}
	var parts []string
	for _, subject := range o.Run.Subjects {
		if subject.Suite == suite.Name {
			parts = append(parts, DescribeSubject(subject))
		}
	}
	if slices.ContainsFunc(suite.Specs, func(spec *Spec) bool { return spec.ID == "P-RUN-1" }) {
		parts = append(parts, "under the policies that wireproof wrote for it")
	}
	return prose.Join(", ", parts...)
}

func (o Overview) setting() []Fact {
	units := ""
	if len(o.Run.Units) > 0 {
		units = prose.Number(len(o.Run.Units)) + " charts, overlays or folders, each judged alone: " + prose.Few(o.Run.Units, 100)
	}
	return withText(
		Fact{Name: "Files read", Text: o.Run.Dump},
		Fact{Name: "Units", Text: units},
		Fact{Name: "Platform", Text: o.platform()},
		Fact{Name: "Connections denied", Text: o.denials()},
		Fact{Name: "Known issues", Text: o.Accepted()})
}

func (o Overview) platform() string {
	id, versions := o.Run.Platform, o.Run.Versions
	for _, row := range o.Run.Platforms {
		if row.Here != nil {
			id = cmp.Or(id, row.ID)
		}
	}
	plugin := cmp.Or(prose.Prefixed("Cilium ", versions["cilium"]), prose.Prefixed("kube-router ", versions["kube-router"]), o.Run.Plugin)
	kubernetes, plugin := prose.Prefixed("Kubernetes ", versions["kubernetes"]), prose.Prefixed("network plugin ", plugin)
	switch {
	case o.Run.Dump != "":
		return "no cluster; computed for " + cmp.Or(id, "no platform in particular") + ", " + cmp.Or(plugin, "with policies as Kubernetes documents them")
	case versions["engine"] != "":
		return prose.Join(", ", "wireproof's own kind cluster"+prose.Prefixed(" laid out as ", id), kubernetes, plugin)
	default:
		return cmp.Or(prose.Join(", ", id, kubernetes, plugin), "not known")
	}
}

// words goes by the kinds of suite and evidence, which decide what the causes can speak of.
func (o Overview) words() (words []Fact) {
	explain := func(isUsed bool, word, meaning string) {
		if isUsed {
			words = append(words, Fact{Name: word, Text: meaning})
		}
	}
	inRedCause := func(has func(*Entry) bool) bool {
		return slices.ContainsFunc(o.Causes, func(cause *Entry) bool { return cause.Tone.Red() && has(cause) })
	}
	isAudit := o.Run.Dump != ""
	hasContract := slices.ContainsFunc(o.Suites, func(suite Suite) bool {
		return suite.Name != result.GeneralSuite && suite.Name != result.EnvironmentSuite
	})
	ofTraffic := inRedCause(func(cause *Entry) bool { return len(cause.Cells)+len(cause.Openings) > 0 })
	inDoubt := inRedCause(func(cause *Entry) bool { return cause.Standing == Inconclusive })
	explain(hasContract, "subject", "the operator under test")
	explain(hasContract, "contract", "the file that says what must hold and what traffic is allowed")
	explain(isAudit, "dump", "the files that were read")
	explain(ofTraffic || inDoubt, "party", "a workload or peer that the contract names")
	explain(ofTraffic, "near miss", "an allowed connection with its source, target or port changed")
	explain(!isAudit && inRedCause(func(cause *Entry) bool { return len(cause.Openings) > 0 }), "witness", "a pod that wireproof starts to try a rule")
	explain(!isAudit && inDoubt, "agent", "wireproof's program that sends a pod's packets")
	explain(!isAudit && inDoubt, "canary", "a listener that it opens as a target")
	explain(!isAudit && inDoubt, "stand-in", "a pod that wireproof runs in a peer's place")
	return words
}
