package wait_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/wait"
)

var errNotYet = errors.New("not yet")

// readyAfter is a state that comes about after some time.
func readyAfter(after time.Duration) func(context.Context) error {
	began := time.Now()
	return func(context.Context) error {
		if time.Since(began) < after {
			return errNotYet
		}
		return nil
	}
}

func TestAWaitEndsSoonAfterItsStateOrAtItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, began := NewWithT(t), time.Now()
		g.Expect(wait.For(t.Context(), time.Hour, readyAfter(time.Minute))).To(Succeed())
		g.Expect(time.Since(began)).To(BeNumerically("~", time.Minute, time.Second))
		g.Expect(wait.For(t.Context(), time.Minute, readyAfter(time.Hour))).To(And(MatchError(errNotYet), MatchError("after 1m0s: not yet")))
		g.Expect(time.Since(began)).To(BeNumerically("~", 2*time.Minute, time.Second))
	})
}

func TestAFinalErrorIsNotWaitedOut(t *testing.T) {
	g, calls := NewWithT(t), 0
	err := wait.For(t.Context(), time.Second, func(context.Context) error {
		calls++
		return wait.Final(errNotYet)
	})
	g.Expect(err).To(BeIdenticalTo(errNotYet))
	g.Expect(calls).To(Equal(1))
	g.Expect(wait.Final(nil)).To(Succeed())
}

func TestACallThatIsCutShortDoesNotHideTheCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		err := wait.For(t.Context(), time.Minute, func(ctx context.Context) error {
			if calls++; calls == 1 {
				return errNotYet
			}
			<-ctx.Done()
			return ctx.Err()
		})
		NewWithT(t).Expect(err).To(MatchError("after 1m0s: not yet"))
	})
}

func TestAnInterruptionIsNoTimeout(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	NewWithT(t).Expect(wait.For(ctx, time.Hour, readyAfter(time.Hour))).To(And(MatchError(context.Canceled), MatchError(errNotYet)))
}

func TestTheScaleStretchesAWait(t *testing.T) {
	wait.Scale = 1.5
	defer func() { wait.Scale = 1 }()
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(wait.For(t.Context(), 4*time.Minute, readyAfter(5*time.Minute))).To(Succeed())
		g.Expect(wait.For(t.Context(), 4*time.Minute, readyAfter(7*time.Minute))).To(MatchError("after 6m0s: not yet"))
	})
}

func TestAScaleNeverShortens(t *testing.T) {
	g := NewWithT(t)
	g.Expect(wait.ParseScale("2.5")).To(Equal(2.5))
	for _, text := range []string{"", "0", "0.5", "-2", "101", "NaN", "Inf", "2x"} {
		_, err := wait.ParseScale(text)
		g.Expect(err).To(HaveOccurred(), text)
	}
}

func neverChanges(ctx context.Context, _ func()) { <-ctx.Done() }

func TestAWaitThatWatchesStillSeesWhatIsNotAnnounced(t *testing.T) {
	const after = time.Minute + 100*time.Millisecond
	for name, c := range map[string]struct {
		tell func(ctx context.Context, ready time.Time)
		late time.Duration
	}{
		"it tells nothing":    {func(context.Context, time.Time) {}, time.Second},
		"it tells the moment": {wait.AgainAt, 0},
		"it sends a packet":   {func(ctx context.Context, _ time.Time) { wait.Poll(ctx) }, 250 * time.Millisecond},
		"a watch ends":        {func(ctx context.Context, _ time.Time) { wait.Reads(ctx, "other", func(context.Context, func()) {}) }, 250 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			g, ready, check := NewWithT(t), time.Now().Add(after), readyAfter(after)
			g.Expect(wait.For(t.Context(), time.Hour, func(ctx context.Context) error {
				wait.Reads(ctx, "object", neverChanges)
				c.tell(ctx, ready)
				return check(ctx)
			})).To(Succeed())
			g.Expect(time.Since(ready)).To(BeNumerically("<=", c.late), name)
		})
	}
}

func TestAStreamOfChangesLeavesHalfOfTheTimeFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		_ = wait.For(t.Context(), 10*time.Second, func(ctx context.Context) error {
			wait.Reads(ctx, "events", func(ctx context.Context, changed func()) {
				for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
					changed()
				}
			})
			calls++
			time.Sleep(100 * time.Millisecond)
			return errNotYet
		})
		time.Sleep(time.Second)
		NewWithT(t).Expect(calls).To(BeNumerically("~", 50, 1))
	})
}
