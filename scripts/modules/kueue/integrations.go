package main

import (
	"context"
	"errors"

	trainer "github.com/kubeflow/trainer/v2/pkg/apis/trainer/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sigs.k8s.io/kueue/pkg/constants"
	"sigs.k8s.io/kueue/pkg/controller/jobframework"

	// The integrations of Kubernetes' own kinds register themselves.
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/deployment"
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/job"
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/pod"
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/statefulset"
)

// registerTrainJob lets a configuration list TrainJob, as the specified one does, and does nothing for it.
// Kueue asks for an integration's reconciler only once its CRD is there.
func registerTrainJob(scheme *runtime.Scheme) error {
	return errors.Join(trainer.AddToScheme(scheme), jobframework.RegisterIntegration("trainer.kubeflow.org/trainjob", jobframework.IntegrationCallbacks{
		JobType:      &trainer.TrainJob{},
		GVK:          trainer.GroupVersion.WithKind(trainer.TrainJobKind),
		SetupIndexes: func(context.Context, client.FieldIndexer) error { return nil },
		SetupWebhook: func(ctrl.Manager, ...jobframework.Option) error { return nil },
		NewReconciler: func(context.Context, client.Client, client.FieldIndexer, record.EventRecorder, ...jobframework.Option) (jobframework.JobReconcilerInterface, error) {
			return nil, errors.New("the cluster serves TrainJobs, whose integration is left out: use --operand-image or --images pull")
		},
	}))
}

// addIntegrations adds the controllers and webhooks of the frameworks that the configuration lists.
func (q *queueing) addIntegrations(ctx context.Context, manager ctrl.Manager) error {
	namespaces, err := metav1.LabelSelectorAsSelector(q.settings.ManagedJobsNamespaceSelector)
	if err != nil {
		return err
	}
	listed := q.settings.Integrations
	options := []jobframework.Option{
		jobframework.WithManagerName(constants.KueueName),
		jobframework.WithRoleTracker(q.role),
		jobframework.WithCache(q.admitted),
		jobframework.WithQueues(q.pending),
		jobframework.WithEnabledFrameworks(listed.Frameworks),
		jobframework.WithEnabledExternalFrameworks(listed.ExternalFrameworks),
		jobframework.WithLabelKeysToCopy(listed.LabelKeysToCopy),
		jobframework.WithManagedJobsNamespaceSelector(namespaces),
		jobframework.WithManageJobsWithoutQueueName(q.settings.ManageJobsWithoutQueueName),
		jobframework.WithObjectRetentionPolicies(q.settings.ObjectRetentionPolicies),
		jobframework.WithWaitForPodsReady(q.settings.WaitForPodsReady),
	}
	if err := jobframework.SetupIndexes(ctx, manager.GetFieldIndexer(), options...); err != nil {
		return err
	}
	return jobframework.SetupControllers(ctx, manager, ctrl.Log, options...)
}
