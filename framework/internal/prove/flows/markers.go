package flows

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const dialEnds = 2 * time.Second

// Marker is a port that a node calls on its own pods, which no policy stops and no contract lists.
type Marker int32

// The markers at the two ends of a recording. They lie above the ports that Linux gives to clients.
const (
	Opening Marker = 61001
	Closing Marker = 61002
)

// Mark sends a packet to each pod of some namespaces until Hubble has shown it arrive. That shows that the pod's flows are reported,
// and that all earlier ones have come through.
func (r *Recorder) Mark(ctx context.Context, marker Marker, deadline time.Duration, namespaces ...string) error {
	port := contract.TCP(int32(marker))
	return wait.For(ctx, deadline, func(ctx context.Context) (unseen error) {
		if lost := r.Lost(); len(lost) > 0 {
			return wait.Final(errors.New(lost[0]))
		}
		for _, namespace := range namespaces {
			var pods corev1.PodList
			if err := r.cluster.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
				return err
			}
			for _, pod := range slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
				return pod.Spec.HostNetwork || pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil || r.delivered(&pod, port)
			}) {
				r.Answers(ctx, &pod, port)
				unseen = fmt.Errorf("a packet from the node %s to its pod %s/%s does not show in Hubble", pod.Spec.NodeName, pod.Namespace, pod.Name)
			}
		}
		return unseen
	})
}

func (r *Recorder) delivered(pod *corev1.Pod, port contract.Port) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for packet, fate := range r.log {
		if fate.delivered && packet.port == port && packet.to.pod == client.ObjectKeyFromObject(pod) {
			return true
		}
	}
	return false
}

// Answers reports whether a pod takes a TCP connection from its own node.
func (r *Recorder) Answers(ctx context.Context, pod *corev1.Pod, port contract.Port) (answered bool) {
	address, err := netip.ParseAddr(pod.Status.PodIP)
	if agent := r.agents[pod.Spec.NodeName]; agent != nil && err == nil {
		dial := agentapi.Dial{To: agentapi.Socket{Network: "tcp", Address: netip.AddrPortFrom(address, uint16(port.Number))}}
		_, _ = agent.Ask(ctx, agentapi.Request{Dials: []agentapi.Dial{dial}, Timeout: dialEnds}, func(outcome agentapi.Outcome) {
			answered = outcome.Ending == agentapi.Answered
		})
	}
	return answered
}
