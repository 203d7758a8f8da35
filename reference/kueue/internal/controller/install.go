package controller

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

var certManagerCRDs = []string{"certificates.cert-manager.io", "issuers.cert-manager.io"}

// install applies as much as the cluster allows, and notes in seen what stopped it.
// Whatever stops it, a running manager is left as it is.
func (r *reconciler) install(ctx context.Context, resource *kueue, seen *observation) error {
	source, uid := r.source, resource.Metadata.UID
	hasCertManager, err := r.allExist(ctx, crdKind, "", certManagerCRDs)
	if err != nil {
		return err
	}
	seen.certManagerMissing = !hasCertManager
	if err := r.applier.apply(ctx, source.Owned(uid, source.Policies...)...); err != nil || !hasCertManager {
		return err
	}
	// Certificates come early, so that they are issued while the CRDs are applied.
	if err := r.applier.apply(ctx, source.Owned(uid, slices.Concat(source.Certificates, source.RBAC, source.Services)...)...); err != nil {
		return err
	}
	if err := r.applier.apply(ctx, source.CRDs...); err != nil {
		return err
	}

	profile, err := r.tlsProfile(ctx)
	if err != nil {
		return err
	}
	tls, unknownCiphers, err := source.TLS(profile)
	if err != nil {
		seen.unsupportedTLS = err
		return nil
	}
	if err := r.warnOfCiphers(ctx, unknownCiphers); err != nil {
		return err
	}
	manager, err := source.Manager(resource.Spec.Config.Integrations.Frameworks, tls)
	if err != nil {
		return err
	}
	if can, err := r.managerCanRun(ctx, seen); err != nil || !can {
		return err
	}
	if err := r.applier.apply(ctx, manager.ConfigMap); err != nil {
		return err
	}
	return r.applier.apply(ctx, source.Owned(uid, slices.Concat(
		[]*manifests.Object{manager.Deployment}, manager.Webhooks, source.APIServices, source.Monitoring)...)...)
}

// managerCanRun holds back a first Deployment until its pods can start without the kubelet backing off:
// they mount the Secrets, and Kueue exits if its own kinds are not served.
func (r *reconciler) managerCanRun(ctx context.Context, seen *observation) (bool, error) {
	if deployment, err := r.deployment(ctx); err != nil || deployment != nil {
		return deployment != nil, err
	}
	if issued, err := r.allExist(ctx, secretKind, manifests.Namespace, r.source.Secrets()); err != nil || !issued {
		return false, err
	}
	for _, crd := range r.source.CRDs {
		kind, versions := manifests.ServedKind(crd)
		for _, version := range versions {
			_, err := r.live.RESTMapper().RESTMapping(kind, version)
			if meta.IsNoMatchError(err) {
				seen.awaitingDiscovery = true
				return false, nil
			}
			if err != nil {
				return false, fmt.Errorf("discover %s: %w", kind, err)
			}
		}
	}
	return true, nil
}

// allExist reports whether each named object of a watched kind exists and is not being deleted.
func (r *reconciler) allExist(ctx context.Context, kind schema.GroupVersionKind, namespace string, names []string) (bool, error) {
	for _, name := range names {
		metadata := metadataOf(kind)
		if err := r.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, metadata); err != nil {
			return false, client.IgnoreNotFound(err)
		}
		if metadata.DeletionTimestamp != nil {
			return false, nil
		}
	}
	return true, nil
}
