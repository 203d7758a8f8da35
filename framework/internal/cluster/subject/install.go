package subject

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Install is Prepared.Install, and also tells a mistake in the contract's parties from a subject that is slow.
func (s *Suite) Install(ctx context.Context, cluster *kube.Cluster, p *Prepared) error {
	if err := p.release(ctx, cluster, s.Contract, nil); err != nil {
		return err
	}
	if err := awaitWorkloads(ctx, cluster, p.Manifests); err != nil {
		return err
	}
	deadline := wait.SubjectReady
	if len(p.Resources)+len(p.ownResources()) == 0 {
		deadline = wait.PartyCreated
	}
	parties := s.Contract.Expand(contract.Everyone)
	var mistake error
	// A Job or a selector that still has nothing is for the specs to report.
	_ = wait.For(ctx, deadline, func(ctx context.Context) error {
		if err := s.CheckParties(ctx, cluster, parties); ctx.Err() == nil {
			mistake = err
		}
		return errors.Join(mistake, p.findLateParties(ctx, cluster, s.Contract))
	})
	if mistake != nil {
		return mistake
	}
	return p.awaitReady(ctx, cluster, s.Contract)
}

// Install applies a subject, creates its resources once the operator runs, and waits until all is ready.
func (p *Prepared) Install(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) error {
	return p.Upgrade(ctx, cluster, of, nil)
}

// Upgrade applies a subject over the build that runs, if any, removes what only that one had, and waits until all is ready.
func (p *Prepared) Upgrade(ctx context.Context, cluster *kube.Cluster, of *contract.Contract, from *Prepared) error {
	if err := p.release(ctx, cluster, of, from); err != nil {
		return err
	}
	return p.awaitReady(ctx, cluster, of)
}

// release takes Helm's steps, whatever the format: CRDs, hooks, the objects, the removal of old ones, hooks.
func (p *Prepared) release(ctx context.Context, cluster *kube.Cluster, of *contract.Contract, from *Prepared) error {
	if err := p.renderFor(cluster, of, from != nil); err != nil {
		return err
	}
	event := "upgrade"
	if from == nil {
		event, from = "install", &Prepared{}
	}
	return inTurn(
		func() error { return p.apply(ctx, cluster, append(p.Namespaces(), ofKinds(p.Manifests, crdKind)...)) },
		func() error { return p.runHooks(ctx, cluster, "pre-"+event) },
		func() error { return p.applyManifests(ctx, cluster) },
		func() error {
			stay := slices.Concat(p.Manifests, from.Kept, ofKinds(from.Manifests, crdKind, namespaceKind))
			return cluster.Uninstall(ctx, without(from.Manifests, stay)...)
		},
		func() error { return p.runHooks(ctx, cluster, "post-"+event) },
		func() error { return awaitOperator(ctx, cluster, of) },
		func() error { return p.apply(ctx, cluster, p.Resources) },
	)
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// renderFor renders a chart again, now that its templates can ask the cluster.
func (p *Prepared) renderFor(cluster *kube.Cluster, of *contract.Contract, upgrade bool) error {
	if !p.HasChart {
		return nil
	}
	shipped, err := p.Choice.render(of, render.Target{Kubeconfig: cluster.Kubeconfig, Upgrade: upgrade})
	if err != nil {
		return err
	}
	return p.fill(shipped, of)
}

// applyManifests starts the operator before it applies what may need it: its own resources, and kinds that it is yet to define.
// Admission webhooks come last, as with Helm and kustomize, since nothing answers them yet.
func (p Prepared) applyManifests(ctx context.Context, cluster *kube.Cluster) error {
	webhooks, own := ofKinds(p.Manifests, admissionKinds...), p.ownResources()
	unserved := where(without(p.Manifests, own), func(object *unstructured.Unstructured) bool {
		_, err := cluster.IsObjectNamespaced(object)
		return meta.IsNoMatchError(err)
	})
	first := without(p.Manifests, slices.Concat(webhooks, own, unserved, ofKinds(p.Manifests, crdKind, namespaceKind)))
	for _, objects := range []kube.Objects{first, slices.Concat(own, unserved), webhooks} {
		if err := p.apply(ctx, cluster, objects); err != nil {
			return err
		}
	}
	// Rendering gave a namespace to each kind that it did not know.
	for _, object := range slices.Concat(p.Manifests, p.Kept) {
		if namespaced, err := cluster.IsObjectNamespaced(object); err == nil && !namespaced {
			object.SetNamespace("")
		}
	}
	return nil
}

// apply waits while the API server cannot yet call a webhook that the objects must pass. A webhook's refusal is final.
func (p Prepared) apply(ctx context.Context, cluster *kube.Cluster, objects kube.Objects) error {
	err := cluster.Install(ctx, objects...)
	if webhookUnreachable(err) {
		err = cluster.Await(ctx, wait.SubjectReady, p.runsIn(), func(ctx context.Context) error {
			err := cluster.Install(ctx, objects...)
			if webhookUnreachable(err) {
				return err
			}
			return wait.Final(err)
		})
	}
	if webhookUnreachable(err) {
		err = &StalledError{Cause: err, Uncalled: true}
	}
	if refused, ok := errors.AsType[*kube.ApplyError](err); ok && p.Files[kube.Describe(refused.Object)] != "" {
		return fmt.Errorf("%s: %w", p.Files[kube.Describe(refused.Object)], err)
	}
	return err
}

// webhookUnreachable reads the API server's own message, since it gives these errors no reason.
func webhookUnreachable(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && (strings.Contains(status.Error(), "failed calling webhook") || strings.Contains(status.Error(), "conversion webhook for"))
}

// StartOperator applies the manifests, and waits until the operator runs.
func (p Prepared) StartOperator(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) error {
	if err := cluster.Install(ctx, p.Manifests...); err != nil {
		return err
	}
	return awaitOperator(ctx, cluster, of)
}
