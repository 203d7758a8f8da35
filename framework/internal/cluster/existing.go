package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/anchor"
	"github.com/wireproof/wireproof/framework/internal/cluster/lease"
	"github.com/wireproof/wireproof/framework/internal/cluster/rights"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/manifests"
)

// DefaultDeadline is how long a run may last in an existing cluster.
const DefaultDeadline = time.Hour

const existingWarning = "agents are added to the real pods as ephemeral containers, which end at the run's deadline, and stay in their pods' specs"

// Existing is a cluster that wireproof did not create, with its subjects already installed.
type Existing struct {
	Facts
	options Options
	// leases is set once the run may have put something in the cluster.
	leases *lease.Leases

	guards     errgroup.Group
	guardStops []context.CancelFunc
}

// OpenExisting returns the cluster of a kubeconfig. It connects on first use.
func OpenExisting(options Options, log *progress.Log) *Existing {
	run := &kube.Run{ID: rand.String(6), Deadline: time.Now().Add(options.Deadline).Truncate(time.Second), Namespaces: distinct(options.Namespaces)}
	run.PullSecret = options.AgentPullSecret.Key()
	access := kube.Access{Kubeconfig: options.Kubeconfig, Context: options.Context, AgentImage: options.AgentImage, Run: run}
	return &Existing{Facts: Facts{Log: log, Access: access, Versions: map[string]string{}}, options: options}
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (e *Existing) reach(ctx context.Context) error {
	if e.Kube == nil {
		if err := e.connect(ctx, e.Access.Kubeconfig); err != nil {
			return err
		}
		e.Kube.Run = e.Access.Run
	}
	return nil
}

// Lacks names a suite's operator, if it is not installed or is out of the run's reach.
func (e *Existing) Lacks(ctx context.Context, suite *subject.Suite) (string, error) {
	for _, namespace := range subject.Namespaces(suite.Contract) {
		if !e.Access.Run.Reaches(namespace) {
			return "namespace " + namespace + " among those of --namespaces", nil
		}
	}
	operator := suite.Contract.Install.Operator
	if err := e.reach(ctx); err != nil || operator == "" {
		return "", err
	}
	switch err := e.Kube.Get(ctx, operator.Key(), &appsv1.Deployment{}); {
	case apierrors.IsNotFound(err):
		return "Deployment " + string(operator), nil
	case apierrors.IsForbidden(err):
		// Prepare names this right with all the others that are missing.
		return "", nil
	default:
		return "", err
	}
}

// Prepare adds the agents and stand-ins, once it is clear that the user may, and that the contracts describe this cluster.
func (e *Existing) Prepare(ctx context.Context, suites []*subject.Suite) error {
	if _, err := e.check(ctx, suites); err != nil {
		return err
	}
	for _, suite := range suites {
		if suite.Contract.Install.Operator != "" {
			e.Subjects = append(e.Subjects, e.describeInstalled(ctx, suite))
		}
	}
	run := e.Kube.Run
	e.Log.Sayf("this is the run %s; what it makes goes by itself at %s", run.ID, run.Deadline.Format(time.DateTime))
	e.Log.Sayf("warning: %s", existingWarning)
	namespaces, err := e.leaseNamespaces(ctx, suites)
	if err == nil {
		err = e.takeOver(ctx, namespaces)
	}
	if err != nil {
		return err
	}
	e.guard(e.watchDeadline)
	err = e.Log.Watch(ctx, "set the deadline", func(ctx context.Context) error {
		if err := anchor.Create(ctx, e.Kube, e.Access.AgentImage); err != nil {
			return err
		}
		return e.leases.Anchor(ctx)
	})
	if err != nil {
		return err
	}
	return e.Log.Watch(ctx, "start the agents and stand-ins", func(ctx context.Context) error { return e.start(ctx, suites) })
}

// check only reads. It returns what the specs will make.
func (e *Existing) check(ctx context.Context, suites []*subject.Suite) (makes []string, err error) {
	if err := e.reach(ctx); err != nil {
		return nil, err
	}
	err = e.Log.Step(ctx, "check the rights", func() (unread error) {
		needed := e.inReach(rights.WholeCluster(), rights.Confined())
		if secret := e.Kube.Run.PullSecret; secret.Name != "" {
			read, duplicate := rights.PullSecret(secret.Name)
			needed = slices.Concat(needed, rights.In(secret.Namespace, read), e.inReach(duplicate, duplicate))
		}
		for _, suite := range suites {
			demands, err := rights.Of(ctx, e.Kube, suite, e.options.Disruptive)
			needed, makes, unread = append(needed, demands.Rights...), append(makes, demands.Makes...), errors.Join(unread, err)
		}
		if err := rights.Check(ctx, e.Kube, needed); err != nil {
			return err
		}
		return unread
	})
	if err == nil {
		_, err = e.Kube.PullSecretFor(ctx, "")
	}
	for _, suite := range suites {
		if err == nil {
			err = e.checkParties(ctx, suite)
		}
	}
	return makes, err
}

// inReach returns the rights of the first rules in the whole cluster or, for a confined run, those of the second in each of its namespaces.
func (e *Existing) inReach(whole, confined rights.Rules) (needed []rights.Right) {
	if !e.Kube.Run.Confined() {
		return rights.In("", whole)
	}
	for _, namespace := range e.Kube.Run.Namespaces {
		needed = append(needed, rights.In(namespace, confined)...)
	}
	return needed
}

// checkParties takes a missing workload for a mistyped name, unless its party is optional.
func (e *Existing) checkParties(ctx context.Context, suite *subject.Suite) error {
	for _, name := range suite.Contract.Expand(contract.Everyone) {
		described := suite.Contract.Parties[name]
		if described.Optional || !e.Kube.Run.Reaches(party.NamespaceOf(described)) {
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

// start begins with the nodes' agents, which show where a stand-in can run.
func (e *Existing) start(ctx context.Context, suites []*subject.Suite) error {
	e.guard(e.watchForHarm)
	if err := e.startNodeAgents(ctx); err != nil {
		return err
	}
	standIns := &party.StandIns{Cluster: e.Kube, AgentImage: e.Access.AgentImage}
	// Two contracts may want one namespace, so they take turns.
	for _, suite := range suites {
		objects, err := e.surroundings(suite)
		if err == nil {
			err = standIns.Ensure(ctx, suite.Contract)
		}
		if err == nil {
			err = e.makeAll(ctx, objects)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", suite.Name(), err)
		}
	}
	return nil
}

// surroundings returns what a built-in suite puts around its stand-ins.
func (e *Existing) surroundings(suite *subject.Suite) (wanted []client.Object, err error) {
	objects, err := kube.Read(manifests.Files, suite.Bundle.Everywhere...)
	for _, object := range objects {
		object.SetName(e.Kube.Run.Name(object.GetName()))
		wanted = append(wanted, object)
	}
	return wanted, err
}

func (e *Existing) makeAll(ctx context.Context, objects []client.Object) error {
	for _, object := range objects {
		if err := e.Kube.Make(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

func (e *Existing) describeInstalled(ctx context.Context, suite *subject.Suite) result.Subject {
	described := result.Subject{Suite: suite.Name(), Name: "installed"}
	// An operator that does not run is for the specs to report.
	if pods, _, err := workload.Of(contract.Party{Deployment: suite.Contract.Install.Operator}).Replicas(ctx, e.Kube); err == nil {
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

// Describe warns of what stays behind, and of all that a confined run could not see.
func (e *Existing) Describe(run *result.Run, suites []*subject.Suite) {
	if e.leases == nil {
		return
	}
	run.Notes = append(run.Notes, "this was the run "+e.Access.Run.ID+": "+existingWarning)
	for _, node := range slices.Sorted(maps.Keys(e.Access.Run.Unfit)) {
		run.Caveats = append(run.Caveats, "none of wireproof's pods ran on the node "+node+": "+e.Access.Run.Unfit[node])
	}
	if !e.Access.Run.Confined() {
		return
	}
	run.Caveats = append(run.Caveats, "the run kept to "+strings.Join(e.Access.Run.Namespaces, ", ")+
		": it read no cluster-wide policy, which could open or close any path, and did not check that the cluster enforces policy")
	for _, suite := range suites {
		beyond := slices.DeleteFunc(suite.Contract.Expand(contract.Everyone), func(name string) bool {
			return party.Directory{Run: e.Access.Run}.Reaches(suite.Contract.Parties[name])
		})
		if len(beyond) > 0 {
			run.Caveats = append(run.Caveats,
				"no packet went to or from these peers of "+suite.Name()+", which are outside --namespaces: "+strings.Join(beyond, ", "))
		}
	}
}

// PlatformNamespaces are none: the platform is the user's.
func (e *Existing) PlatformNamespaces() []string { return nil }

// NodeLogs are out of reach.
func (e *Existing) NodeLogs(context.Context) map[string]string { return nil }
