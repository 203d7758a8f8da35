package suite_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/suite"
)

func TestASharedStepIsPutBackAfterItsLastSpecOrOneThatDoesNotPass(t *testing.T) {
	objects, err := dump.Read("-", strings.NewReader("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for specs, want := range map[string]string{
		"passes-1 passes-2":         "step passes-1 own passes-2 own second first",
		"fails passes":              "step fails own second first step passes own second first",
		"has-gap passes":            "step has-gap own second first step passes own second first",
		"passes needs-cluster":      "step passes own second first",
		"needs-cluster passes":      "step passes own second first",
		"step-fails passes":         "step second first step passes own second first",
		"passes-1 put-back-fails-2": "step passes-1 own put-back-fails-2 own second first",
	} {
		var events []string
		isRunning := func(name string) bool { return strings.HasPrefix(ginkgo.CurrentSpecReport().LeafNodeText, name) }
		cleanUp := func(name string) {
			ginkgorun.Current().CleanUp(func(context.Context) error {
				if events = append(events, name); name == "second" && isRunning("put-back-fails") {
					return errors.New("it is stuck")
				}
				return nil
			})
		}
		step := func(context.Context) int {
			events = append(events, "step")
			cleanUp("first")
			cleanUp("second")
			if isRunning("step-fails") {
				ginkgo.Fail("no")
			}
			return 7
		}
		declare := func(take func(context.Context) int) {
			for name := range strings.FieldsSeq(specs) {
				needs := map[string][]suite.Need{"needs-cluster": {suite.ACluster}}[name]
				ginkgo.It(name, suite.Needs(needs...), func(ctx context.Context) {
					Expect(take(ctx)).To(Equal(7))
					events = append(events, name)
					cleanUp("own")
					suite.Gap(map[string]error{"has-gap": errors.New("unread")}[name])
					suite.Hold(map[string]error{"fails": errors.New("broken")}[name])
				})
			}
		}
		ended := runAll(t, &ginkgorun.Job{Contract: &contract.Contract{Name: "shop"}, Dump: objects, Specs: func() { suite.Share(step, declare) }})
		g := NewWithT(t)
		g.Expect(strings.Join(events, " ")).To(Equal(want), specs)
		g.Expect(ended).To(HaveLen(2), specs)
		for name, spec := range ended {
			passed := spec.Outcome == result.Passed
			g.Expect(passed).To(Equal(strings.HasPrefix(name, "passes")), "%s in %s", name, specs)
			g.Expect(spec.LeftChanged).To(Equal(strings.HasPrefix(name, "put-back-fails")), "%s in %s", name, specs)
		}
	}
}
