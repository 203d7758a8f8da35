package names

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Lookup is a pod's question for a name outside the cluster.
type Lookup struct {
	// Pod is nil if it is on the host network, or was gone before its address showed.
	Pod  *corev1.Pod
	Name string
}

type lookup struct {
	from netip.Addr
	name string
}

func (r *Resolver) record(ctx context.Context, one lookup) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case r.lookups[one] != nil:
	case len(r.lookups) == mostNames:
		r.fault = fmt.Errorf("more than %d different lookups were made", mostNames)
	default:
		r.lookups[one] = sync.OnceValue(func() *corev1.Pod { return r.podAt(ctx, one.from) })
		// The pod may not last until it is asked for.
		go r.lookups[one]()
	}
}

// podAt waits, since a pod runs before its status has its address. One that has ended keeps an address that may be another's by now.
func (r *Resolver) podAt(ctx context.Context, address netip.Addr) (found *corev1.Pod) {
	_ = wait.For(ctx, wait.Propagated, func(ctx context.Context) error {
		var pods corev1.PodList
		err := r.cluster.List(ctx, &pods)
		for _, pod := range pods.Items {
			isLatest := found == nil || found.CreationTimestamp.Before(&pod.CreationTimestamp)
			if isLatest && slices.Contains(netpol.PodAddresses(&pod), address.String()) {
				found = &pod
			}
		}
		if found == nil {
			return errors.Join(err, errors.New("no pod has the address "+address.String()))
		}
		return nil
	})
	if found != nil && found.Spec.HostNetwork {
		return nil
	}
	return found
}

// Lookups returns those so far, by name. An error beside them says why some may be missing.
func (r *Resolver) Lookups() (all []Lookup, missing error) {
	if r == nil {
		return nil, nil
	}
	r.mutex.Lock()
	lookups, missing := maps.Clone(r.lookups), r.fault
	r.mutex.Unlock()
	for one, pod := range lookups {
		all = append(all, Lookup{pod(), one.name})
	}
	slices.SortFunc(all, func(a, b Lookup) int { return cmp.Compare(a.Name, b.Name) })
	return all, missing
}

// Forget drops the lookups so far.
func (r *Resolver) Forget() {
	if r != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		clear(r.lookups)
	}
}

// Explain adds to a subject's failure, if names were looked up, that they got no real answer.
func (r *Resolver) Explain(err error) error {
	if r == nil || err == nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var asked []string
	for one := range r.lookups {
		asked = append(asked, one.name)
	}
	slices.Sort(asked)
	if len(asked) == 0 {
		return err
	}
	return fmt.Errorf("%w\nwireproof's own outside host played %s: it accepts a connection, and gives no real answer. "+
		"An operator that needs one cannot work here: point it at a server in the cluster, or use an existing cluster with --kubeconfig",
		err, prose.List(prose.Distinct(asked), "and"))
}
