package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/platform"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// ExistingWarning is said before anything is put in a cluster that wireproof did not create.
const ExistingWarning = "agents are added to the real pods as ephemeral containers, which stay, idle, until their pod ends"

// ConnectExisting opens an existing cluster, and reports which suites have their operator in it.
func (r *Cluster) ConnectExisting(ctx context.Context, suites []*subject.Suite) (present []*subject.Suite, err error) {
	if err := r.connect(ctx, r.Kubeconfig); err != nil {
		return nil, err
	}
	for _, suite := range suites {
		operator := suite.Contract.Install.Operator
		if operator == "" {
			present = append(present, suite)
			continue
		}
		if err := r.Kube.Get(ctx, operator.Key(), &appsv1.Deployment{}); apierrors.IsNotFound(err) {
			r.Log.Sayf("leaving out the %s suite: the cluster has no Deployment %s", suite.Name(), operator)
			continue
		} else if err != nil {
			return nil, err
		}
		present = append(present, suite)
		r.Subjects = append(r.Subjects, r.describeInstalled(ctx, suite))
	}
	return present, nil
}

func (r *Cluster) describeInstalled(ctx context.Context, suite *subject.Suite) result.Subject {
	described := result.Subject{Suite: suite.Name(), Name: "installed"}
	// An operator that does not run is for the specs to report.
	if pods, err := party.RunningPods(ctx, r.Kube, contract.Party{Deployment: suite.Contract.Install.Operator}); err == nil {
		described.Image = pods[0].Spec.Containers[0].Image
		for _, status := range pods[0].Status.ContainerStatuses {
			if status.Name == pods[0].Spec.Containers[0].Name {
				_, described.Digest, _ = strings.Cut(status.ImageID, "@")
			}
		}
	}
	return described
}

func (r *Cluster) prepareExisting(ctx context.Context, suites []*subject.Suite) error {
	for _, suite := range suites {
		// Here a party that is not restricted may be absent.
		if err := suite.CheckParties(ctx, r.Kube, suite.Contract.RestrictedParties()); err != nil {
			return err
		}
	}
	r.Log.Sayf("warning: %s", ExistingWarning)
	r.Access = ginkgorun.Access{Kubeconfig: r.Kubeconfig, Existing: true, AgentImage: r.AgentImage}
	standIns := &party.StandIns{Cluster: r.Kube, AgentImage: r.AgentImage}
	r.created = standIns.Created
	return r.Log.Step(ctx, "start the agents and stand-ins", func() error {
		key := client.ObjectKey{Name: party.NodeAgentNamespace}
		if err := r.Kube.Get(ctx, key, &corev1.Namespace{}); apierrors.IsNotFound(err) {
			r.created = func() kube.Objects { return append(standIns.Created(), kube.Object("v1", "Namespace", key)) }
		} else if err != nil {
			return err
		}
		if err := platform.NodeAgents(r.AgentImage).Install(ctx, r.Kube); err != nil {
			return err
		}
		for _, suite := range suites {
			if err := surroundWithStandIns(ctx, standIns, suite); err != nil {
				return fmt.Errorf("%s: %w", suite.Name(), err)
			}
		}
		return nil
	})
}

// removeCreated deletes everything before it waits for any of it, since each namespace takes seconds to go.
func (r *Cluster) removeCreated(ctx context.Context) (err error) {
	for _, object := range r.created() {
		err = errors.Join(err, kube.IgnoreAbsent(r.Kube.Delete(ctx, object)))
	}
	return errors.Join(err, r.Kube.Uninstall(ctx, r.created()...))
}
