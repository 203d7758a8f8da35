package main

import (
	"context"
	"fmt"

	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"

	configapi "sigs.k8s.io/kueue/apis/config/v1beta2"
	queuecache "sigs.k8s.io/kueue/pkg/cache/queue"
	schedulercache "sigs.k8s.io/kueue/pkg/cache/scheduler"
	"sigs.k8s.io/kueue/pkg/constants"
	"sigs.k8s.io/kueue/pkg/controller/core"
	"sigs.k8s.io/kueue/pkg/controller/core/indexer"
	"sigs.k8s.io/kueue/pkg/metrics"
	"sigs.k8s.io/kueue/pkg/scheduler"
	preemptions "sigs.k8s.io/kueue/pkg/scheduler/preemption/expectations"
	"sigs.k8s.io/kueue/pkg/scheduler/preemption/fairsharing"
	"sigs.k8s.io/kueue/pkg/util/expectations"
	"sigs.k8s.io/kueue/pkg/util/roletracker"
)

// queueing is the state that Kueue's controllers, scheduler and servers share.
type queueing struct {
	settings *configapi.Configuration
	// role is nil without leader election.
	role       *roletracker.RoleTracker
	admitted   *schedulercache.Cache
	pending    *queuecache.Manager
	preempting *expectations.Store
}

func newQueueing(ctx context.Context, manager ctrl.Manager, settings *configapi.Configuration) (*queueing, error) {
	metrics.Register()
	q := &queueing{settings: settings, preempting: preemptions.New()}
	if ptr.Deref(settings.LeaderElection.LeaderElect, false) {
		q.role = roletracker.NewRoleTracker(manager.Elected())
	}
	localQueues := metrics.NewLocalQueueMetricsConfig(settings.Metrics.LocalQueueMetrics)
	resources := ptr.Deref(settings.Resources, configapi.Resources{})
	q.admitted = schedulercache.New(manager.GetClient(),
		schedulercache.WithRoleTracker(q.role),
		schedulercache.WithLocalQueueMetrics(localQueues),
		schedulercache.WithResourceMetrics(settings.Metrics.EnableClusterQueueResources),
		schedulercache.WithExcludedResourcePrefixes(resources.ExcludeResourcePrefixes),
		schedulercache.WithResourceTransformations(resources.Transformations),
		schedulercache.WithFairSharing(fairsharing.Enabled(settings.FairSharing)),
		schedulercache.WithAdmissionFairSharing(settings.AdmissionFairSharing),
		schedulercache.WithPodsReadyTracking(settings.WaitForPodsReady != nil && *settings.WaitForPodsReady.BlockAdmission))
	requeuer := queuecache.NewRequeuer()
	q.pending = queuecache.NewManager(manager.GetClient(), q.admitted, requeuer,
		queuecache.WithRoleTracker(q.role),
		queuecache.WithLocalQueueMetrics(localQueues),
		queuecache.WithPreemptionExpectations(q.preempting),
		queuecache.WithExcludedResourcePrefixes(resources.ExcludeResourcePrefixes),
		queuecache.WithResourceTransformations(resources.Transformations),
		queuecache.WithAdmissionFairSharing(settings.AdmissionFairSharing),
		queuecache.WithPodsReadyRequeuingTimestamp(q.requeueBy()))
	go q.admitted.CleanUpOnContext(ctx)
	go q.pending.CleanUpOnContext(ctx)
	if q.role != nil {
		q.role.OnElected(q.relabelGauges)
		go q.role.Start(ctx, ctrl.Log)
	}
	return q, manager.Add(requeuer)
}

// requeueBy is the time that orders the workloads whose pods were not ready.
func (q *queueing) requeueBy() configapi.RequeuingTimestamp {
	if q.settings.WaitForPodsReady == nil {
		return configapi.EvictionTimestamp
	}
	return *q.settings.WaitForPodsReady.RequeuingStrategy.Timestamp
}

// relabelGauges moves the gauges, which carry the replica's role, from follower to leader.
func (q *queueing) relabelGauges() {
	metrics.ClearGaugeMetricsForRole(roletracker.RoleFollower)
	q.admitted.ResyncGaugeMetrics()
	q.pending.ResyncGaugeMetrics()
}

// addControllers adds the controllers of Kueue's own kinds, and its scheduler.
func (q *queueing) addControllers(ctx context.Context, manager ctrl.Manager) error {
	if err := indexer.Setup(ctx, manager.GetFieldIndexer()); err != nil {
		return err
	}
	if name, err := core.SetupControllers(manager, q.pending, q.admitted, q.settings, q.role, q.preempting, nil); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	events := manager.GetEventRecorderFor(constants.AdmissionName) //nolint:staticcheck // Kueue takes only this kind of recorder.
	return manager.Add(scheduler.New(q.pending, q.admitted, manager.GetClient(), events,
		scheduler.WithRoleTracker(q.role),
		scheduler.WithPreemptionExpectations(q.preempting),
		scheduler.WithFairSharing(q.settings.FairSharing),
		scheduler.WithAdmissionFairSharing(q.settings.AdmissionFairSharing),
		scheduler.WithPodsReadyRequeuingTimestamp(q.requeueBy())))
}
