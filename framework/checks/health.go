package checks

import (
	"context"
	"errors"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// Health is how to tell that a subject works. A disruptive spec starts from it.
type Health struct {
	// Running must pass before anything is changed.
	Running suite.Check
	// Signs must pass again after the change. One that does not pass before it makes the spec inconclusive, unless another fails.
	Signs []suite.Check
	// Settled, if set, is called just before things are put back. It returns what to wait for after that, given the signs.
	Settled func(ctx context.Context, signs suite.Check) suite.Check
}

// WillDisrupt must come before a spec's first change. When the spec ends, however it ends, restore is called
// and the subject is awaited until it is as healthy as it was. What was wrong before is another spec's to report,
// so this one is inconclusive if the subject is not running, or if something that it needs does not hold.
// It returns the check for that health.
func (h Health) WillDisrupt(ctx context.Context, restore suite.Check, needs ...suite.Check) suite.Check {
	ginkgo.GinkgoHelper()
	HeldBefore(suite.Within(ctx, wait.CachesFilled, InTurn(h.Running, InTurn(needs...))))
	asBefore := InTurn(h.signsThatHold(ctx)...)
	ginkgorun.Current().CleanUp(func(ctx context.Context) error {
		ginkgo.By("putting things back")
		settled := asBefore
		if h.Settled != nil {
			settled = h.Settled(ctx, asBefore)
		}
		suite.Hold(restore(ctx))
		suite.Await(ctx, "the subject is healthy again", wait.SubjectHealthy, settled)
		return nil
	})
	return asBefore
}

// signsThatHold gives each sign the time that its own spec would, and records a gap for each that still does not pass.
// One that has nothing to judge, or that --namespaces leaves out, is no gap: its own spec is skipped, and counted.
func (h Health) signsThatHold(ctx context.Context) (holding []suite.Check) {
	for _, sign := range h.Signs {
		err := settle(ctx, sign)
		_, nothing := errors.AsType[nothingToJudge](err)
		switch {
		case err == nil:
			holding = append(holding, sign)
		case !nothing && !ginkgorun.IsOutOfReach(err):
			suite.Gap(fmt.Errorf("already failing before the disruption, so not checked after it: %w", err))
		}
	}
	return holding
}

// HeldBefore makes a disruptive spec inconclusive, unless err is nil: what was wrong before its change is for another spec to report.
func HeldBefore(err error) {
	ginkgo.GinkgoHelper()
	if err != nil {
		suite.Must(fmt.Errorf("before anything was changed: %w", err))
	}
}

// asExpectedBefore makes the spec inconclusive unless traffic is as expected now.
func asExpectedBefore(ctx context.Context, selections []traffic.Selection) {
	ginkgo.GinkgoHelper()
	if len(selections) > 0 {
		HeldBefore(traffic.Probe(ctx, selections...).Err())
	}
}

func asExpectedAgain(ctx context.Context, what string, selections []traffic.Selection) {
	ginkgo.GinkgoHelper()
	if len(selections) > 0 {
		gomega.Expect(traffic.Await(ctx, what, wait.PolicyOnTheWire, selections...)).To(traffic.BeAsExpected())
	}
}
