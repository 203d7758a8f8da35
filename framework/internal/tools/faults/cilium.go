package faults

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/ciliumapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// suspendEnforcement returns once no policy is enforced on any pod.
func suspendEnforcement(ctx context.Context, r *campaign, _ *corev1.Pod) error {
	r.suspended = map[ciliumapi.Agent]map[int]string{}
	for _, node := range r.cilium {
		var endpoints []ciliumapi.Endpoint
		if err := node.Get(ctx, "/endpoint", &endpoints); err != nil {
			return err
		}
		r.suspended[node] = map[int]string{}
		for _, one := range endpoints {
			r.suspended[node][one.ID] = one.Status.Policy.Realized.Directions
		}
	}
	return r.cilium.Each(ctx, func(ctx context.Context, node ciliumapi.Agent) error {
		return setEnforcement(ctx, node, "never", func(_ int, directions string) bool { return directions == "none" })
	})
}

// resumeEnforcement returns once each pod is isolated as it was before.
func resumeEnforcement(ctx context.Context, r *campaign, _ *corev1.Pod) error {
	return r.cilium.Each(ctx, func(ctx context.Context, node ciliumapi.Agent) error {
		return setEnforcement(ctx, node, "default", func(id int, directions string) bool {
			before, known := r.suspended[node][id]
			return !known || directions == before
		})
	})
}

func setEnforcement(ctx context.Context, node ciliumapi.Agent, mode string, holds func(id int, directions string) bool) error {
	return node.Configure(ctx, wait.PolicyRealised, fmt.Sprintf(`{"policy-enforcement": %q}`, mode), func(one ciliumapi.Endpoint) error {
		if directions := one.Status.Policy.Realized.Directions; !holds(one.ID, directions) {
			return fmt.Errorf("endpoint %d still enforces %q in the mode %s", one.ID, directions, mode)
		}
		return nil
	})
}

// catchUp waits until every pod is under the policies as they are now. Cilium does not say which version of
// a policy it holds, but it reads changes in order: once it has a new policy, it has all that came before.
func catchUp(ctx context.Context, cluster *kube.Cluster, cilium ciliumapi.Agents) error {
	marker := &networkingv1.NetworkPolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: party.NodeAgentNamespace, GenerateName: "marker-"},
		Spec:       networkingv1.NetworkPolicySpec{Ingress: []networkingv1.NetworkPolicyIngressRule{{}}},
	}
	if err := cluster.Create(ctx, marker); err != nil {
		return err
	}
	err := cilium.Each(ctx, func(ctx context.Context, node ciliumapi.Agent) error { return awaitPolicy(ctx, node, marker.Name) })
	return errors.Join(err, cluster.Delete(context.WithoutCancel(ctx), marker))
}

// awaitPolicy waits until a node has read a policy, and each of its endpoints has that revision.
func awaitPolicy(ctx context.Context, node ciliumapi.Agent, name string) error {
	var held struct {
		Policy   string
		Revision int64
	}
	err := wait.For(ctx, wait.PolicyRealised, func(ctx context.Context) error {
		if err := node.Get(ctx, "/policy", &held); err != nil || strings.Contains(held.Policy, name) {
			return err
		}
		return fmt.Errorf("it has not read the policy %s", name)
	})
	if err != nil {
		return err
	}
	return node.AwaitEndpoints(ctx, wait.PolicyRealised, func(one ciliumapi.Endpoint) error {
		if at := one.Status.Policy.Realized.Revision; at < held.Revision {
			return fmt.Errorf("endpoint %d is at policy revision %d, short of %d", one.ID, at, held.Revision)
		}
		return nil
	})
}
