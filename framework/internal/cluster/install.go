package cluster

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/kindcluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/manifests"
)

// Installed is the subject that a cluster holds for one suite.
type Installed struct {
	subject.Prepared
	// Fingerprint is set once the subject has become ready.
	Fingerprint string `json:"fingerprint"`
}

// InstalledIn returns the subject that a cluster holds for a suite. It is empty if there is none.
func InstalledIn(cluster *kindcluster.Cluster, suite string) (installed Installed, err error) {
	err = cluster.Recall("subject-"+suite, &installed)
	return installed, err
}

func (o *Own) prepareSubject(ctx context.Context, suite *subject.Suite) (subject.Prepared, error) {
	installed, err := InstalledIn(o.Kind, suite.Name())
	if err != nil {
		return subject.Prepared{}, err
	}
	if suite.Choice.IsZero() && !installed.Choice.IsZero() && !installed.Choice.FromContract {
		suite.Choice = installed.Choice
		o.Log.Sayf("the kept cluster's %s subject is %s; `wireproof down` goes back to the default", suite.Name(), installed.Subject.Name)
	}
	if !suite.HasSubject() {
		return subject.Prepared{}, nil
	}
	prepared, err := suite.Prepare(ctx, o.Maker)
	if err != nil {
		return prepared, fmt.Errorf("get the images of the %s subject: %w", suite.Name(), err)
	}
	o.Subjects = append(o.Subjects, prepared.Subject)
	return prepared, nil
}

// install brings the addons, subjects and stand-ins up to date, all at once.
func (o *Own) install(ctx context.Context, suites []*subject.Suite, stock supplies) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return o.Log.Watch(ctx, "start the node agents and cert-manager", func(ctx context.Context) error {
			group, ctx := errgroup.WithContext(ctx)
			for _, addon := range stock.addons {
				group.Go(func() error { return addon.Install(ctx, o.Kube) })
			}
			return group.Wait()
		})
	})
	standIns := &party.StandIns{Cluster: o.Kube, AgentImage: o.Access.AgentImage}
	for _, suite := range suites {
		group.Go(func() error {
			return o.Log.Watch(ctx, "set up "+suite.Name(), func(ctx context.Context) error {
				return o.setUp(ctx, suite, stock.subjects[suite.Name()], standIns)
			})
		})
	}
	return group.Wait()
}

func surroundWithStandIns(ctx context.Context, standIns *party.StandIns, suite *subject.Suite) error {
	if err := standIns.Ensure(ctx, suite.Contract); err != nil {
		return err
	}
	objects, err := kube.Read(manifests.Files, suite.Bundle.Everywhere...)
	if err != nil {
		return err
	}
	return standIns.Cluster.Install(ctx, objects...)
}

// setUp removes an older build before it installs the new one, so that nothing that the old one made is judged.
func (o *Own) setUp(ctx context.Context, suite *subject.Suite, prepared subject.Prepared, standIns *party.StandIns) error {
	old, err := InstalledIn(o.Kind, suite.Name())
	if err != nil {
		return err
	}
	if old.Fingerprint == prepared.Digest && old.Digest == prepared.Digest {
		// A chart may have made keys or names that only the cluster and this record have.
		prepared.Manifests, prepared.Hooks, prepared.Kept, prepared.Made = old.Manifests, old.Hooks, old.Kept, old.Made
	} else if err := o.removeOld(ctx, suite, old); err != nil {
		return fmt.Errorf("%w\nthe old subject could not be removed: start afresh with `wireproof down`", err)
	}
	if err := suite.SurroundOnKind(ctx, o.Kube, o.layout.KubeRouter); err != nil {
		return err
	}
	// A subject's namespaces come first, so that they get its labels and not a stand-in's.
	if err := o.Kube.Install(ctx, prepared.Namespaces()...); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	// A webhook that is registered and does not answer yet would refuse the stand-ins' pods.
	if prepared.HasAdmissionWebhooks() {
		group.SetLimit(1)
	}
	group.Go(func() error { return surroundWithStandIns(ctx, standIns, suite) })
	group.Go(func() error {
		if suite.HasSubject() {
			suite.Installed = &prepared
		}
		if !suite.HasSubject() || old.Fingerprint == prepared.Digest {
			return suite.CheckParties(ctx, o.Kube, suite.Contract.Expand(contract.Everyone))
		}
		return o.installSubject(ctx, suite, &prepared)
	})
	return group.Wait()
}

func (o *Own) removeOld(ctx context.Context, suite *subject.Suite, old Installed) error {
	if len(old.Manifests)+len(old.Resources) == 0 {
		return nil
	}
	o.Log.Sayf("the kept cluster holds another build of the %s subject: replacing it", suite.Name())
	old.Fingerprint = ""
	if err := o.Kind.Remember("subject-"+suite.Name(), old); err != nil {
		return err
	}
	remove := old.Purge
	// The namespaces of a built-in suite also hold its surroundings.
	if suite.File == "" {
		remove = old.Remove
	}
	if err := remove(ctx, o.Kube); err != nil {
		return err
	}
	o.Resolver.Forget()
	return o.Kind.Remember("subject-"+suite.Name(), Installed{})
}

// installSubject records the objects before and after, so that a later run removes them however this one ends.
func (o *Own) installSubject(ctx context.Context, suite *subject.Suite, prepared *subject.Prepared) error {
	if err := o.Kind.Remember("subject-"+suite.Name(), Installed{Prepared: *prepared}); err != nil {
		return err
	}
	err := suite.Install(ctx, o.Kube, prepared)
	installed := Installed{Prepared: *prepared}
	if err == nil {
		installed.Fingerprint = prepared.Digest
	}
	return errors.Join(err, o.Kind.Remember("subject-"+suite.Name(), installed))
}
