package party

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// AgentContainer is the name of the agent's container in a stand-in, in a witness and on a node.
const AgentContainer = "agent"

const listenCommand = "listen"

// AgentListens reports whether a member's agent takes streams on its pod's loopback.
func (m *Member) AgentListens() bool {
	return (m.Kind == StandInPod || m.Kind == Node) && slices.Contains(m.Pod.Spec.Containers[0].Args, listenCommand)
}

// Restricted is the security context of an agent that is not root. It meets restricted Pod Security.
func Restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}

// agentPod is a stand-in or a witness. It may wear a real workload's labels, so it is never Ready: no Service sends it traffic.
func agentPod(run *kube.Run, namespace *corev1.Namespace, name, image, node string, ports []corev1.ContainerPort) *corev1.Pod {
	// A port-forward is far cheaper than an exec, but in someone else's cluster it would take one more right.
	// A request keeps busy neighbours from starving the agent, but there a full node or a quota would refuse it.
	command, cpu := listenCommand, resource.MustParse("10m")
	if run != nil {
		command, cpu = "idle", resource.Quantity{}
	}
	security := Restricted()
	start, _, _ := strings.Cut(strings.Replace(namespace.Annotations[openShiftUIDs], "-", "/", 1), "/")
	if user, err := strconv.ParseInt(start, 10, 64); err == nil && user > 0 {
		security.RunAsUser = &user
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: name},
		Spec: corev1.PodSpec{
			NodeName:                      node,
			AutomountServiceAccountToken:  new(false),
			TerminationGracePeriodSeconds: new(int64(1)),
			ReadinessGates:                []corev1.PodReadinessGate{{ConditionType: kube.NeverReady}},
			// CRI-O keeps the ports below 1024 from a canary otherwise. Pod Security and OpenShift count this sysctl as safe.
			SecurityContext: &corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"}}},
			Containers: []corev1.Container{{
				Name: AgentContainer, Image: image, Args: []string{command}, Ports: ports, SecurityContext: security,
				// An autoscaler stops working if a pod that its target selects states no request.
				Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: cpu, corev1.ResourceMemory: resource.Quantity{}}},
			}},
		},
	}
}

// giveController keeps any workload from adopting a pod. In an existing cluster, Make gives it the run's anchor.
func giveController(run *kube.Run, pod *corev1.Pod, namespace *corev1.Namespace) {
	if run == nil {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID, Controller: new(true)}}
	}
}

// started returns nil once a pod's agent runs, and the pod is Ready if it is ever to be. Its error is final if that cannot happen.
func started(pod *corev1.Pod) error {
	key := client.ObjectKeyFromObject(pod)
	agentRuns := slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.Name == AgentContainer && status.State.Running != nil
	})
	if agentRuns && (workload.IsReady(pod) || kube.IsNeverReady(pod) && workload.IsRunning(pod)) {
		return nil
	}
	if cause := kube.CannotStart(pod); cause != "" || pod.Status.Phase == corev1.PodFailed {
		return wait.Final(fmt.Errorf("the pod %s cannot start: %s", key, cmp.Or(cause, pod.Status.Message)))
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return fmt.Errorf("the pod %s is not scheduled: %s", key, condition.Message)
		}
	}
	return fmt.Errorf("the pod %s is %s", key, pod.Status.Phase)
}

// StartPod creates a pod of the agent's, waits until the agent runs, and fills the pod in. The pod must have the run's marks.
// One that does not start where the scheduler put it is moved.
func StartPod(ctx context.Context, cluster *kube.Cluster, pod *corev1.Pod, timeout time.Duration) error {
	wanted := pod.DeepCopy()
	if err := createPod(ctx, cluster, pod); err != nil {
		return err
	}
	err := wait.For(ctx, timeout, func(ctx context.Context) error {
		if err := cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		return started(pod)
	})
	if err == nil || ctx.Err() != nil || !moveOff(wanted, pod.Spec.NodeName) {
		return err
	}
	if failed := cluster.Delete(ctx, pod, client.GracePeriodSeconds(0)); failed != nil {
		return errors.Join(err, failed)
	}
	*pod = *wanted
	if StartPod(ctx, cluster, pod, timeout) != nil {
		return err
	}
	return nil
}

// keepOutOfMeshes asks Istio, with sidecars or ambient, Kuma, Linkerd and Consul to leave a pod alone. No probe relies on it.
// A label that the pod is meant to wear stays as it is.
func keepOutOfMeshes(pod *corev1.Pod) {
	pod.Labels = labels.Merge(labels.Set{
		"sidecar.istio.io/inject":   "false",
		"istio.io/dataplane-mode":   "none",
		"kuma.io/sidecar-injection": "disabled",
	}, pod.Labels)
	pod.Annotations = labels.Merge(pod.Annotations, labels.Set{
		"linkerd.io/inject":                   "disabled",
		"consul.hashicorp.com/connect-inject": "false",
	})
}

// createPod first waits for the pod's ServiceAccount, which a new namespace gets a moment later. A confined run makes no namespace.
func createPod(ctx context.Context, cluster *kube.Cluster, pod *corev1.Pod) error {
	if cluster.Run != nil {
		keepOutOfMeshes(pod)
		keepToFitNodes(cluster.Run, pod)
	}
	if err := cluster.GivePullSecret(ctx, pod); err != nil {
		return err
	}
	return wait.For(ctx, wait.PodsPresent, func(ctx context.Context) error {
		if !cluster.Run.Confined() {
			account := client.ObjectKey{Namespace: pod.Namespace, Name: cmp.Or(pod.Spec.ServiceAccountName, "default")}
			if err := cluster.Get(ctx, account, &corev1.ServiceAccount{}); err != nil {
				return err
			}
		}
		return wait.Final(cluster.Create(ctx, pod))
	})
}
