package cluster

import (
	"context"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/kindcluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Own is a kind cluster that wireproof creates, and installs the subjects in.
type Own struct {
	Options
	Facts
	Kind *kindcluster.Cluster
	// Maker is set by Prepare.
	Maker images.Maker

	layout chosenLayout
	store  cache.Dir
	unlock func()
	// endResolver is set once this command has begun to play hosts.
	endResolver func()
}

// OpenOwn takes hold of the named cluster, whether or not it exists.
func OpenOwn(options Options, log *progress.Log) (own *Own, err error) {
	own = &Own{Options: options, Facts: Facts{Log: log, Versions: map[string]string{}}}
	if own.store, err = cache.Default(); err != nil {
		return nil, err
	}
	if own.unlock, err = kindcluster.Lock(own.store, options.Name); err != nil {
		return nil, err
	}
	own.Kind, err = kindcluster.Open(own.store, options.Name)
	if err == nil && own.Kind.State != nil && own.Kind.State.Engine.Namespace == "" {
		// The client may lead elsewhere by now, where a cluster of this name is someone else's.
		err = own.Kind.State.Engine.WhyElsewhere(context.Background())
	}
	if err != nil {
		own.unlock()
		return nil, err
	}
	return own, nil
}

// Lacks names nothing, since Prepare installs every subject.
func (o *Own) Lacks(context.Context, *subject.Suite) (string, error) { return "", nil }

// Lasts reports whether the cluster is kept.
func (o *Own) Lasts() bool { return o.Kind.State != nil && o.Kind.State.Kept }

// Disturbed is remembered, so that a cluster that was left changed is replaced.
func (o *Own) Disturbed(disturbed bool) error { return o.Kind.Remember("disturbed", disturbed) }

// Describe names all that only imitates the real thing.
func (o *Own) Describe(run *result.Run, suites []*subject.Suite) {
	run.Platform, run.Imitations = string(o.layout.Platform), o.layout.Imitations()
	if o.Resolver != nil {
		run.Imitations = append(run.Imitations, "Every name outside the cluster led to the outside host, which accepts a connection and gives no real answer.")
	}
	for _, suite := range suites {
		run.Imitations = append(run.Imitations, suite.Bundle.Imitations...)
		// It bears on the suite's results, so it is a note too, which the summaries show.
		if operand := suite.OperandImitation(o.Images); operand != "" {
			run.Imitations, run.Notes = append(run.Imitations, operand), append(run.Notes, operand)
		}
		if suite.Installed != nil && suite.Installed.ServiceCA {
			run.Imitations = append(run.Imitations, "The service CA is an imitation: it issued the certificates that the manifests ask for, and renews none.")
		}
		run.Bridge += suite.Bundle.BridgeFor(o.layout.KubeRouter)
	}
}

// PlatformNamespaces are those of Cilium and cert-manager.
func (o *Own) PlatformNamespaces() []string { return []string{"kube-system", "cert-manager"} }

// NodeLogs implements Cluster.
func (o *Own) NodeLogs(ctx context.Context) map[string]string {
	if o.Kind.State == nil {
		return nil
	}
	return o.Kind.NodeLogs(ctx)
}

// Close removes the cluster, unless it is kept.
func (o *Own) Close(ctx context.Context) error {
	ctx, cancel := cleanUpContext(ctx)
	defer cancel()
	defer o.unlock()
	if o.endResolver != nil {
		defer o.endResolver()
		if o.Lasts() {
			return o.stopPlayingHosts(ctx)
		}
	}
	if o.Lasts() || o.Kind.State == nil {
		return nil
	}
	return o.Remove(ctx)
}

// Remove removes the cluster, kept or not.
func (o *Own) Remove(ctx context.Context) error {
	return o.Log.Step(ctx, "remove the cluster", func() error { return o.Kind.Remove(ctx) })
}
