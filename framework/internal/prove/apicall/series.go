package apicall

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	utilwait "k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// BetweenCalls is how often a call is repeated.
const BetweenCalls = 100 * time.Millisecond

// FailsClosed reports whether a write that needs the call is refused when it gets no answer.
func (c Call) FailsClosed() bool { return !c.dormant && c.Hook.FailsClosed() }

// Series is one call through its Service, made again and again. None waits for the one before it, which may hang until its timeout.
type Series struct {
	caller  Caller
	stop    context.CancelFunc
	running sync.WaitGroup

	mutex sync.Mutex
	call  Call
	// id names the copy of the webhook, which was made of this version of its configuration. It is empty while the webhook refuses nothing.
	id, version string
	removals    []func()
	attempts    []attempt
}

type attempt struct {
	// at is when a refused call began, or when an answer came: a call may hang all through an outage, and be answered after it.
	at      time.Time
	outcome error
}

// Repeat starts a series, if the call is answered now. It must be stopped.
func (c Caller) Repeat(ctx context.Context, call Call) (*Series, error) {
	calling, stop := context.WithCancel(ctx)
	s := &Series{caller: c, call: call, stop: stop}
	if err := s.Call(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	// The server takes this sample, so that is the cause of no later failure.
	s.call.sample.real = true
	s.running.Go(func() {
		utilwait.Until(func() { s.running.Go(func() { _ = s.Call(ctx) }) }, BetweenCalls, calling.Done())
	})
	return s, nil
}

// Call makes one more call of the series.
func (s *Series) Call(ctx context.Context) error {
	call, id, outcome := s.current(ctx)
	at := time.Now()
	if outcome != nil {
		outcome = unproved(outcome)
	} else if id != "" {
		outcome = call.outcome(id, s.caller.dryRun(ctx, id, call.sample))
	}
	if outcome == nil {
		at = time.Now()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.attempts = append(s.attempts, attempt{at, outcome})
	return outcome
}

// current keeps the copy like its webhook: a pod that starts may write a new caBundle, and one that ends may take the webhook away.
func (s *Series) current(ctx context.Context) (call Call, id string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// A conversion is not copied, so its stop is made once.
	version := "any"
	if s.call.Hook.Admission != nil {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind(s.call.Hook.Kind + "List"))
		if err := s.caller.Cluster.List(ctx, &list, client.MatchingFields{"metadata.name": s.call.Hook.Name}); err != nil || len(list.Items) == 0 {
			return s.call, "", err
		}
		version = list.Items[0].ResourceVersion
	}
	if version != s.version {
		if err := s.copyAgain(ctx); err != nil {
			return s.call, "", err
		}
		s.version = version
	}
	return s.call, s.id, nil
}

func (s *Series) copyAgain(ctx context.Context) error {
	if was := s.call.Hook; was.Admission != nil {
		hooks, err := apihook.AdmissionWebhooks(ctx, s.caller.Cluster)
		at := slices.IndexFunc(hooks, func(hook apihook.Hook) bool { return hook.Kind == was.Kind && hook.Title == was.Title })
		// A URL may lead out of the cluster.
		if err != nil || at < 0 || !hooks[at].FailsClosed() || hooks[at].Service != was.Service {
			s.id = ""
			return err
		}
		s.call.Hook = hooks[at]
	}
	name := apihook.CopyPrefix + rand.String(8)
	remove, err := s.caller.register(ctx, name, []Call{s.call})
	s.id, s.removals = callID(name, 0), append(s.removals, remove)
	return err
}

// Outage is what came of a series.
type Outage struct {
	Calls, Refused int
	// Longest is the longest time in which every call was refused, and Cause is the first refusal in it.
	// One refusal between two answers is no such time: a server that ends may cut a call short.
	Longest time.Duration
	Cause   error
	// Unproved is the error of the first call that showed nothing.
	Unproved error
}

// Stop waits for the calls that are under way, and removes the copies. It may be called twice.
func (s *Series) Stop() Outage {
	s.stop()
	s.running.Wait()
	for _, remove := range s.removals {
		remove()
	}
	s.removals = nil
	return outageOf(s.attempts)
}

func outageOf(attempts []attempt) (outage Outage) {
	slices.SortFunc(attempts, func(a, b attempt) int { return a.at.Compare(b.at) })
	outage.Calls = len(attempts)
	var first *attempt
	for _, next := range attempts {
		switch {
		case next.outcome == nil:
			first = nil
		case errors.Is(next.outcome, ErrUnproved):
			if outage.Unproved == nil {
				outage.Unproved = next.outcome
			}
		case first == nil:
			outage.Refused++
			first = &next
		default:
			outage.Refused++
			if lasted := next.at.Sub(first.at); lasted > outage.Longest {
				outage.Longest, outage.Cause = lasted, first.outcome
			}
		}
	}
	return outage
}
