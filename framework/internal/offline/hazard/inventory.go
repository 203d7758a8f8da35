package hazard

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/offline/dump"
	"github.com/wireproof/wireproof/framework/internal/offline/workload"
)

// inventory reads the pods and Services of each namespace once, when needed.
type inventory struct {
	reader client.Reader
	// partial is true of a dump, which may leave out whole namespaces.
	partial         bool
	namespaces      []string
	namespaceLabels map[string]map[string]string
	pods            memo[[]*workload.Workload]
	selections      memo[[]*workload.Workload]
	services        memo[[]corev1.Service]
}

func newInventory(ctx context.Context, reader client.Reader) (*inventory, error) {
	var list corev1.NamespaceList
	if err := reader.List(ctx, &list); err != nil && !dump.IsNotCollected(err) {
		return nil, err
	}
	in := &inventory{reader: reader, namespaceLabels: map[string]map[string]string{}}
	for i := range list.Items {
		in.namespaceLabels[list.Items[i].Name] = list.Items[i].Labels
	}
	in.namespaces = slices.Sorted(maps.Keys(in.namespaceLabels))
	if d, isDump := reader.(*dump.Dump); isDump {
		in.partial, in.namespaces = true, d.Namespaces()
	}
	return in, nil
}

func (in *inventory) podsIn(ctx context.Context, namespace string) ([]*workload.Workload, error) {
	return in.pods.get(namespace, func() ([]*workload.Workload, error) {
		all, err := workload.List(ctx, in.reader, namespace)
		var current []*workload.Workload
		for i := range all {
			if !all[i].Historical {
				current = append(current, &all[i])
			}
		}
		return current, err
	})
}

func (in *inventory) servicesIn(ctx context.Context, namespace string) ([]corev1.Service, error) {
	return in.services.get(namespace, func() ([]corev1.Service, error) {
		var list corev1.ServiceList
		err := in.reader.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	})
}

// memo remembers outcomes by key. Its zero value is ready to use.
type memo[T any] map[string]outcome[T]

type outcome[T any] struct {
	value T
	err   error
}

func (m *memo[T]) get(key string, load func() (T, error)) (T, error) {
	if *m == nil {
		*m = memo[T]{}
	}
	o, known := (*m)[key]
	if !known {
		o.value, o.err = load()
		(*m)[key] = o
	}
	return o.value, o.err
}
