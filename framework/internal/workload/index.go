package workload

import (
	"context"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// Index is the namespaces, workloads and Services of a cluster or a dump, each read once. It is not safe for concurrent use.
type Index struct {
	client.Reader
	// Namespaces are all that anything is known of, and Objects holds the Namespace objects among them.
	Namespaces []string
	Objects    map[string]*corev1.Namespace

	workloads Memo[Namespace]
	services  Memo[[]corev1.Service]

	everyService Memo[serviceIndex]
	bySelector   Memo[netpol.Index]
	roster       Memo[netpol.Roster]
	selected     Memo[[]string]
	byPodLabel   Memo[map[label][]string]
}

// NewIndex reads the namespaces. The rest is read when it is asked for.
func NewIndex(ctx context.Context, reader client.Reader) (*Index, error) {
	var list corev1.NamespaceList
	if err := kube.IgnoreNotCollected(reader.List(ctx, &list)); err != nil {
		return nil, err
	}
	x := &Index{Reader: reader, Objects: map[string]*corev1.Namespace{}}
	for i := range list.Items {
		x.Objects[list.Items[i].Name] = &list.Items[i]
	}
	x.Namespaces = slices.Sorted(maps.Keys(x.Objects))
	return x, nil
}

// Labels returns a namespace's labels, if its object is there.
func (x *Index) Labels(namespace string) (labels map[string]string, known bool) {
	if object := x.Objects[namespace]; object != nil {
		return object.Labels, true
	}
	return nil, false
}

// Workloads returns those of a namespace, with its labels.
func (x *Index) Workloads(ctx context.Context, namespace string) (Namespace, error) {
	return x.workloads.Get(namespace, func() (Namespace, error) {
		all, err := List(ctx, x.Reader, namespace)
		for _, w := range all {
			w.NamespaceLabels, _ = x.Labels(namespace)
			for i := range w.Numbered {
				w.Numbered[i].NamespaceLabels = w.NamespaceLabels
			}
		}
		return NewNamespace(all), err
	})
}

// Services returns those of a namespace.
func (x *Index) Services(ctx context.Context, namespace string) ([]corev1.Service, error) {
	return x.services.Get(namespace, func() ([]corev1.Service, error) {
		var list corev1.ServiceList
		err := x.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	})
}

// Service returns one by name, or nil.
func (x *Index) Service(ctx context.Context, key client.ObjectKey) (*corev1.Service, error) {
	services, err := x.Services(ctx, key.Namespace)
	if at := slices.IndexFunc(services, func(service corev1.Service) bool { return service.Name == key.Name }); at >= 0 {
		return &services[at], nil
	}
	return nil, err
}

// Memo remembers outcomes by key. Its zero value is ready to use.
type Memo[T any] map[string]func() (T, error)

// Get calls load only the first time that it is given a key.
func (m *Memo[T]) Get(key string, load func() (T, error)) (T, error) {
	if *m == nil {
		*m = Memo[T]{}
	}
	if (*m)[key] == nil {
		(*m)[key] = sync.OnceValues(load)
	}
	return (*m)[key]()
}
