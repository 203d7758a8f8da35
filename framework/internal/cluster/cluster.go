// Package cluster brings a cluster to the state in which suites can run, and takes it down again.
package cluster

import (
	"context"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/kindcluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/report/progress"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Settings choose how a cluster is made. Those left empty are taken from the kept cluster, or else from this machine.
type Settings struct {
	Images    images.Source `json:"images"`
	Engine    string        `json:"engine"`
	Mirror    string        `json:"mirror"`
	NodeImage string        `json:"nodeImage"`
}

// Options choose a cluster.
type Options struct {
	Settings
	Name string
	Keep bool
	// Kubeconfig chooses an existing cluster, which gets its agents from AgentImage.
	Kubeconfig string
	AgentImage string
}

// Cluster is one command's hold on a cluster.
type Cluster struct {
	Options
	Log *progress.Log

	// These are filled in as set-up gets that far.
	Access   ginkgorun.Access
	Kube     *kube.Cluster
	Kind     *kindcluster.Cluster
	Maker    images.Maker
	Versions map[string]string
	Subjects []result.Subject

	store  cache.Dir
	unlock func()
	// created is what must be removed from an existing cluster.
	created func() kube.Objects
}

// Open takes hold of the named cluster, whether or not it exists.
func Open(options Options, log *progress.Log) (*Cluster, error) {
	held := &Cluster{Options: options, Log: log, Versions: map[string]string{}, unlock: func() {}}
	if options.Kubeconfig != "" {
		return held, nil
	}
	var err error
	if held.store, err = cache.Default(); err != nil {
		return nil, err
	}
	if held.unlock, err = kindcluster.Lock(held.store, options.Name); err != nil {
		return nil, err
	}
	if held.Kind, err = kindcluster.Open(held.store, options.Name); err != nil {
		held.unlock()
		return nil, err
	}
	return held, nil
}

// Prepare brings up all that the suites need.
func (r *Cluster) Prepare(ctx context.Context, suites []*subject.Suite) error {
	if r.Kind == nil {
		return r.prepareExisting(ctx, suites)
	}
	return r.prepareOwn(ctx, suites)
}

// Lasts reports whether the cluster outlives this command.
func (r *Cluster) Lasts() bool { return r.Kind == nil || (r.Kind.State != nil && r.Kind.State.Kept) }

// Close removes what this command created, unless it is to be kept. It finishes even if ctx has ended.
func (r *Cluster) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait.CleanUp)
	defer cancel()
	defer r.unlock()
	switch {
	case r.created != nil:
		return r.Log.Step(ctx, "remove the agents and stand-ins", func() error { return r.removeCreated(ctx) })
	case r.Lasts() || r.Kind.State == nil:
		return nil
	default:
		return r.Remove(ctx)
	}
}

// Remove removes the cluster, kept or not.
func (r *Cluster) Remove(ctx context.Context) error {
	return r.Log.Step(ctx, "remove the cluster", func() error { return r.Kind.Remove(ctx) })
}

// Disturbed records whether disruptive specs may have left the cluster changed, so that it is not judged on again.
func (r *Cluster) Disturbed(disturbed bool) error {
	if r.Kind == nil {
		return nil
	}
	return r.Kind.Remember("disturbed", disturbed)
}

func (r *Cluster) connect(ctx context.Context, kubeconfig string) (err error) {
	cluster, err := kube.Connect(kubeconfig)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, wait.APIServer)
	defer cancel()
	version, err := cluster.Version(ctx)
	if err == nil {
		r.Kube, r.Versions["kubernetes"] = cluster, version
	}
	return err
}
