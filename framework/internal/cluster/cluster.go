// Package cluster brings a cluster to the state in which suites can run, and takes it down again.
package cluster

import (
	"context"
	"time"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Settings choose how a cluster is made. Those left empty are taken from the kept cluster, or else from this machine.
type Settings struct {
	Images    images.Source `json:"images"`
	Engine    string        `json:"engine"`
	Mirror    string        `json:"mirror"`
	NodeImage string        `json:"nodeImage"`
	IPFamily  netpol.Stack  `json:"ipFamily"`
}

// DefaultName is the name of a cluster that is given none.
const DefaultName = "default"

// Options choose a cluster.
type Options struct {
	Settings
	// Platform is the one that was asked for, if any.
	Platform platform.ID
	// NeedsHubble refuses a layout that has none.
	NeedsHubble bool
	// PlaysHosts has our own cluster's outside host answer to every name, even if no contract has a host.
	PlaysHosts bool
	Name       string
	Keep       bool
	// Kubeconfig chooses an existing cluster, which gets its agents from AgentImage.
	Kubeconfig string
	// Context is empty for that file's current one.
	Context    string
	AgentImage string
	// AgentPullSecret is the NAMESPACE/NAME of the Secret that it takes to pull that image, if it takes one.
	AgentPullSecret contract.Name
	// Namespaces, if there are any, are all of it that the run may reach. What the run makes there goes by itself after Deadline.
	Namespaces []string
	Deadline   time.Duration
	// Disruptive lets disruptive specs run there.
	Disruptive bool
	// Interrupt ends the run, when it may not stay in that cluster.
	Interrupt func()
}

// Cluster is one command's hold on a cluster: an Own or an Existing one.
type Cluster interface {
	// Known returns what set-up has learnt so far.
	Known() *Facts
	// Lacks names what a suite is to judge, if it is not in the cluster and Prepare would not put it there.
	Lacks(context.Context, *subject.Suite) (string, error)
	// Prepare brings up all that the suites need.
	Prepare(context.Context, []*subject.Suite) error
	// Lasts reports whether the cluster outlives this command.
	Lasts() bool
	// Disturbed records whether disruptive specs may have left the cluster changed.
	Disturbed(bool) error
	// Describe adds to a result what its reader must know of this kind of cluster.
	Describe(*result.Run, []*subject.Suite)
	// PlatformNamespaces lists where the parts that wireproof installed run.
	PlatformNamespaces() []string
	// NodeLogs returns the log of each node that wireproof started.
	NodeLogs(context.Context) map[string]string
	// Close removes what this command created, unless it is to be kept. It finishes even if the context has ended.
	Close(context.Context) error
}

// Open takes hold of the cluster that the options choose.
func Open(options Options, log *progress.Log) (Cluster, error) {
	if options.Kubeconfig != "" {
		return OpenExisting(options, log), nil
	}
	own, err := OpenOwn(options, log)
	if err != nil {
		return nil, err
	}
	return own, nil
}

// Facts are filled in as set-up gets that far.
type Facts struct {
	Log      *progress.Log
	Access   kube.Access
	Kube     *kube.Cluster
	Versions map[string]string
	Subjects []result.Subject
	// Resolver is set while wireproof answers the names outside the cluster.
	Resolver *names.Resolver
}

// Known implements Cluster.
func (f *Facts) Known() *Facts { return f }

func (f *Facts) connect(ctx context.Context, kubeconfig string) (err error) {
	cluster, err := kube.Access{Kubeconfig: kubeconfig, Context: f.Access.Context}.Connect()
	if err != nil {
		return err
	}
	ctx, cancel := wait.WithTimeout(ctx, wait.APIServer)
	defer cancel()
	version, err := cluster.Version(ctx)
	if err == nil {
		f.Kube, f.Versions["kubernetes"] = cluster, version
	}
	return err
}

// cleanUpContext outlives an interruption.
func cleanUpContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return wait.WithTimeout(context.WithoutCancel(ctx), wait.CleanUp)
}
