package wait

import (
	"context"
	"sync"
	"time"
)

// A check may rest on more than it has told of, such as the time. So it is called this often even if nothing has changed.
const longestUnchanged = time.Second

// Source tells of changes to something that a check read. It calls changed once it is following that, and after each change.
// It returns when ctx ends, or when it cannot follow it.
type Source func(ctx context.Context, changed func())

// Reads tells the wait that ctx belongs to, if any, to call its check again as soon as something changes. The key names that thing.
func Reads(ctx context.Context, key string, source Source) {
	note(ctx, func(call *call) { call.read[key] = source })
}

// Poll tells the wait that its check rests on something that announces no change, such as a packet.
func Poll(ctx context.Context) { note(ctx, func(call *call) { call.polls = true }) }

// AgainAt tells the wait that its check may pass at some moment, though nothing changes.
func AgainAt(ctx context.Context, moment time.Time) {
	note(ctx, func(call *call) {
		if call.due.IsZero() || moment.Before(call.due) {
			call.due = moment
		}
	})
}

type callKey struct{}

// call is what one call of a check rested on.
type call struct {
	mutex sync.Mutex
	began time.Time
	read  map[string]Source
	polls bool
	due   time.Time
}

func newCall(ctx context.Context) (context.Context, *call) {
	next := &call{began: time.Now(), read: map[string]Source{}}
	return context.WithValue(ctx, callKey{}, next), next
}

func note(ctx context.Context, change func(*call)) {
	if running, is := ctx.Value(callKey{}).(*call); is {
		running.mutex.Lock()
		defer running.mutex.Unlock()
		change(running)
	}
}

// follower follows the sources of one wait.
type follower struct {
	changed chan struct{}
	// sources has a channel for each key, which is closed once its source has returned.
	sources map[string]chan struct{}
}

func newFollower() *follower {
	return &follower{changed: make(chan struct{}, 1), sources: map[string]chan struct{}{}}
}

func (f *follower) signal() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

// follow reports whether a source still tells of changes. It is started once, and ends with ctx.
func (f *follower) follow(ctx context.Context, key string, source Source) bool {
	if f.sources[key] == nil {
		ended := make(chan struct{})
		f.sources[key] = ended
		go func() {
			source(ctx, f.signal)
			close(ended)
			f.signal()
		}()
	}
	select {
	case <-f.sources[key]:
		return false
	default:
		return true
	}
}

// untilNextCall follows what a call read, and says how long to wait if none of that changes.
func (f *follower) untilNextCall(ctx context.Context, last *call, pause time.Duration) time.Duration {
	last.mutex.Lock()
	defer last.mutex.Unlock()
	allFollowed := !last.polls && len(last.read) > 0
	for key, source := range last.read {
		allFollowed = f.follow(ctx, key, source) && allFollowed
	}
	if allFollowed {
		pause = longestUnchanged
	}
	if last.due.After(last.began) {
		return min(pause, time.Until(last.due))
	}
	return pause
}

// awaitChange returns when the check is to be called again, or ctx has ended.
func (f *follower) awaitChange(ctx context.Context, last *call, pause time.Duration) {
	// A stream of changes must not keep a core busy with checks.
	rested := time.After(min(max(firstPause, time.Since(last.began)), longestPause))
	timer := time.After(f.untilNextCall(ctx, last, pause))
	for changed := (chan struct{})(nil); ; {
		select {
		case <-rested:
			changed = f.changed
		case <-changed:
			return
		case <-timer:
			return
		case <-ctx.Done():
			return
		}
	}
}
