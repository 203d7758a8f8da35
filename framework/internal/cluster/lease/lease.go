// Package lease keeps two runs in one cluster apart.
package lease

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Name is that of each Lease.
const Name = "wireproof"

// Duration is how long a Lease must go unrenewed for its run to count as dead.
const Duration = 20 * time.Second

// renewalsPerDuration lets several renewals in a row fail.
const renewalsPerDuration = 10

// Leases are those of one run.
type Leases struct {
	Cluster *kube.Cluster
	// Duration is a whole number of seconds.
	Duration time.Duration

	mutex sync.Mutex
	held  []string
}

// Take takes the Lease of each namespace. It fails as soon as it sees another run renew one.
func (l *Leases) Take(ctx context.Context, namespaces ...string) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, namespace := range namespaces {
		group.Go(func() error { return l.take(ctx, namespace) })
	}
	return group.Wait()
}

// take times a Lease by its own clock, since the holder's may differ.
func (l *Leases) take(ctx context.Context, namespace string) error {
	var first *coordinationv1.Lease
	var since time.Time
	return wait.For(ctx, Duration+wait.BusyAPIServer, func(ctx context.Context) (err error) {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: Name}}
		if err = l.Cluster.Get(ctx, client.ObjectKeyFromObject(lease), lease); err == nil && first == nil {
			first, since = lease, time.Now()
		}
		holder := ptr.Deref(lease.Spec.HolderIdentity, "")
		switch {
		case apierrors.IsNotFound(err):
			err = l.Cluster.Create(ctx, l.renewed(lease))
		case err != nil:
		case lease.Labels[kube.RunLabel] == "":
			return wait.Final(fmt.Errorf("the Lease %s/%s is not wireproof's", namespace, Name))
		case !lease.Spec.RenewTime.Equal(first.Spec.RenewTime):
			return wait.Final(fmt.Errorf("another run is using this cluster: %s holds the Lease %s/%s", holder, namespace, Name))
		case time.Since(since) < time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second:
			return fmt.Errorf("%s holds the Lease %s/%s, and may be dead", holder, namespace, Name)
		default:
			err = l.Cluster.Update(ctx, l.renewed(lease))
		}
		if err == nil {
			l.mutex.Lock()
			defer l.mutex.Unlock()
			l.held = append(l.held, namespace)
		} else if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
			return err
		}
		return wait.Final(err)
	})
}

// renewed keeps an owner only if it is this run's: a dead run's anchor would take the Lease with it.
func (l *Leases) renewed(lease *coordinationv1.Lease) *coordinationv1.Lease {
	run := l.Cluster.Run
	if !run.Made(lease) {
		lease.OwnerReferences = nil
	}
	// The anchors may be in the making.
	(&kube.Run{ID: run.ID, Deadline: run.Deadline}).Mark(lease)
	host, _ := os.Hostname()
	lease.Spec = coordinationv1.LeaseSpec{
		HolderIdentity: new("the run " + run.ID + " on " + host), LeaseDurationSeconds: new(int32(l.Duration.Seconds())), RenewTime: new(metav1.NowMicro()),
	}
	return lease
}

var errLost = errors.New("it has been taken or deleted")

// each changes the Leases that are held, one call at a time.
func (l *Leases) each(ctx context.Context, change func(*coordinationv1.Lease) error) (all error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, namespace := range l.held {
		var lease coordinationv1.Lease
		err := l.Cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: Name}, &lease)
		if apierrors.IsNotFound(err) || (err == nil && !l.Cluster.Run.Made(&lease)) {
			err = errLost
		} else if err == nil {
			err = change(&lease)
		}
		if err != nil {
			all = errors.Join(all, fmt.Errorf("the Lease %s/%s: %w", namespace, Name, err))
		}
	}
	return all
}

// Anchor has the Leases go with the run's anchors, which must be there by now.
func (l *Leases) Anchor(ctx context.Context) error {
	return l.each(ctx, func(lease *coordinationv1.Lease) error {
		l.Cluster.Run.Mark(lease)
		return l.Cluster.Update(ctx, lease)
	})
}

// Keep renews the Leases until ctx ends. It returns an error once another run may have taken one.
func (l *Leases) Keep(ctx context.Context) error {
	ticker := time.NewTicker(l.Duration / renewalsPerDuration)
	defer ticker.Stop()
	for renewed := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		bounded, cancel := context.WithTimeout(ctx, l.Duration/2)
		err := l.each(bounded, func(lease *coordinationv1.Lease) error { return l.Cluster.Update(bounded, l.renewed(lease)) })
		cancel()
		if err == nil {
			renewed = time.Now()
		} else if ctx.Err() == nil && (errors.Is(err, errLost) || time.Since(renewed) > l.Duration) {
			return fmt.Errorf("could not renew %w", err)
		}
	}
}

// Holds reports whether a run has the Lease of a namespace, or may have.
func (l *Leases) Holds(ctx context.Context, run, namespace string) bool {
	var lease coordinationv1.Lease
	err := l.Cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: Name}, &lease)
	return client.IgnoreNotFound(err) != nil || (err == nil && lease.Labels[kube.RunLabel] == run)
}

// Release deletes those that are still the run's.
func (l *Leases) Release(ctx context.Context) (failed error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, namespace := range l.held {
		var lease coordinationv1.Lease
		err := l.Cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: Name}, &lease)
		if err == nil && l.Cluster.Run.Made(&lease) {
			err = l.Cluster.Delete(ctx, &lease, client.Preconditions{UID: &lease.UID})
		}
		failed = errors.Join(failed, client.IgnoreNotFound(err))
	}
	return failed
}
