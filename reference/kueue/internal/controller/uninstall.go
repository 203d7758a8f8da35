package controller

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

// uninstall removes Kueue, and reports whether it has finished. The CRDs stay with their users' queues;
// namespaces remain deletable, because the preferred version is the stored one and needs no conversion.
func (r *reconciler) uninstall(ctx context.Context) (bool, error) {
	source, manager := r.source, r.source.ManagerNames()
	// The API server must stop calling the manager before the manager goes.
	if err := r.deleteInReverse(ctx, slices.Concat(manager.Webhooks, source.APIServices, source.Monitoring)); err != nil {
		return false, err
	}

	// The pods go before their rights do: a leader that cannot release its lease delays the next by over two minutes.
	deployment, err := r.deployment(ctx)
	if err != nil {
		return false, err
	}
	if deployment != nil {
		if deployment.DeletionTimestamp == nil {
			err = r.live.Delete(ctx, deployment, client.PropagationPolicy(metav1.DeletePropagationForeground))
		}
		return false, client.IgnoreNotFound(err)
	}

	// The Secrets go after their Certificates, or cert-manager would issue them again.
	var secrets []*manifests.Object
	for _, name := range source.Secrets() {
		secret := objectOf(secretKind)
		secret.SetNamespace(manifests.Namespace)
		secret.SetName(name)
		secrets = append(secrets, secret)
	}
	err = r.deleteInReverse(ctx, slices.Concat(
		source.Policies, secrets, source.Certificates, source.RBAC, source.Services, []*manifests.Object{manager.ConfigMap}))
	return err == nil, err
}

func (r *reconciler) deleteInReverse(ctx context.Context, objects []*manifests.Object) error {
	for _, object := range slices.Backward(objects) {
		err := r.live.Delete(ctx, object.DeepCopy())
		// A kind is unknown when cert-manager is not installed, and then there is nothing to delete.
		if err != nil && !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
			return fmt.Errorf("delete %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}
