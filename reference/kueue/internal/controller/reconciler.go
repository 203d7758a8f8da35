package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

const (
	finalizer = "kueue.openshift.io/finalizer"

	// resyncPeriod bounds how long drift lasts in an object that is not watched.
	resyncPeriod = 30 * time.Second
	// discoveryPeriod paces the wait for new CRDs to be served, which no watch announces.
	discoveryPeriod = time.Second
)

// kueue is what the operator reads of its resource.
type kueue struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Config struct {
			Integrations struct {
				Frameworks []string `json:"frameworks"`
			} `json:"integrations"`
		} `json:"config"`
	} `json:"spec"`
	Status status `json:"status"`
}

type status struct {
	Conditions    []metav1.Condition `json:"conditions"`
	ReadyReplicas int32              `json:"readyReplicas"`
}

type reconciler struct {
	// live reads from the API server, so that the status never describes a state that the operator has replaced.
	live client.Client
	// cache holds the metadata of the watched kinds.
	cache   client.Reader
	source  *manifests.Source
	applier *applier
	// unknownCiphers have been warned of.
	unknownCiphers []string
}

func newReconciler(live client.Client, cache client.Reader, source *manifests.Source) *reconciler {
	live = client.WithFieldOwner(live, "openshift-kueue-operator")
	return &reconciler{live: live, cache: cache, source: source, applier: newApplier(live, cache)}
}

// Reconcile installs or removes Kueue.
func (r *reconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	object := objectOf(kueueKind)
	if err := r.live.Get(ctx, singleton, object); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if object.GetDeletionTimestamp() != nil {
		if removed, err := r.uninstall(ctx); err != nil || !removed {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, client.IgnoreNotFound(r.changeFinalizer(ctx, object, controllerutil.RemoveFinalizer))
	}
	if err := r.changeFinalizer(ctx, object, controllerutil.AddFinalizer); err != nil {
		return ctrl.Result{}, err
	}
	var resource kueue
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &resource); err != nil {
		return ctrl.Result{}, fmt.Errorf("decode Kueue/cluster: %w", err)
	}

	var seen observation
	seen.failure = r.install(ctx, &resource, &seen)
	if apierrors.IsConflict(seen.failure) {
		// A lost race is retried, and says nothing of Kueue's health.
		return ctrl.Result{}, seen.failure
	}
	var err error
	if seen.deployment, err = r.deployment(ctx); err == nil {
		err = r.report(ctx, &resource, seen)
	}
	if err := errors.Join(seen.failure, err); err != nil {
		return ctrl.Result{}, err
	}
	if seen.awaitingDiscovery {
		return ctrl.Result{RequeueAfter: discoveryPeriod}, nil
	}
	return ctrl.Result{RequeueAfter: resyncPeriod}, nil
}

func (r *reconciler) changeFinalizer(ctx context.Context, object *manifests.Object, change func(client.Object, string) bool) error {
	before := object.DeepCopy()
	if !change(object, finalizer) {
		return nil
	}
	return r.live.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// deployment returns the manager's Deployment, or nil when there is none.
func (r *reconciler) deployment(ctx context.Context) (*appsv1.Deployment, error) {
	deployment := &appsv1.Deployment{}
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(r.source.ManagerNames().Deployment), deployment); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return deployment, nil
}

// report writes the status if it has changed.
func (r *reconciler) report(ctx context.Context, resource *kueue, seen observation) error {
	next := status{Conditions: slices.Clone(resource.Status.Conditions), ReadyReplicas: seen.readyReplicas()}
	for _, condition := range seen.conditions() {
		condition.ObservedGeneration = resource.Metadata.Generation
		meta.SetStatusCondition(&next.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(next, resource.Status) {
		return nil
	}
	patch, err := json.Marshal(map[string]status{"status": next})
	if err != nil {
		return err
	}
	object := objectOf(kueueKind)
	object.SetName(singleton.Name)
	return r.live.Status().Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}
