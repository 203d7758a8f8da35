package subject

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/conditions"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// settledFor is how long a subject must stay ready and unchanged: operators often roll their operand again just after install.
const settledFor = 3 * time.Second

func awaitOperator(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) error {
	if of.Install.Operator == "" {
		return nil
	}
	return notReady(cluster.Await(ctx, wait.SubjectReady, Namespaces(of), func(ctx context.Context) error {
		return kube.WorkloadReady(ctx, cluster, kube.Object("apps/v1", "Deployment", of.Install.Operator.Key()))
	}))
}

func awaitWorkloads(ctx context.Context, cluster *kube.Cluster, objects kube.Objects) error {
	workloads := where(objects, kube.IsWorkload)
	return notReady(cluster.Await(ctx, wait.SubjectReady, namespacesOf(workloads), func(ctx context.Context) error {
		return workloadsReady(ctx, cluster, workloads)
	}))
}

func workloadsReady(ctx context.Context, cluster *kube.Cluster, workloads kube.Objects) (err error) {
	for _, object := range workloads {
		err = errors.Join(err, kube.WorkloadReady(ctx, cluster, object))
	}
	return err
}

func (p Prepared) awaitReady(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) error {
	if err := awaitWorkloads(ctx, cluster, p.Manifests); err != nil {
		return err
	}
	caller := apicall.NewCaller(cluster, of)
	// A webhook that never answers is a failure, which the specs report with its cause.
	_ = wait.For(ctx, wait.WebhooksServed, func(ctx context.Context) error { return served(ctx, caller, p.Manifests) })
	// An operator is often ready before it leads and makes its policies. One that never comes is for the specs to report.
	_ = wait.For(ctx, wait.OperatorReacts, func(ctx context.Context) error { return policiesExist(ctx, cluster, of.Lifecycle.Restore) })
	return notReady(AwaitSettled(ctx, cluster, of))
}

func policiesExist(ctx context.Context, cluster *kube.Cluster, names []contract.Name) (err error) {
	for _, name := range names {
		err = errors.Join(err, cluster.Get(ctx, name.Key(), &networkingv1.NetworkPolicy{}))
	}
	return err
}

// AwaitSettled waits until a subject's conditions hold and its restricted workloads are rolled out, and that lasts.
func AwaitSettled(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) error {
	var since time.Time
	var before map[workload.Ref]int64
	return cluster.Await(ctx, wait.SubjectReady, Namespaces(of), func(ctx context.Context) error {
		generations, err := ready(ctx, cluster, of)
		if err != nil || since.IsZero() || !maps.Equal(generations, before) {
			since, before = time.Now(), generations
		}
		if err == nil && len(generations) > 0 && time.Since(since) < settledFor {
			wait.AgainAt(ctx, since.Add(settledFor))
			return errors.New("its workloads keep changing")
		}
		return err
	})
}

// ready returns the generation of each restricted workload, if all is ready.
func ready(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) (map[workload.Ref]int64, error) {
	generations := map[workload.Ref]int64{}
	for _, name := range of.RestrictedParties() {
		if ref := workload.Of(of.Parties[name]); of.Parties[name].KeepsPods() {
			object := ref.Object()
			if err := kube.ReadyOnANode(ctx, cluster, object); err != nil {
				return nil, fmt.Errorf("party %s: %w", name, err)
			}
			generations[ref] = object.GetGeneration()
		}
	}
	now := conditions.Moment{}
	for _, condition := range of.Install.Ready {
		object, err := now.ObjectOf(ctx, cluster, condition)
		if err != nil {
			return nil, err
		}
		if err := conditions.Has(object, condition); err != nil {
			return nil, err
		}
	}
	return generations, nil
}
