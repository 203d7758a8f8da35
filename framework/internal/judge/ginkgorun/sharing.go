package ginkgorun

import (
	"context"

	"github.com/onsi/ginkgo/v2"
)

// Sharing is a step that the specs of one container share.
type Sharing struct {
	taken    bool
	cleanUps []func(context.Context) error
}

// Share declares some specs, which run in a row. What their step changed is put back after the last, or after one that does not pass.
func Share(specs func(*Sharing)) {
	ginkgo.GinkgoHelper()
	ginkgo.Describe("", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		shared := &Sharing{}
		// Unlike an AfterAll, this also follows a last spec that an outer node has skipped.
		ginkgo.BeforeAll(func() { ginkgo.DeferCleanup(shared.putBack) })
		ginkgo.BeforeEach(func() {
			ginkgo.DeferCleanup(func(ctx context.Context) {
				if !shared.taken || ginkgo.CurrentSpecReport().Failed() || len(current.gaps) > 0 {
					shared.putBack(ctx)
				}
			})
		})
		specs(shared)
	})
}

// Take takes the step, unless an earlier spec has and its changes still stand. It reports whether it did.
func (s *Sharing) Take(step func()) bool {
	if s.taken {
		return false
	}
	current.sharing = s
	defer func() { current.sharing = nil }()
	step()
	s.taken = true
	return true
}

// putBack goes on past a clean-up that fails, the last first.
func (s *Sharing) putBack(ctx context.Context) {
	for _, cleanUp := range s.cleanUps {
		defer func() {
			if err := cleanUp(ctx); err != nil {
				ginkgo.Fail(err.Error())
			}
		}()
	}
	*s = Sharing{}
}

// CleanUp is Ginkgo's DeferCleanup, but within a shared step it waits for the other specs that share it.
func (s *Spec) CleanUp(cleanUp func(context.Context) error) {
	ginkgo.GinkgoHelper()
	if s.sharing != nil {
		s.sharing.cleanUps = append(s.sharing.cleanUps, cleanUp)
		return
	}
	ginkgo.DeferCleanup(cleanUp)
}
