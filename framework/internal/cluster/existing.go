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
	"github.com/wireproof/wireproof/framework/internal/report/progress"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

const existingWarning = "agents are added to the real pods as ephemeral containers, which stay, idle, until their pod ends"

// Existing is a cluster that wireproof did not create, with its subjects already installed.
type Existing struct {
	Facts
	// created is what must be removed again.
	created func() kube.Objects
}

// OpenExisting returns the cluster of a kubeconfig. It connects on first use.
func OpenExisting(options Options, log *progress.Log) *Existing {
	access := ginkgorun.Access{Kubeconfig: options.Kubeconfig, Existing: true, AgentImage: options.AgentImage}
	return &Existing{Facts: Facts{Log: log, Access: access, Versions: map[string]string{}}}
}

func (e *Existing) reach(ctx context.Context) error {
	if e.Kube != nil {
		return nil
	}
	return e.connect(ctx, e.Access.Kubeconfig)
}

// Lacks names a suite's operator, if it is not installed.
func (e *Existing) Lacks(ctx context.Context, suite *subject.Suite) (string, error) {
	operator := suite.Contract.Install.Operator
	if err := e.reach(ctx); err != nil || operator == "" {
		return "", err
	}
	err := e.Kube.Get(ctx, operator.Key(), &appsv1.Deployment{})
	if apierrors.IsNotFound(err) {
		return "Deployment " + string(operator), nil
	}
	return "", err
}

// Prepare adds the agents and stand-ins, once it is clear that the contracts describe this cluster.
func (e *Existing) Prepare(ctx context.Context, suites []*subject.Suite) error {
	if err := e.reach(ctx); err != nil {
		return err
	}
	for _, suite := range suites {
		if err := e.checkParties(ctx, suite); err != nil {
			return err
		}
		if suite.Contract.Install.Operator != "" {
			e.Subjects = append(e.Subjects, e.describeInstalled(ctx, suite))
		}
	}
	e.Log.Sayf("warning: %s", existingWarning)
	standIns := &party.StandIns{Cluster: e.Kube, AgentImage: e.Access.AgentImage}
	e.created = standIns.Created
	return e.Log.Watch(ctx, "start the agents and stand-ins", func(ctx context.Context) error {
		key := client.ObjectKey{Name: party.NodeAgentNamespace}
		if err := e.Kube.Get(ctx, key, &corev1.Namespace{}); apierrors.IsNotFound(err) {
			e.created = func() kube.Objects { return append(standIns.Created(), kube.Object("v1", "Namespace", key)) }
		} else if err != nil {
			return err
		}
		if err := platform.NodeAgents(e.Access.AgentImage).Install(ctx, e.Kube); err != nil {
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

// checkParties takes a missing workload for a mistyped name, unless its party is optional.
func (e *Existing) checkParties(ctx context.Context, suite *subject.Suite) error {
	for _, name := range suite.Contract.Expand(contract.Everyone) {
		described := suite.Contract.Parties[name]
		if described.Optional {
			continue
		}
		err := suite.CheckParties(ctx, e.Kube, []string{name})
		if mistake, ok := errors.AsType[*subject.MistakeError](err); ok && !described.Restricted {
			mistake.Cause += ` (in version 2, a party that may be absent says "optional: true")`
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Existing) describeInstalled(ctx context.Context, suite *subject.Suite) result.Subject {
	described := result.Subject{Suite: suite.Name(), Name: "installed"}
	// An operator that does not run is for the specs to report.
	if pods, err := party.RunningPods(ctx, e.Kube, contract.Party{Deployment: suite.Contract.Install.Operator}); err == nil {
		described.Image = pods[0].Spec.Containers[0].Image
		for _, status := range pods[0].Status.ContainerStatuses {
			if status.Name == pods[0].Spec.Containers[0].Name {
				_, described.Digest, _ = strings.Cut(status.ImageID, "@")
			}
		}
	}
	return described
}

// Lasts is always true.
func (e *Existing) Lasts() bool { return true }

// Disturbed records nothing: the cluster is the user's to replace.
func (e *Existing) Disturbed(bool) error { return nil }

// Describe warns of what stays behind.
func (e *Existing) Describe(run *result.Run, _ []*subject.Suite) {
	run.Notes = append(run.Notes, existingWarning)
}

// PlatformNamespaces are none: the platform is the user's.
func (e *Existing) PlatformNamespaces() []string { return nil }

// NodeLogs are out of reach.
func (e *Existing) NodeLogs(context.Context) map[string]string { return nil }

// Close removes the agents and stand-ins.
func (e *Existing) Close(ctx context.Context) error {
	if e.created == nil {
		return nil
	}
	ctx, cancel := cleanUpContext(ctx)
	defer cancel()
	return e.Log.Watch(ctx, "remove the agents and stand-ins", func(ctx context.Context) error { return e.removeCreated(ctx) })
}

// removeCreated deletes everything before it waits for any of it, since each namespace takes seconds to go.
func (e *Existing) removeCreated(ctx context.Context) (err error) {
	for _, object := range e.created() {
		err = errors.Join(err, kube.IgnoreAbsent(e.Kube.Delete(ctx, object)))
	}
	return errors.Join(err, e.Kube.Uninstall(ctx, e.created()...))
}
