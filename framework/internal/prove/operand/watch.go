// Package operand finds the pods that an operator runs, by their owners, and the labels that those of every instance have.
// An instance is a custom resource of the operator's.
package operand

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Watch remembers each pod with its owners, and each instance, since a test deletes them before it ends.
type Watch struct {
	reader  client.Reader
	subject *footprint.Footprint
	// stop ends the watch, and returns why it ended earlier, if it did.
	stop func() error

	mutex     sync.Mutex
	pods      map[types.UID]*history
	instances map[types.UID]*instance
	// owners has nil for one that was gone when it was asked for.
	owners map[types.UID]*unstructured.Unstructured
	// operators are the field managers that reconcile instances, and users those that create them.
	operators, users sets.Set[string]
}

// history is what was seen of one pod.
type history struct {
	*corev1.Pod
	// steady are the labels that it has had all along.
	steady map[string]string
	// owners has the nearest first.
	owners []*unstructured.Unstructured
	// orphaned is set if an owner was gone before it could be read.
	orphaned bool
	// leftOver is set if it had ended, or was on its way out, before the watch began.
	leftOver bool
}

// newWatch returns one that has seen nothing, and reads owners when it sees a pod.
func newWatch(reader client.Reader, subject *footprint.Footprint) *Watch {
	return &Watch{
		reader: reader, subject: subject,
		pods: map[types.UID]*history{}, instances: map[types.UID]*instance{}, owners: map[types.UID]*unstructured.Unstructured{},
		operators: sets.New[string](), users: sets.New[string](),
	}
}

// Start follows a cluster's pods and a subject's instances, until Stop.
func Start(ctx context.Context, cluster client.WithWatch, workloads []workload.Ref, shipped kube.Objects) (*Watch, error) {
	subject, err := footprint.Of(ctx, cluster, workloads, shipped)
	if err != nil {
		return nil, err
	}
	kinds, err := kindsOf(ctx, cluster, subject)
	if err != nil {
		return nil, err
	}
	w := newWatch(cluster, subject)
	ctx, end := context.WithCancelCause(ctx)
	w.stop = sync.OnceValue(func() error {
		defer end(nil)
		return context.Cause(ctx)
	})
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err = errors.Join(err, kube.Follow(ctx, end, cluster, list, w.seeInstance))
	}
	see := func(pod *corev1.Pod) {
		if err := w.seePod(ctx, pod); err != nil {
			end(err)
		}
	}
	if err = errors.Join(err, kube.Follow(ctx, end, cluster, &corev1.PodList{}, see), context.Cause(ctx)); err != nil {
		end(err)
		return nil, fmt.Errorf("look for operands: %w", err)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, pod := range w.pods {
		pod.leftOver = pod.orphaned || pod.DeletionTimestamp != nil || workload.HasEnded(pod.Pod)
	}
	return w, nil
}

// Stop ends a watch that was started. Its error says why some operands may not have been seen.
func (w *Watch) Stop() error { return w.stop() }

// seePod takes in one version of a pod.
func (w *Watch) seePod(ctx context.Context, pod *corev1.Pod) error {
	if kube.IsWireproofs(pod) {
		return nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	seen := w.pods[pod.UID]
	if seen == nil {
		seen = &history{steady: maps.Clone(pod.Labels)}
		w.pods[pod.UID] = seen
	}
	seen.Pod, seen.steady = pod, shared(seen.steady, pod.Labels)
	return w.addOwners(ctx, seen)
}

// addOwners reads those of a pod's that are not known yet.
func (w *Watch) addOwners(ctx context.Context, pod *history) error {
	return workload.WalkOwners(pod, func(ref workload.Ref, reference metav1.OwnerReference) (metav1.Object, error) {
		if slices.ContainsFunc(pod.owners, func(known *unstructured.Unstructured) bool { return known.GetUID() == reference.UID }) {
			return nil, nil
		}
		owner, err := w.owner(ctx, ref.Key, reference)
		if err != nil {
			return nil, err
		} else if owner == nil {
			pod.orphaned = true
			return nil, nil
		}
		pod.owners = append(pod.owners, owner)
		return owner, nil
	})
}

func (w *Watch) owner(ctx context.Context, key client.ObjectKey, reference metav1.OwnerReference) (*unstructured.Unstructured, error) {
	if known := w.instances[reference.UID]; known != nil {
		return known.Unstructured, nil
	} else if owner, asked := w.owners[reference.UID]; asked {
		return owner, nil
	}
	owner := kube.Object(reference.APIVersion, reference.Kind, key)
	// One that may not be read ends the chain, as its reference names it.
	owner.SetUID(reference.UID)
	err := w.reader.Get(ctx, key, owner)
	if kube.IgnoreAbsent(err) != nil && !apierrors.IsForbidden(err) {
		return nil, err
	} else if kube.IgnoreAbsent(err) == nil && (err != nil || owner.GetUID() != reference.UID) {
		owner = nil
	}
	w.owners[reference.UID] = owner
	return owner, nil
}

// shared returns the labels that two sets have alike.
func shared(one, other map[string]string) map[string]string {
	both := maps.Clone(one)
	maps.DeleteFunc(both, func(key, value string) bool {
		theirs, has := other[key]
		return !has || theirs != value
	})
	return both
}
