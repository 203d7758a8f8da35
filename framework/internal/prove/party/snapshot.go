package party

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// snapshot answers every read of pods and namespaces from one list of each. That suits only a small cluster.
type snapshot struct {
	client.Reader
	pods       func() ([]corev1.Pod, error)
	namespaces func() ([]corev1.Namespace, error)
}

func snapshotOf(ctx context.Context, reader client.Reader) snapshot {
	return snapshot{
		Reader: reader,
		pods: sync.OnceValues(func() ([]corev1.Pod, error) {
			var list corev1.PodList
			err := reader.List(ctx, &list)
			return list.Items, err
		}),
		namespaces: sync.OnceValues(func() ([]corev1.Namespace, error) {
			var list corev1.NamespaceList
			err := reader.List(ctx, &list)
			return list.Items, err
		}),
	}
}

func (s snapshot) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	wanted, isNamespace := object.(*corev1.Namespace)
	if !isNamespace {
		return s.Reader.Get(ctx, key, object, options...)
	}
	all, err := s.namespaces()
	if at := slices.IndexFunc(all, func(namespace corev1.Namespace) bool { return namespace.Name == key.Name }); at >= 0 {
		all[at].DeepCopyInto(wanted)
	} else if err == nil {
		err = apierrors.NewNotFound(corev1.Resource("namespaces"), key.Name)
	}
	return err
}

func (s snapshot) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	wanted, isPods := list.(*corev1.PodList)
	if !isPods {
		return s.Reader.List(ctx, list, options...)
	}
	asked := (&client.ListOptions{LabelSelector: labels.Everything()}).ApplyOptions(options)
	all, err := s.pods()
	for _, pod := range all {
		if (asked.Namespace == "" || pod.Namespace == asked.Namespace) && asked.LabelSelector.Matches(labels.Set(pod.Labels)) {
			wanted.Items = append(wanted.Items, pod)
		}
	}
	return err
}
