package party

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/kube/vacate"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Witness is the party of a pod that is made to try one opening.
const Witness = "witness"

// Witnesses makes pods of a given identity, and removes them again.
type Witnesses struct {
	Cluster    *kube.Cluster
	AgentImage string

	mutex   sync.Mutex
	created []client.Object
}

// Witness runs a pod like the endpoint, in a new namespace if it names none. A namespace that exists keeps its labels,
// so the caller must look at the member's own endpoint.
func (w *Witnesses) Witness(ctx context.Context, like netpol.Endpoint) (*Member, error) {
	name := "wireproof-witness-" + rand.String(6)
	nodes, err := workers(ctx, w.Cluster)
	if err != nil {
		return nil, err
	}
	namespace, err := w.namespace(ctx, like, name)
	if err != nil {
		return nil, err
	}
	pod := agentPod(w.Cluster.Run, namespace, name, w.AgentImage, nodes[0], like.Ports)
	pod.Labels, pod.Spec.ServiceAccountName = like.Labels, like.ServiceAccount
	giveController(w.Cluster.Run, pod, namespace)
	if harm, err := harmOf(ctx, w.Cluster, w.Cluster.Run, namespace.Name, pod.Labels); err != nil || harm != "" {
		return nil, cmp.Or(err, errors.New(harm))
	}
	// It ends by itself if this run is killed.
	pod.Spec.ActiveDeadlineSeconds = new(int64(wait.SubjectReady.Seconds()))
	if like.ServiceAccount != "" && like.ServiceAccount != "default" {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: like.ServiceAccount}}
		if err := client.IgnoreAlreadyExists(w.create(ctx, account)); err != nil {
			return nil, err
		}
	}
	w.Cluster.Run.Mark(pod)
	err = StartPod(ctx, w.Cluster, pod, wait.PodsPresent)
	w.remember(pod)
	if err != nil {
		return nil, err
	}
	return &Member{
		End:  result.End{Party: Witness, Name: pod.Namespace + "/" + pod.Name, Node: pod.Spec.NodeName},
		Kind: StandInPod, Endpoint: netpol.PodEndpoint(pod, namespace.Labels), Pod: pod,
	}, nil
}

func (w *Witnesses) namespace(ctx context.Context, like netpol.Endpoint, fresh string) (*corev1.Namespace, error) {
	if like.Namespace == "" {
		namespace := newNamespace(fresh, like.NamespaceLabels)
		return namespace, w.create(ctx, namespace)
	}
	var namespace *corev1.Namespace
	err := wait.For(ctx, wait.Removal, func(ctx context.Context) error {
		namespace = &corev1.Namespace{}
		switch err := w.Cluster.Get(ctx, client.ObjectKey{Name: like.Namespace}, namespace); {
		case err != nil && !apierrors.IsNotFound(err):
			return wait.Final(err)
		case w.Cluster.Run != nil && namespace.Labels[StandInLabel] == "":
			return wait.Final(fmt.Errorf("on an existing cluster no pod is made in the namespace %s", like.Namespace))
		case err != nil:
			namespace = newNamespace(like.Namespace, like.NamespaceLabels)
			// Another witness may have made it meanwhile.
			if err = w.create(ctx, namespace); !apierrors.IsAlreadyExists(err) {
				return wait.Final(err)
			}
			return err
		case namespace.DeletionTimestamp != nil:
			return fmt.Errorf("the namespace %s is being deleted", like.Namespace)
		default:
			return nil
		}
	})
	return namespace, err
}

func (w *Witnesses) create(ctx context.Context, object client.Object) error {
	defer w.remember(object)
	return w.Cluster.Make(ctx, object)
}

// remember has an object removed, if the API server has created it.
func (w *Witnesses) remember(object client.Object) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if object.GetUID() != "" {
		w.created = append(w.created, object)
	}
}

// Dismiss deletes all that was made, even if ctx has ended. The pods go at once, and their namespaces some seconds later.
func (w *Witnesses) Dismiss(ctx context.Context) (err error) {
	ctx, cancel := wait.WithTimeout(context.WithoutCancel(ctx), wait.Removal)
	defer cancel()
	for _, object := range slices.Backward(w.created) {
		failed := w.Cluster.Delete(ctx, object, client.GracePeriodSeconds(0))
		// The end of the run looks at a namespace again, and says why it stays.
		if _, stays := errors.AsType[*vacate.NotOursError](failed); !stays {
			err = errors.Join(err, client.IgnoreNotFound(failed))
		}
	}
	w.created = nil
	return err
}
