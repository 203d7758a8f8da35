package judge

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// batch is some specs of one suite, which run in a row in one process. One with no names computes the suite's platforms.
type batch struct {
	touch
	suite *subject.Suite
	names []string
	// apart is set on specs that change nothing, and are not to keep the plain ones waiting.
	apart bool
}

// adjective tells a suite's steps apart in the log.
func (b batch) adjective() string {
	switch {
	case b.changesCluster() && b.suite.File == "":
		return "cluster-wide "
	case len(b.changes) > 0:
		return "disruptive "
	case b.apart:
		return "watching "
	default:
		return ""
	}
}

// batchesOf divides specs, and orders them: a batch waits for each earlier one that it conflicts with, and for no other.
func batchesOf(suites []*subject.Suite, specs []result.Spec) (batches []batch) {
	for _, suite := range suites {
		plain := touchOf(suite, result.Spec{})
		var own []batch
		for _, spec := range specs {
			if spec.Suite != suite.Name() {
				continue
			}
			touched := touchOf(suite, spec)
			apart := !spec.ChangesSubject() && (slices.Contains(spec.Labels, ginkgorun.Watching) || !reflect.DeepEqual(touched, plain))
			at := slices.IndexFunc(own, func(b batch) bool { return b.apart == apart && reflect.DeepEqual(b.touch, touched) })
			if at < 0 {
				at, own = len(own), append(own, batch{touch: touched, suite: suite, apart: apart})
			}
			own[at].names = append(own[at].names, spec.Name)
		}
		batches = append(append(batches, batch{touch: plain, suite: suite}), own...)
	}
	slices.SortStableFunc(batches, func(a, b batch) int { return cmp.Compare(a.rank(), b.rank()) })
	return merged(batches)
}

// merged saves a process, and the streams that it opens, wherever two batches would run in a row anyway and no third can tell them apart.
func merged(batches []batch) (fewer []batch) {
	for _, next := range batches {
		last := len(fewer) - 1
		if last < 0 || !isInterchangeable(fewer[last], next, batches) {
			fewer = append(fewer, next)
			continue
		}
		fewer[last].names = slices.Concat(fewer[last].names, next.names)
		fewer[last].touch = touch{slices.Concat(fewer[last].changes, next.changes), slices.Concat(fewer[last].still, next.still)}
	}
	return fewer
}

func isInterchangeable(a, b batch, all []batch) bool {
	tellsApart := func(third batch) bool { return third.conflictsWith(a.touch) != third.conflictsWith(b.touch) }
	return a.suite == b.suite && a.rank() == b.rank() && a.conflictsWith(b.touch) && !slices.ContainsFunc(all, tellsApart)
}

// runBatches starts each batch when those before it that it conflicts with have ended. After an error it starts no batch that had to wait.
func runBatches(batches []batch, run func(batch) error) error {
	errs, ended := make([]error, len(batches)), make([]chan struct{}, len(batches))
	var failed atomic.Bool
	var all sync.WaitGroup
	for i, next := range batches {
		ended[i] = make(chan struct{})
		all.Go(func() {
			defer close(ended[i])
			for j, earlier := range batches[:i] {
				if !earlier.conflictsWith(next.touch) {
					continue
				}
				<-ended[j]
				if failed.Load() {
					return
				}
			}
			if errs[i] = run(next); errs[i] != nil {
				failed.Store(true)
			}
		})
	}
	all.Wait()
	return errors.Join(errs...)
}
