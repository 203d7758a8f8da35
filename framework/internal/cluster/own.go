package cluster

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/platform"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const capSysResource = 24

// supplies are the images and files that set-up needs, all at hand before the cluster starts.
type supplies struct {
	platform    images.Platform
	ciliumChart string
	agentBinary string
	addons      []platform.Addon
	subjects    map[string]subject.Prepared
}

// Prepare creates the cluster, unless a kept one will do, and brings it up to date.
func (r *Own) Prepare(ctx context.Context, suites []*subject.Suite) error {
	var from origin
	if r.Kind.State != nil {
		if err := r.whyNotReuse(ctx, &from); ctx.Err() != nil {
			return ctx.Err()
		} else if err == nil {
			r.Log.Sayf("using the kept cluster %q", r.Name)
		} else {
			r.Log.Sayf("replacing the cluster %q: %v", r.Name, err)
			if err := r.Remove(ctx); err != nil {
				return err
			}
		}
	}
	fresh := r.Kind.State == nil
	if fresh {
		if err := r.Log.Step(ctx, "set up the host", func() (err error) { from, err = r.begin(ctx); return err }); err != nil {
			return err
		}
	}
	tree, err := gobuild.Find(ctx, r.store, r.Log)
	if err != nil {
		return err
	}
	r.Maker = images.Maker{Source: r.Images, Tree: tree, Registry: r.Kind.Registry(), Arch: from.Arch}
	r.Versions["cilium"], r.Versions["images"], r.Versions["engine"] = images.CiliumVersion, string(r.Images), r.Kind.State.Engine.Name
	stock, err := r.supply(ctx, suites, fresh)
	if err != nil {
		return err
	}
	if fresh {
		if err := r.create(ctx, stock); err != nil {
			return err
		}
	}
	address, command, err := r.Kind.OutsideHost(ctx)
	if err != nil {
		return err
	}
	r.Access.Kubeconfig, r.Access.OutsideCommand = r.Kind.Kubeconfig(), command
	if r.Access.Outside, err = netip.ParseAddr(address); err != nil {
		return errors.New("the outside host does not run: remove the cluster with `wireproof down`")
	}
	if err := r.Kind.Remember("access", r.Access); err != nil {
		return err
	}
	return r.install(ctx, suites, stock)
}

func (r *Own) begin(ctx context.Context) (from origin, err error) {
	chosen, err := r.setUpHost(ctx)
	if err != nil {
		return from, err
	}
	r.Engine = chosen.Name
	from.Settings = r.Settings
	if err := r.Kind.Begin(chosen); err != nil {
		return from, err
	}
	if from.Arch, err = chosen.Arch(ctx); err != nil {
		return from, err
	}
	from.Platform, err = platformKey()
	return from, errors.Join(err, r.Kind.Remember("origin", from))
}

func (r *Own) supply(ctx context.Context, suites []*subject.Suite, fresh bool) (stock supplies, err error) {
	ctx, cancel := context.WithTimeout(ctx, wait.Images)
	defer cancel()
	if err := r.Maker.Tree.Resolve(ctx, r.Maker.Arch, subject.Needs(r.Maker, suites, fresh)...); err != nil {
		return stock, err
	}
	if fresh {
		mirror, err := images.ParseMirror(r.Mirror)
		if err != nil {
			return stock, err
		}
		if stock.platform = images.Pulled(r.NodeImage, mirror); r.Images == images.Build {
			if stock.platform, err = r.Maker.Built(ctx); err != nil {
				return stock, err
			}
		}
		if stock.ciliumChart, err = r.Maker.Tree.Files(ctx, images.CiliumChart); err != nil {
			return stock, err
		}
	}
	if stock.agentBinary, err = r.Maker.Tree.Binary(ctx, images.Agent, r.Maker.Arch); err != nil {
		return stock, err
	}
	if r.Access.AgentImage, err = r.Maker.FromProgram(ctx, images.Agent, probe.AgentPath); err != nil {
		return stock, err
	}
	stock.addons = []platform.Addon{platform.NodeAgents(r.Access.AgentImage)}
	if slices.ContainsFunc(suites, func(suite *subject.Suite) bool { return suite.Contract.Install.CertManager }) {
		image, imageErr := r.Maker.FromProgram(ctx, images.CertManager, "/cert-manager")
		crds, err := r.Maker.Tree.Files(ctx, images.CertManagerCRDs)
		if imageErr != nil || err != nil {
			return stock, errors.Join(imageErr, err)
		}
		stock.addons = append(stock.addons, platform.CertManager(image, crds))
		r.Versions["cert-manager"] = images.CertManagerVersion
	}
	stock.subjects = map[string]subject.Prepared{}
	for _, suite := range suites {
		if stock.subjects[suite.Name()], err = r.prepareSubject(ctx, suite); err != nil {
			return stock, err
		}
	}
	return stock, nil
}

func (r *Own) create(ctx context.Context, stock supplies) error {
	cilium := platform.Cilium{Chart: stock.ciliumChart, Images: stock.platform}
	err := r.Log.Watch(ctx, "start three kind nodes", func(ctx context.Context) error {
		if err := r.Kind.Create(ctx, stock.platform, stock.agentBinary); err != nil {
			return err
		}
		hasSysResource, err := r.Kind.NodesHave(ctx, capSysResource)
		if cilium.NoSysResource = !hasSysResource; err == nil {
			cilium.UnifiedCgroup, err = r.Kind.ShareCgroups(ctx)
		}
		return errors.Join(err, r.connect(ctx, r.Kind.Kubeconfig()))
	})
	if err != nil {
		return err
	}
	err = r.Log.Watch(ctx, "start Cilium and the OpenShift stand-ins", func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return cilium.Install(ctx, r.Kube) })
		group.Go(func() error { return platform.OpenShiftAPIs().Install(ctx, r.Kube) })
		group.Go(func() error { return platform.OpenShiftDNS(stock.platform.CoreDNS).Install(ctx, r.Kube) })
		return group.Wait()
	})
	if err != nil {
		return err
	}
	// Cilium is ready, so each node has its range of pod addresses.
	var nodes corev1.NodeList
	if err := errors.Join(r.Kube.List(ctx, &nodes), r.Kind.RouteOutsideHost(ctx, nodes.Items)); err != nil || !r.Keep {
		return err
	}
	return r.Kind.Keep()
}
