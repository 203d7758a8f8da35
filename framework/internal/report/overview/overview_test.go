package overview_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func failed(id string, evidence result.Evidence) result.Spec {
	return result.Spec{Suite: "shop", ID: id, Name: id + " holds", Level: result.Required, Outcome: result.Failed, Evidence: evidence}
}

func leak(port, policy string) result.Cell {
	rule := &result.Rule{Policy: result.Object{Name: policy}, Place: "ingress rule 0, peer " + port}
	return result.Cell{From: result.End{Name: "a"}, To: result.End{Name: "b"}, Port: port, Expected: result.Closed, Verdict: result.Allowed, Rule: rule}
}

func TestCausesGoByRuleAndByObject(t *testing.T) {
	secret := []result.Object{{Kind: "Secret", Name: "tls", Location: result.Location{File: "a.yaml", Line: 3}}}
	o := overview.Of(result.Run{Specs: []result.Spec{
		failed("S-1", result.Evidence{Cells: []result.Cell{leak("1", "wide"), leak("2", "other")}}),
		failed("S-2", result.Evidence{Cells: []result.Cell{leak("3", "wide")}}),
		failed("S-3", result.Evidence{
			Failures: []result.Failure{{Message: "expired", Objects: secret}, {Message: "a pod is gone"}, {Message: "no name", Fix: "add it", Objects: secret}},
			Gaps:     []result.Gap{{Message: "no agent"}},
		}),
	}})
	NewWithT(t).Expect(o.Causes).To(HaveExactElements(
		And(HaveField("Cells", HaveLen(2)), HaveField("Specs", HaveLen(2)), HaveField("Message", ContainSubstring("allowed by wide"))),
		HaveField("Message", ContainSubstring("allowed by other")),
		And(HaveField("Message", "expired\nno name"), HaveField("Fix", "add it"), HaveField("Location", secret[0].Location)),
		And(HaveField("Message", "a pod is gone"), HaveField("Standing", overview.Failed)),
		And(HaveField("Message", "no agent"), HaveField("Standing", overview.Inconclusive)),
	))
}

// randomRun has the same failures for a seed, in whatever words.
func randomRun(seed uint64, words func(int) string) (run result.Run, count int) {
	random := rand.New(rand.NewPCG(seed, 1))
	some := func() (all []result.Failure) {
		for range random.IntN(3) {
			count++
			all = append(all, result.Failure{Message: words(count), Known: []string{"", "soon"}[random.IntN(2)]})
		}
		return all
	}
	for i := range 1 + random.IntN(3) {
		spec := failed(fmt.Sprint("S-", i), result.Evidence{Gaps: some()})
		found := some()
		if spec.Evidence.Failures = found; random.IntN(2) == 0 {
			spec.Level, spec.Evidence.Failures, spec.Evidence.Findings = result.Advisory, nil, found
		}
		switch {
		case len(found) == 0:
			spec.Outcome = result.Unproved
		case !slices.ContainsFunc(found, result.Failure.IsNew):
			spec.Known = "soon"
		}
		run.Specs = append(run.Specs, spec)
	}
	return run, count
}

func TestEveryFailureIsShownAndNoWordingRegroupsThem(t *testing.T) {
	shape := func(o overview.Overview) (all []string) {
		for _, cause := range o.Causes {
			all = append(all, cause.Anchor+" "+cause.Standing.Name)
		}
		return all
	}
	for seed := range uint64(300) {
		run, count := randomRun(seed, func(n int) string { return fmt.Sprintf("<%d>", n) })
		o, g := overview.Of(run), NewWithT(t)
		var text strings.Builder
		for _, cause := range o.Causes {
			text.WriteString(cause.Text())
		}
		for n := range count {
			g.Expect(strings.Count(text.String(), fmt.Sprintf("<%d>", n+1))).To(Equal(1), "%+v", run)
		}
		red := slices.ContainsFunc(o.Topics, func(topic overview.Topic) bool { return topic.Tone.Red() })
		g.Expect(red).To(Equal(run.Status() != result.StatusPassed), "%+v", run)

		reworded, _ := randomRun(seed, func(int) string { return "a -> b 1\n  Expected\nand 3 more" })
		g.Expect(shape(overview.Of(reworded))).To(Equal(shape(o)))
	}
}

func TestADroppedCallComesBeforeWhatItMayHaveCaused(t *testing.T) {
	with := func(failure result.Failure) result.Evidence {
		return result.Evidence{Failures: []result.Failure{failure}}
	}
	o := overview.Of(result.Run{Specs: []result.Spec{
		failed("A-1", with(result.Failure{Message: "no answer"})),
		failed("A-2", with(result.Failure{Message: "it breaks elsewhere", Fix: "add a rule"})),
		failed("A-3", with(result.Failure{Message: "a call was dropped", Dropped: []result.Cell{{Port: "9443/TCP"}}})),
	}})
	NewWithT(t).Expect(o.Topics[0].Entries).To(HaveExactElements(HaveField("Key", "A-3"), HaveField("Key", "A-2"), HaveField("Key", "A-1")))
}
