package faults

import (
	"bytes"
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/manifests"
)

// nodeAction carries out an action of node.sh on a pod's node, for that pod's container.
func nodeAction(action string, values ...string) step {
	return func(ctx context.Context, r *campaign, pod *corev1.Pod) error {
		script, err := manifests.Files.ReadFile("faults/node.sh")
		if err != nil {
			return err
		}
		_, container, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
		arguments := append([]string{"exec", "--interactive", pod.Spec.NodeName, "bash", "-s", action, container}, values...)
		command := process.Command(ctx, r.cluster.Kind.State.Engine.Program, arguments...)
		command.Stdin = bytes.NewReader(script)
		_, err = process.Output(command)
		return err
	}
}
