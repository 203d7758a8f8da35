// Package progress times the steps of a run, and says what is going on while they last.
package progress

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

// Step is one timed piece of work. Steps may overlap. report.json stores them.
type Step struct {
	Name string `json:"name"`
	// Start is in seconds after the start of the log, and so of the run.
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
	// Failure is the cause, when the step failed.
	Failure string `json:"failure,omitempty"`
}

// Log records steps. It is safe for steps that overlap.
type Log struct {
	Started time.Time

	out       io.Writer
	heartbeat time.Duration
	mutex     sync.Mutex
	steps     []Step
}

// New returns a log that writes to out.
func New(out io.Writer) *Log { return &Log{Started: time.Now(), out: out, heartbeat: 20 * time.Second} }

// Sayf writes one line, stamped with the time since the start.
func (l *Log) Sayf(format string, args ...any) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	elapsed := int(time.Since(l.Started).Seconds())
	_, _ = fmt.Fprintf(l.out, "[%2d:%02d] %s\n", elapsed/60, elapsed%60, safe.Text(fmt.Sprintf(format, args...)))
}

// StepError is the failure of a step that the log has already recorded.
type StepError struct {
	Step  string
	Cause error
}

func (e *StepError) Error() string { return e.Step + ": " + e.Cause.Error() }
func (e *StepError) Unwrap() error { return e.Cause }

// Step runs work and records it. Work that ends because ctx was cancelled has not failed: something else has.
func (l *Log) Step(ctx context.Context, name string, work func() error) error {
	return l.Watch(ctx, name, func(context.Context) error { return work() })
}

// Watch is Step for work that says how far it is, by passing the context that it is given to Notef or Lines.
func (l *Log) Watch(ctx context.Context, name string, work func(context.Context) error) error {
	began, latest := time.Now(), &note{}
	l.Sayf("%s ...", name)
	finished := make(chan error, 1)
	go func() { finished <- work(context.WithValue(ctx, noteKey{}, latest)) }()
	heartbeat := time.Tick(l.heartbeat)
	for {
		select {
		case <-heartbeat:
			l.Sayf("%s: %.0f s so far%s", name, time.Since(began).Seconds(), latest)
		case err := <-finished:
			return l.finish(ctx, name, began, err)
		}
	}
}

func (l *Log) finish(ctx context.Context, name string, began time.Time, err error) error {
	step := Step{Name: name, Start: began.Sub(l.Started).Seconds(), Seconds: time.Since(began).Seconds()}
	ending := "done"
	switch {
	case err != nil && ctx.Err() != nil:
		ending = "stopped"
	case err != nil:
		ending, step.Failure = "FAILED", err.Error()
	}
	l.Sayf("%s: %s after %.1f s", name, ending, step.Seconds)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.steps = append(l.steps, step)
	if err != nil {
		return &StepError{Step: name, Cause: err}
	}
	return nil
}

// Steps returns the finished steps.
func (l *Log) Steps() []Step {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.steps)
}
