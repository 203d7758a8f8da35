package party

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// CanRunAgent reports whether a node is Ready, and runs Linux.
func CanRunAgent(node *corev1.Node) bool {
	return node.Labels[corev1.LabelOSStable] != "windows" && slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	})
}

// Architectures are those that the agent's image is made for, unless another is asked for.
var Architectures = []string{"amd64", "arm64"}

// withoutAgent is the member for a node of an existing cluster that has no agent. Only what the node itself is excuses that.
func withoutAgent(run *kube.Run, party string, node *corev1.Node) []*Member {
	arch := node.Status.NodeInfo.Architecture
	switch {
	case !CanRunAgent(node):
		return Absent(party, "the node "+node.Name+" is not Ready, or does not run Linux")
	case run.Unfit[node.Name] != "" && !slices.Contains(Architectures, arch):
		return Absent(party, "the node "+node.Name+" is "+arch+", which the agent's image is not made for")
	}
	return lacking(party, "no agent runs on the node "+node.Name+": "+cmp.Or(run.Unfit[node.Name], "it has stopped, or the node is new"))
}

// keepToFitNodes keeps a pod that the scheduler places off the nodes that are known not to run the agent.
func keepToFitNodes(run *kube.Run, pod *corev1.Pod) {
	if pod.Spec.NodeName != "" {
		return
	}
	pod.Spec.NodeSelector = map[string]string{corev1.LabelOSStable: string(corev1.Linux)}
	for _, node := range slices.Sorted(maps.Keys(run.Unfit)) {
		avoid(pod, node)
	}
}

// mostMoves tells a bad node from an image that runs nowhere.
const mostMoves = 2

// moveOff changes a pod that is to be created again, so that it avoids a node. It reports false if that will not help.
func moveOff(pod *corev1.Pod, node string) bool {
	return pod.Spec.NodeName == "" && node != "" && avoid(pod, node) <= mostMoves
}

// avoid returns how many nodes the pod now avoids.
func avoid(pod *corev1.Pod, node string) int {
	if pod.Spec.Affinity == nil {
		required := &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1)}
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	}
	term := &pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0]
	other := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpNotIn, Values: []string{node}}
	term.MatchFields = append(term.MatchFields, other)
	return len(term.MatchFields)
}

// takesAnyPod is false for a node that is cordoned, or set aside by a taint.
func takesAnyPod(node *corev1.Node) bool {
	return CanRunAgent(node) && !node.Spec.Unschedulable &&
		!slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule })
}

// workers returns the nodes that agents' pods go on. They are two at most, so that some pods share a node and some do not.
func workers(ctx context.Context, cluster *kube.Cluster) ([]string, error) {
	var nodes corev1.NodeList
	if err := cluster.List(ctx, &nodes); err != nil {
		return nil, err
	}
	var all, workers []string
	for _, node := range nodes.Items {
		if cluster.Run != nil && (!takesAnyPod(&node) || cluster.Run.Unfit[node.Name] != "") {
			continue
		}
		all = append(all, node.Name)
		if workload.RoleOf(&node) == contract.Workers {
			workers = append(workers, node.Name)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the cluster at %s has no node that runs the agent, and is neither cordoned nor tainted", cluster.Config.Host)
	}
	// Some clusters have one worker, and a control plane that takes pods too.
	if len(workers) == 0 || (len(workers) == 1 && cluster.Run != nil) {
		workers = all
	}
	return workers[:min(2, len(workers))], nil
}
