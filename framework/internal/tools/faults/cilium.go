package faults

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/ciliumapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// cilium changes and watches how Cilium enforces policy.
type cilium struct {
	ciliumapi.Agents
	cluster *kube.Cluster
}

func connectCilium(ctx context.Context, cluster *kube.Cluster) (*cilium, error) {
	agents, err := ciliumapi.Connect(ctx, cluster)
	return &cilium{agents, cluster}, err
}

// enforce sets the mode of policy enforcement, and waits until it holds.
func (c *cilium) enforce(ctx context.Context, mode string) error {
	err := c.Each(ctx, func(ctx context.Context, node ciliumapi.Agent) error {
		ctx, cancel := context.WithTimeout(ctx, policyRealised)
		defer cancel()
		_, err := node.Call(ctx, http.MethodPatch, "/config", fmt.Sprintf(`{"policy-enforcement": %q}`, mode))
		return err
	})
	if err != nil {
		return err
	}
	return c.catchUp(ctx)
}

// catchUp waits until every pod is under the policies as they are now. Cilium does not say which version of
// a policy it holds, but it reads changes in order: once it has a new policy, it has all that came before.
func (c *cilium) catchUp(ctx context.Context) error {
	marker := &networkingv1.NetworkPolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: party.NodeAgentNamespace, GenerateName: "marker-"},
		Spec:       networkingv1.NetworkPolicySpec{Ingress: []networkingv1.NetworkPolicyIngressRule{{}}},
	}
	if err := c.cluster.Create(ctx, marker); err != nil {
		return err
	}
	err := c.Each(ctx, func(ctx context.Context, node ciliumapi.Agent) error {
		revision, err := awaitPolicy(ctx, node, marker.Name)
		if err != nil {
			return err
		}
		return awaitRevision(ctx, node, revision)
	})
	return errors.Join(err, c.cluster.Delete(context.WithoutCancel(ctx), marker))
}

func awaitPolicy(ctx context.Context, node ciliumapi.Agent, name string) (int64, error) {
	var held struct {
		Policy   string
		Revision int64
	}
	err := wait.For(ctx, policyRealised, func(ctx context.Context) error {
		if err := node.Get(ctx, "/policy", &held); err != nil || strings.Contains(held.Policy, name) {
			return err
		}
		return fmt.Errorf("it has not read the policy %s", name)
	})
	return held.Revision, err
}

func awaitRevision(ctx context.Context, node ciliumapi.Agent, revision int64) error {
	return wait.For(ctx, policyRealised, func(ctx context.Context) error {
		var endpoints []struct {
			ID     int
			Status struct {
				Policy struct {
					Realized struct {
						Revision int64 `json:"policy-revision"`
					}
				}
			}
		}
		if err := node.Get(ctx, "/endpoint", &endpoints); err != nil {
			return err
		}
		for _, endpoint := range endpoints {
			if at := endpoint.Status.Policy.Realized.Revision; at < revision {
				return fmt.Errorf("endpoint %d is at policy revision %d, short of %d", endpoint.ID, at, revision)
			}
		}
		return nil
	})
}
