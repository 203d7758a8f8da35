// Package wait waits on states. Every timeout is named here for what is awaited.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wireproof/wireproof/framework/internal/progress"
)

const (
	firstPause   = 10 * time.Millisecond
	longestPause = 250 * time.Millisecond
)

type finalError struct{ error }

// Final marks an error that waiting cannot fix.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

// For calls check until it returns nil or a Final error. Once the scaled timeout has passed it returns what check last said.
// It calls it again when something that it read has changed. It polls only for what announces no change: see [Reads].
func For(ctx context.Context, timeout time.Duration, check func(context.Context) error) error {
	// A wait that this one is part of does not learn what the check reads.
	Poll(ctx)
	bounded, cancel := WithTimeout(ctx, timeout)
	defer cancel()
	sources := newFollower()
	var last error
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		noting, call := newCall(bounded)
		err := check(noting)
		if final, ok := errors.AsType[finalError](err); ok {
			return final.error
		}
		if err == nil {
			return nil
		}
		// A call that the deadline cut short says less than the one before it.
		if last == nil || bounded.Err() == nil {
			last = err
		}
		progress.Notef(ctx, "waiting: %v", last)
		sources.awaitChange(bounded, call, pause)
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("%w while waiting: %w", ctx.Err(), last)
		case bounded.Err() != nil:
			return fmt.Errorf("after %s: %w", Scaled(timeout), last)
		}
	}
}
