package cluster

import (
	"cmp"
	"context"
	"errors"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// Prepare creates the cluster, unless a kept one will do, and brings it up to date.
func (o *Own) Prepare(ctx context.Context, suites []*subject.Suite) error {
	var from origin
	err := o.Kind.Recall("origin", &from)
	if err != nil {
		return err
	}
	// This comes before a kept cluster is replaced, so that a mistaken --platform does not cost it.
	if o.layout, err = o.layoutFor(from, suites); err != nil {
		return err
	}
	if o.NeedsHubble && o.layout.KubeRouter {
		return ErrNoHubble
	}
	if o.Kind.State != nil {
		err := o.whyNotReuse(ctx, from)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			o.Log.Sayf("using the kept cluster %q", o.Name)
		} else {
			o.Log.Sayf("replacing the cluster %q: %v", o.Name, err)
			if err := o.Remove(ctx); err != nil {
				return err
			}
		}
	}
	fresh := o.Kind.State == nil
	if fresh {
		if err := o.Log.Step(ctx, "set up the host", func() (err error) { from, err = o.begin(ctx); return err }); err != nil {
			return err
		}
	}
	tree, err := gobuild.Find(ctx, o.store, o.Log)
	if err != nil {
		return err
	}
	o.Maker = images.Maker{Source: o.Images, Tree: tree, Registry: o.Kind.Registry(), Arch: from.Arch}
	o.Versions["images"], o.Versions["engine"] = string(o.Images), o.Kind.State.Engine.Name
	if o.layout.KubeRouter {
		o.Versions["kube-router"] = images.KubeRouterVersion
	} else {
		o.Versions["cilium"] = images.CiliumVersion
	}
	o.Access.Platform = string(o.layout.Platform)
	stock, err := o.supply(ctx, suites, fresh)
	if err != nil {
		return err
	}
	if fresh {
		err = o.create(ctx, stock)
	} else {
		err = o.Kind.RenewAgent(stock.agentBinary)
	}
	if err != nil {
		return err
	}
	if o.IPFamily != netpol.IPv4Only {
		o.Versions["ip-family"] = string(o.IPFamily)
	}
	addresses, command, err := o.Kind.OutsideHost(ctx, o.IPFamily)
	if err != nil {
		return err
	}
	o.Access.Kubeconfig, o.Access.OutsideCommand, o.Access.Outside = o.Kind.Kubeconfig(), command, addresses[0]
	o.Access.ControlPlaneCommand = o.Kind.ControlPlaneCommand()
	if o.IPFamily == netpol.DualStack {
		o.Access.OutsideOther = addresses[1]
	}
	if err := o.Kind.Remember("access", o.Access); err != nil {
		return err
	}
	// This comes before any subject starts, and is not remembered with the access: it ends with this command.
	if err := o.playHosts(ctx, suites, addresses); err != nil {
		return err
	}
	return o.Resolver.Explain(o.install(ctx, suites, stock))
}

// ErrNoHubble is the user's to fix.
var ErrNoHubble = errors.New("learning needs Hubble, and a cluster laid out as k3s runs kube-router, which has none: " +
	"give another --name, or --platform kubernetes. What is learnt there holds for k3s too")

func (o *Own) begin(ctx context.Context) (from origin, err error) {
	chosen, err := o.setUpHost(ctx)
	if err != nil {
		return from, err
	}
	o.Engine, o.IPFamily = chosen.Name, cmp.Or(o.IPFamily, netpol.IPv4Only)
	from.Settings, from.Layout = o.Settings, o.layout
	if err := o.Kind.Begin(chosen); err != nil {
		return from, err
	}
	if from.Arch, err = chosen.Arch(ctx); err != nil {
		return from, err
	}
	from.Files, err = filesKey()
	return from, errors.Join(err, o.Kind.Remember("origin", from))
}

func (o *Own) create(ctx context.Context, stock supplies) error {
	err := o.Log.Watch(ctx, "start three kind nodes", func(ctx context.Context) error {
		if err := o.Kind.Create(ctx, stock.platform, o.layout.Layout, o.IPFamily, stock.agentBinary, o.Log); err != nil {
			return err
		}
		return o.connect(ctx, o.Kind.Kubeconfig())
	})
	if err != nil {
		return err
	}
	err = o.Log.Watch(ctx, "start the network and DNS of "+o.layout.String(), func(ctx context.Context) error { return o.startNetwork(ctx, stock) })
	if err != nil || !o.Keep {
		return err
	}
	return o.Kind.Keep()
}
