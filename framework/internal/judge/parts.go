package judge

import (
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// part is something that a spec can touch. It has no suite if it is the cluster's.
type part struct{ suite, name string }

func partOf(suite, name string) part {
	if name == ginkgorun.TheCluster || name == ginkgorun.APIs || name == ginkgorun.Nodes {
		return part{name: name}
	}
	return part{suite, name}
}

func (p part) includes(other part) bool {
	return p == other || p.name == ginkgorun.TheCluster || p.name == ginkgorun.TheSubject && p.suite == other.suite
}

func (p part) isTheClusters() bool { return p.suite == "" }

func overlap(some, others []part) bool {
	return slices.ContainsFunc(some, func(one part) bool {
		return slices.ContainsFunc(others, func(other part) bool { return one.includes(other) || other.includes(one) })
	})
}

// touch is what a spec changes, and what it needs to stay still.
type touch struct{ changes, still []part }

// touchOf assumes the worst of what a spec does not declare. Only of a built-in suite is it known that it keeps to its own subject.
func touchOf(suite *subject.Suite, spec result.Spec) touch {
	mayChange, mayNeed := []string{ginkgorun.TheCluster}, []string{ginkgorun.TheCluster}
	if suite.File == "" {
		mayChange, mayNeed = []string{ginkgorun.TheSubject}, []string{ginkgorun.TheSubject, ginkgorun.APIs, ginkgorun.Nodes}
	}
	declared := func(prefix string, otherwise []string) (parts []part) {
		var names []string
		for _, label := range spec.Labels {
			if name, is := strings.CutPrefix(label, prefix); is {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			names = otherwise
		}
		for _, name := range names {
			parts = append(parts, partOf(suite.Name(), name))
		}
		return parts
	}
	touched := touch{still: declared(ginkgorun.NeedsStill, mayNeed)}
	if spec.ChangesSubject() {
		touched.changes = declared(ginkgorun.Changes, mayChange)
		if slices.Contains(spec.Labels, ginkgorun.Alone) {
			touched.changes = append(touched.changes, part{name: ginkgorun.TheCluster})
		}
	}
	return touched
}

func (t touch) conflictsWith(other touch) bool {
	return overlap(t.changes, slices.Concat(other.changes, other.still)) || overlap(other.changes, t.still)
}

func (t touch) changesCluster() bool { return slices.ContainsFunc(t.changes, part.isTheClusters) }

// rank orders specs that conflict. One that fails to put things back should spoil as few others as it can,
// and one that needs the cluster still should not keep another suite waiting.
func (t touch) rank() int {
	switch {
	case len(t.changes) == 0:
		return 0
	case t.changesCluster():
		return 3
	case slices.ContainsFunc(t.still, part.isTheClusters):
		return 1
	default:
		return 2
	}
}
