package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// startNodeAgents records each node on which the agent does not start. Only if it starts on none does that end the run.
func (e *Existing) startNodeAgents(ctx context.Context) error {
	objects, err := e.nodeAgents(ctx)
	if err != nil {
		return err
	}
	var pods []*corev1.Pod
	for _, object := range objects {
		if pod, is := object.(*corev1.Pod); is {
			pods = append(pods, pod)
		} else if err := e.Kube.Make(ctx, object); err != nil {
			return err
		}
	}
	failures := make([]error, len(pods))
	var group sync.WaitGroup
	for i, pod := range pods {
		e.Kube.Run.Mark(pod)
		group.Go(func() { failures[i] = party.StartPod(ctx, e.Kube, pod, wait.AgentRunning) })
	}
	group.Wait()
	if len(pods) > 0 && !slices.Contains(failures, nil) {
		return failures[0]
	}
	e.Kube.Run.Unfit = map[string]string{}
	for i, pod := range pods {
		if failures[i] == nil {
			continue
		}
		e.Kube.Run.Unfit[pod.Spec.NodeName] = failures[i].Error()
		e.Log.Sayf("warning: going on without the node %s: %v", pod.Spec.NodeName, failures[i])
		// Between two crashes it would pass for an agent.
		if err := e.Kube.Delete(ctx, pod, client.GracePeriodSeconds(0)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// nodeAgents returns what runs an agent on each node of an existing cluster. They are bare pods, since a DaemonSet's can have no deadline.
func (e *Existing) nodeAgents(ctx context.Context) (wanted []client.Object, err error) {
	if e.Kube.Run.Confined() {
		return nil, nil
	}
	objects, err := addons.NodeAgents(e.Access.AgentImage).Objects()
	if err != nil {
		return nil, err
	}
	var set appsv1.DaemonSet
	for _, object := range objects {
		switch object.GetKind() {
		case "DaemonSet":
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &set)
		case "Namespace":
			if err = e.Kube.Get(ctx, client.ObjectKeyFromObject(object), &corev1.Namespace{}); err != nil {
				wanted, err = append(wanted, object), client.IgnoreNotFound(err)
			}
		default:
			object.SetName(e.Kube.Run.Name(object.GetName()))
			wanted = append(wanted, object)
		}
		if err != nil {
			return nil, err
		}
	}
	spec := set.Spec.Template.Spec
	// Whatever else runs on a user's node must not reach an agent that is root.
	spec.Containers[0].Args = []string{"idle"}
	// A full node would refuse a pod that requests anything.
	spec.Containers[0].Resources = corev1.ResourceRequirements{}
	// Root and the node's folder are only for Hubble.
	if _, err := e.Kube.RESTMapper().RESTMapping(schema.GroupKind{Group: "cilium.io", Kind: "CiliumEndpoint"}); meta.IsNoMatchError(err) {
		spec.Volumes, spec.Containers[0].VolumeMounts, spec.Containers[0].SecurityContext = nil, nil, party.Restricted()
	} else if err != nil {
		return nil, err
	}
	var nodes corev1.NodeList
	err = e.Kube.List(ctx, &nodes)
	for i, node := range nodes.Items {
		spec.NodeName = node.Name
		if party.CanRunAgent(&node) {
			name := e.Kube.Run.Name(fmt.Sprintf("%s-%d", set.Name, i))
			wanted = append(wanted, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: name, Labels: maps.Clone(set.Spec.Template.Labels)},
				Spec:       *spec.DeepCopy(),
			})
		}
	}
	return wanted, err
}
