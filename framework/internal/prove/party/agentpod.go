package party

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// AgentContainer is the name of the agent's container in a stand-in, in a witness and on a node.
const AgentContainer = "agent"

// Restricted is the security context of every agent in a pod's network. It meets restricted Pod Security.
func Restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}

func agentPod(key client.ObjectKey, image, node string, ports []corev1.ContainerPort) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Spec: corev1.PodSpec{
			NodeName:                      node,
			AutomountServiceAccountToken:  new(false),
			TerminationGracePeriodSeconds: new(int64(1)),
			Containers: []corev1.Container{{
				Name: AgentContainer, Image: image, Args: []string{"idle"}, Ports: ports, SecurityContext: Restricted(),
			}},
		},
	}
}

// lacksServiceAccount tells the refusal of a pod in a new namespace, which gets its account a moment later.
// The admission plugin gives it no status of its own.
func lacksServiceAccount(err error) bool { return strings.Contains(err.Error(), "service account") }

// workers returns the nodes that agents' pods go on.
func workers(ctx context.Context, cluster *kube.Cluster) ([]string, error) {
	var nodes corev1.NodeList
	if err := cluster.List(ctx, &nodes); err != nil {
		return nil, err
	}
	var all, workers []string
	for _, node := range nodes.Items {
		all = append(all, node.Name)
		if _, isControlPlane := node.Labels[controlPlaneLabel]; !isControlPlane {
			workers = append(workers, node.Name)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the cluster at %s has no node", cluster.Config.Host)
	}
	if len(workers) == 0 {
		return all, nil
	}
	return workers, nil
}
