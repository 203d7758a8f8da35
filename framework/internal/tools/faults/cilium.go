package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const ciliumSocket = "/var/run/cilium/cilium.sock"

// cilium talks to Cilium's agent on each node.
type cilium struct {
	cluster *kube.Cluster
	nodes   []ciliumNode
}

type ciliumNode struct {
	name   string
	client *http.Client
}

func connectCilium(ctx context.Context, cluster *kube.Cluster) (*cilium, error) {
	agents, err := party.NodeAgents(ctx, cluster)
	connected := &cilium{cluster: cluster}
	for name, pod := range agents {
		relay := func(context.Context, string, string) (net.Conn, error) {
			return cluster.Exec(kube.Container{Pod: client.ObjectKeyFromObject(pod), Name: party.AgentContainer}, probe.AgentPath, "relay", ciliumSocket)
		}
		connected.nodes = append(connected.nodes, ciliumNode{name, &http.Client{Transport: &http.Transport{DialContext: relay}}})
	}
	return connected, err
}

func (c *cilium) close() {
	for _, node := range c.nodes {
		node.client.CloseIdleConnections()
	}
}

func (c *cilium) onEachNode(ctx context.Context, do func(context.Context, ciliumNode) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, node := range c.nodes {
		group.Go(func() error {
			if err := do(ctx, node); err != nil {
				return fmt.Errorf("the Cilium agent on %s: %w", node.name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (n ciliumNode) call(ctx context.Context, method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost/v1"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := n.client.Do(request)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s %s", method, path, response.Status, answer)
	}
	return answer, errors.Join(err, response.Body.Close())
}

func (n ciliumNode) get(ctx context.Context, path string, into any) error {
	answer, err := n.call(ctx, http.MethodGet, path, "")
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

// enforce sets the mode of policy enforcement, and waits until it holds.
func (c *cilium) enforce(ctx context.Context, mode string) error {
	err := c.onEachNode(ctx, func(ctx context.Context, node ciliumNode) error {
		ctx, cancel := context.WithTimeout(ctx, policyRealised)
		defer cancel()
		_, err := node.call(ctx, http.MethodPatch, "/config", fmt.Sprintf(`{"policy-enforcement": %q}`, mode))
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
	err := c.onEachNode(ctx, func(ctx context.Context, node ciliumNode) error {
		revision, err := node.awaitPolicy(ctx, marker.Name)
		if err != nil {
			return err
		}
		return node.awaitRevision(ctx, revision)
	})
	return errors.Join(err, c.cluster.Delete(context.WithoutCancel(ctx), marker))
}

func (n ciliumNode) awaitPolicy(ctx context.Context, name string) (int64, error) {
	var held struct {
		Policy   string
		Revision int64
	}
	err := wait.For(ctx, policyRealised, func(ctx context.Context) error {
		if err := n.get(ctx, "/policy", &held); err != nil || strings.Contains(held.Policy, name) {
			return err
		}
		return fmt.Errorf("it has not read the policy %s", name)
	})
	return held.Revision, err
}

func (n ciliumNode) awaitRevision(ctx context.Context, revision int64) error {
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
		if err := n.get(ctx, "/endpoint", &endpoints); err != nil {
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
