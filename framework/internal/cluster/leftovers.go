package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/cluster/anchor"
	"github.com/wireproof/wireproof/framework/internal/cluster/lease"
	"github.com/wireproof/wireproof/framework/internal/cluster/rights"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/cluster/undo"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// wholeCluster is the namespace whose Lease stands for the whole cluster.
const wholeCluster = metav1.NamespaceDefault

// leaseNamespaces returns where the run takes a Lease. A run of the whole cluster takes those of its subjects too, which keeps confined runs off them.
func (e *Existing) leaseNamespaces(ctx context.Context, suites []*subject.Suite) ([]string, error) {
	if e.Kube.Run.Confined() {
		return e.Kube.Run.Namespaces, nil
	}
	names := []string{wholeCluster}
	for _, suite := range suites {
		for _, name := range subject.Namespaces(suite.Contract) {
			// One that a run has made goes with that run.
			var namespace corev1.Namespace
			if err := e.Kube.Get(ctx, client.ObjectKey{Name: name}, &namespace); client.IgnoreNotFound(err) != nil {
				return nil, err
			} else if err == nil && anchor.RunOf(&namespace) == "" && suite.Name() != result.EnvironmentSuite {
				names = append(names, name)
			}
		}
	}
	return distinct(names), nil
}

// takeOver takes the Leases of some namespaces. Whatever another run has under them is then a dead run's, and is removed.
func (e *Existing) takeOver(ctx context.Context, namespaces []string) error {
	e.leases = &lease.Leases{Cluster: e.Kube, Duration: lease.Duration}
	e.guard(e.leases.Keep)
	if err := e.Log.Watch(ctx, "take the Lease", func(ctx context.Context) error { return e.leases.Take(ctx, namespaces...) }); err != nil {
		return err
	}
	left, err := anchor.Find(ctx, e.Kube)
	left = slices.DeleteFunc(left, func(one *unstructured.Unstructured) bool {
		return one.GetNamespace() != "" && !slices.Contains(namespaces, one.GetNamespace())
	})
	if err != nil {
		return err
	}
	return e.Log.Watch(ctx, "remove what dead runs left", func(ctx context.Context) error {
		ofDeadRun := func(record metav1.Object) bool {
			return !e.leases.Holds(ctx, anchor.RunOf(record), cmp.Or(record.GetNamespace(), wholeCluster))
		}
		return errors.Join(e.putBack(ctx, ofDeadRun), e.remove(ctx, left, ""))
	})
}

// putBack applies the records that disruptive specs left, because they were killed or could not put things back.
func (e *Existing) putBack(ctx context.Context, wanted func(metav1.Object) bool) error {
	records, err := undo.Find(ctx, e.Kube)
	for _, record := range records {
		if !wanted(record) {
			continue
		}
		did, failed := undo.Apply(ctx, e.Kube, record)
		err = errors.Join(err, failed)
		if failed == nil {
			e.Log.Sayf("%s", did)
		}
	}
	return err
}

func (e *Existing) remove(ctx context.Context, anchors kube.Objects, run string) error {
	for _, one := range anchors {
		e.Log.Sayf("removing %s, and all that it owns", kube.Describe(one))
	}
	staying, err := anchor.Remove(ctx, e.Kube, anchors, run)
	for _, reason := range staying {
		e.Log.Sayf("%v", reason)
	}
	return err
}

// RemoveLeftovers removes what any dead run left. It refuses while one is alive.
func (e *Existing) RemoveLeftovers(ctx context.Context) (err error) {
	if err := e.reach(ctx); err != nil {
		return err
	}
	if err := rights.Check(ctx, e.Kube, e.inReach(rights.Removal(false), rights.Removal(true))); err != nil {
		return err
	}
	namespaces := e.Kube.Run.Namespaces
	if !e.Kube.Run.Confined() {
		leases, leaseErr := e.Kube.ListLabelled(ctx, kube.RunLabel, "coordination.k8s.io/v1", "Lease")
		leases = slices.DeleteFunc(leases, func(one *unstructured.Unstructured) bool { return one.GetName() != lease.Name })
		anchors, err := anchor.Find(ctx, e.Kube)
		if err := errors.Join(leaseErr, err); err != nil {
			return err
		}
		namespaces = []string{wholeCluster}
		for _, one := range slices.Concat(leases, anchors) {
			namespaces = append(namespaces, cmp.Or(one.GetNamespace(), wholeCluster))
		}
	}
	err = e.takeOver(ctx, distinct(namespaces))
	ctx, cancel := cleanUpContext(ctx)
	defer cancel()
	return errors.Join(err, e.stopGuards(), e.leases.Release(ctx))
}

// Close removes all that the run made.
func (e *Existing) Close(ctx context.Context) error {
	if e.leases == nil {
		return nil
	}
	ctx, cancel := cleanUpContext(ctx)
	defer cancel()
	var stopped error
	if cause := e.stopGuards(); cause != nil {
		stopped = e.Log.Step(ctx, "guard the cluster", func() error { return cause })
	}
	return errors.Join(stopped, e.Log.Watch(ctx, "remove the agents and stand-ins", func(ctx context.Context) error {
		// An anchor may be there although its creation was cut short.
		anchors, err := anchor.Find(ctx, e.Kube)
		own := slices.DeleteFunc(anchors, func(one *unstructured.Unstructured) bool { return !e.Kube.Run.Made(one) })
		return errors.Join(err, e.putBack(ctx, e.Kube.Run.Made), e.remove(ctx, own, e.Kube.Run.ID), e.leases.Release(ctx))
	}))
}
