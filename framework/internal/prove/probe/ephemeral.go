package probe

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// ephemeralAgent returns the name of a running agent container in a real pod.
// Such a container can be neither removed nor restarted, so one is added only when none is alive.
func (s Streams) ephemeralAgent(ctx context.Context, key client.ObjectKey) (name string, err error) {
	added := false
	err = wait.For(ctx, wait.AgentRunning, func(ctx context.Context) error {
		var pod corev1.Pod
		if err := s.Cluster.Get(ctx, key, &pod); err != nil {
			return wait.Final(err)
		}
		var state corev1.ContainerState
		name, state = s.newestAgent(&pod)
		switch {
		case pod.DeletionTimestamp != nil:
			return wait.Final(fmt.Errorf("the pod %s is being replaced", key))
		case state.Running != nil:
			return nil
		case state.Terminated != nil && added:
			return wait.Final(fmt.Errorf("the agent ended at once: %s %s", state.Terminated.Reason, state.Terminated.Message))
		case kube.WillNeverPull(state.Waiting):
			return wait.Final(fmt.Errorf("the agent cannot start: %s", state.Waiting.Message))
		case name != "" && state.Terminated == nil:
			return fmt.Errorf("the container %s has not started: %v", name, state.Waiting)
		}
		pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers, corev1.EphemeralContainer{
			EphemeralContainerCommon: corev1.EphemeralContainerCommon{
				Name:  fmt.Sprintf("wireproof-agent-%d", len(pod.Spec.EphemeralContainers)),
				Image: s.AgentImage, Args: []string{"idle"}, SecurityContext: party.Restricted(),
			},
		})
		err := s.Cluster.SubResource("ephemeralcontainers").Update(ctx, &pod)
		if err != nil && !apierrors.IsConflict(err) {
			return wait.Final(err)
		}
		added = err == nil
		return fmt.Errorf("the agent is being added to %s", key)
	})
	return name, err
}

func (s Streams) newestAgent(pod *corev1.Pod) (string, corev1.ContainerState) {
	for _, container := range slices.Backward(pod.Spec.EphemeralContainers) {
		if container.Image != s.AgentImage {
			continue
		}
		for _, status := range pod.Status.EphemeralContainerStatuses {
			if status.Name == container.Name {
				return container.Name, status.State
			}
		}
		return container.Name, corev1.ContainerState{}
	}
	return "", corev1.ContainerState{}
}
