package policies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// swap has written policies take the place of those that select a subject's restricted pods.
// One that belongs wherever an instance is made goes into every namespace, and into a new one as soon as that is there.
type swap struct {
	cluster *kube.Cluster
	// theirs were taken out.
	theirs kube.Objects
	// following lasts while new namespaces get their policies.
	following context.Context
	stop      context.CancelCauseFunc

	mutex sync.Mutex
	// ours are in each of the namespaces. They are the written ones, less any rule that is taken away.
	written, ours derive.Set
	namespaces    []string
}

// selecting lists the policies that bear on any of some pods.
func (s *swap) selecting(ctx context.Context, pods []netpol.Endpoint) (found kube.Objects, err error) {
	for _, kind := range [][2]string{{"networking.k8s.io/v1", "NetworkPolicy"}, {"cilium.io/v2", "CiliumNetworkPolicy"}} {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": kind[0], "kind": kind[1] + "List"}}
		if err := s.cluster.List(ctx, list); kube.IgnoreAbsent(err) != nil {
			return nil, err
		}
		for _, policy := range list.Items {
			alone := netpol.Of(netpol.Cilium, &policy)
			if slices.ContainsFunc(pods, func(pod netpol.Endpoint) bool { return bearsOn(alone, pod) }) {
				found = append(found, &policy)
			}
		}
	}
	return found, nil
}

func bearsOn(policy netpol.Policies, pod netpol.Endpoint) bool {
	openings, unread := policy.Openings(pod)
	everything := netpol.Between(netpol.Anyone(), netpol.AllPorts())
	untouched := func(one netpol.Opening) bool { return one.Rule == nil && everything.Minus(one.Traffic).Empty() }
	return len(unread) > 0 || len(openings) != 2 || !untouched(openings[0]) || !untouched(openings[1])
}

func named(like *unstructured.Unstructured) func(*unstructured.Unstructured) bool {
	return func(other *unstructured.Unstructured) bool { return kube.Describe(other) == kube.Describe(like) }
}

// begin takes out the policies of some pods, and puts the written ones in until end.
func (s *swap) begin(ctx context.Context, written derive.Set, pods []netpol.Endpoint) (err error) {
	s.following, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if s.theirs, err = s.selecting(ctx, pods); err != nil {
		return err
	}
	if err := s.cluster.Uninstall(ctx, s.theirs...); err != nil {
		return err
	}
	s.written, s.ours = written, written
	err = kube.Follow(s.following, s.stop, s.cluster, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) {
		var err error
		switch {
		case namespace.DeletionTimestamp != nil:
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.namespaces = slices.DeleteFunc(s.namespaces, func(name string) bool { return name == namespace.Name })
		// A witness's namespace could not be removed with a policy in it.
		case !kube.IsWireproofs(namespace) || written.Names(namespace.Name):
			err = s.enter(s.following, namespace.Name)
		}
		if err != nil {
			s.stop(err)
		}
	})
	return errors.Join(err, context.Cause(s.following))
}

// enter puts ours in a namespace. It never overwrites a policy that it has not saved.
func (s *swap) enter(ctx context.Context, namespace string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if slices.Contains(s.namespaces, namespace) {
		return nil
	}
	policies := s.ours.In(namespace).Objects()
	for _, policy := range policies {
		if s.cluster.Get(ctx, client.ObjectKeyFromObject(policy), policy.DeepCopy()) == nil {
			return fmt.Errorf("%s is there, and is for other pods: rename the contract or the party", kube.Describe(policy))
		}
	}
	s.namespaces = append(s.namespaces, namespace)
	return s.install(ctx, policies)
}

// install passes over a namespace that has just been deleted.
func (s *swap) install(ctx context.Context, policies kube.Objects) error {
	err := s.cluster.Install(ctx, policies...)
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

// open makes a namespace with ours in it.
func (s *swap) open(ctx context.Context, namespace *unstructured.Unstructured) error {
	if err := s.cluster.Install(ctx, namespace); err != nil {
		return err
	}
	return s.enter(ctx, namespace.GetName())
}

// has reports whether a namespace is there, with ours in it.
func (s *swap) has(namespace string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Contains(s.namespaces, namespace)
}

// placed returns a set as it would be in the cluster.
func (s *swap) placed(set derive.Set) derive.Set {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return set.In(s.namespaces...)
}

// change replaces ours.
func (s *swap) change(ctx context.Context, to derive.Set) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, namespace := range s.namespaces {
		wanted := to.In(namespace).Objects()
		gone := slices.DeleteFunc(s.ours.In(namespace).Objects(), func(policy *unstructured.Unstructured) bool {
			return slices.ContainsFunc(wanted, named(policy))
		})
		err = errors.Join(err, s.install(ctx, wanted), s.cluster.Uninstall(ctx, gone...))
	}
	s.ours = to
	return err
}

// check says if some pods are no longer under just ours, so that what was seen says nothing of them.
func (s *swap) check(ctx context.Context, pods []netpol.Endpoint) error {
	if err := context.Cause(s.following); err != nil {
		return fmt.Errorf("a new namespace may have lacked the written policies: %w", err)
	}
	now, err := s.selecting(ctx, pods)
	if err != nil {
		return err
	}
	ours := s.placed(s.ours).Objects()
	for _, policy := range now {
		if !slices.ContainsFunc(ours, named(policy)) {
			return fmt.Errorf("%s has appeared beside the written policies: turn off the operator's own, or leave it out of the command", kube.Describe(policy))
		} else if policy.GetGeneration() > 1 {
			return fmt.Errorf("the operator or the command has changed %s", kube.Describe(policy))
		}
	}
	for _, policy := range ours {
		alone := netpol.Of(netpol.Cilium, policy)
		if !slices.ContainsFunc(now, named(policy)) && slices.ContainsFunc(pods, func(pod netpol.Endpoint) bool { return bearsOn(alone, pod) }) {
			return fmt.Errorf("the operator or the command has changed or deleted %s", kube.Describe(policy))
		}
	}
	return nil
}

// end takes out every written policy, whichever of them are in, and puts the subject's own back.
func (s *swap) end(ctx context.Context) error {
	s.stop(nil)
	err := s.cluster.Uninstall(ctx, s.placed(s.written).Objects()...)
	for _, policy := range s.theirs {
		policy.SetResourceVersion("")
		policy.SetUID("")
		// Its namespace may have gone with the command.
		err = errors.Join(err, client.IgnoreNotFound(client.IgnoreAlreadyExists(s.cluster.Create(ctx, policy))))
	}
	return err
}
