package subject

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// settledFor is how long a subject must stay ready and unchanged: operators often roll their operand again just after install.
const settledFor = 3 * time.Second

// Install applies a subject, creates its resources once the operator runs, and waits until it has settled.
func (p Prepared) Install(ctx context.Context, cluster *kube.Cluster, suite *Suite) error {
	of := suite.Contract
	if err := p.StartOperator(ctx, cluster, of); err != nil {
		return err
	}
	if err := cluster.Install(ctx, p.Resources...); err != nil {
		return err
	}
	deadline := wait.PartyCreated
	if len(p.Resources) > 0 {
		deadline = wait.SubjectReady
	}
	if err := suite.AwaitParties(ctx, cluster, deadline, of.Expand(contract.Everyone)); err != nil {
		return err
	}
	return AwaitSettled(ctx, cluster, of)
}

// StartOperator applies the manifests, and waits until the operator runs.
func (p Prepared) StartOperator(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) error {
	if err := cluster.Install(ctx, p.Manifests...); err != nil || of.Install.Operator == "" {
		return err
	}
	return cluster.Await(ctx, wait.SubjectReady, Namespaces(of), func(ctx context.Context) error {
		return cluster.DeploymentReady(ctx, of.Install.Operator.Key())
	})
}

// AwaitSettled waits until a subject's conditions hold and its Deployments are rolled out, and that lasts.
func AwaitSettled(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) error {
	var since time.Time
	var before map[contract.Name]int64
	return cluster.Await(ctx, wait.SubjectReady, Namespaces(of), func(ctx context.Context) error {
		generations, err := ready(ctx, cluster, of)
		if err != nil || since.IsZero() || !maps.Equal(generations, before) {
			since, before = time.Now(), generations
		}
		if err == nil && len(generations) > 0 && time.Since(since) < settledFor {
			return errors.New("its Deployments keep changing")
		}
		return err
	})
}

func ready(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) (map[contract.Name]int64, error) {
	generations := map[contract.Name]int64{}
	for _, name := range of.RestrictedParties() {
		if key := of.Parties[name].DaemonSet; key != "" {
			if err := cluster.DaemonSetReady(ctx, key.Key()); err != nil {
				return nil, fmt.Errorf("party %s: %w", name, err)
			}
		}
		if key := of.Parties[name].Deployment; key != "" {
			var deployment appsv1.Deployment
			if err := cluster.Get(ctx, key.Key(), &deployment); err != nil {
				return nil, fmt.Errorf("party %s: %w", name, err)
			}
			if err := kube.RolledOut(&deployment); err != nil {
				return nil, err
			}
			generations[key] = deployment.Generation
		}
	}
	now := kube.Moment{}
	for _, condition := range of.Install.Ready {
		object, err := now.ObjectOf(ctx, cluster, condition)
		if err != nil {
			return nil, err
		}
		if err := kube.HasCondition(object, condition); err != nil {
			return nil, err
		}
	}
	return generations, nil
}

// Uninstall removes the resources while the operator can still finalize them, and then the operator.
// Namespaces stay, since stand-ins live in them.
func (p Prepared) Uninstall(ctx context.Context, cluster *kube.Cluster) error {
	var workloads, rest kube.Objects
	for _, object := range p.Manifests {
		switch object.GetKind() {
		case "Namespace":
		case "Deployment":
			workloads = append(workloads, object)
		default:
			rest = append(rest, object)
		}
	}
	return cluster.Uninstall(ctx, slices.Concat(rest, workloads, p.Resources)...)
}

// Namespaces returns the namespaces in which a contract's subject runs.
func Namespaces(of *contract.Contract) []string {
	names := []string{of.Install.Operator.Key().Namespace}
	for _, name := range of.RestrictedParties() {
		party := of.Parties[name]
		if names = append(names, (party.Deployment + party.DaemonSet).Key().Namespace); party.StandIn != nil {
			names = append(names, party.StandIn.Namespace)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
