package faults

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/manifests"
)

// onNodeOf carries out an action of node.sh on a pod's node, for that pod's container.
func (r *campaign) onNodeOf(ctx context.Context, pod *corev1.Pod, action string, values ...string) error {
	script, err := manifests.Files.Open("faults/node.sh")
	if err != nil {
		return err
	}
	defer func() { _ = script.Close() }()
	_, container, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
	arguments := append([]string{"exec", "--interactive", pod.Spec.NodeName, "bash", "-s", action, container}, values...)
	command := process.Command(ctx, r.cluster.Kind.State.Engine.Program, arguments...)
	command.Stdin = script
	_, err = process.Output(command)
	return err
}

// standIn returns the first pod of one of a suite's stand-ins.
func (r *campaign) standIn(ctx context.Context, suite, name string) (*corev1.Pod, error) {
	members, err := party.Directory{Reader: r.cluster.Kube, Contract: r.suites[suite].Contract}.Find(ctx, []string{name})
	if err != nil {
		return nil, err
	}
	return members[name][0].Pod, nil
}
