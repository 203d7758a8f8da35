package flows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/ciliumapi"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

const dialEnds = 2 * time.Second

// A marker is a packet from a node to one of its pods, which no policy stops. Hubble keeps a node's events in order, so one that
// is seen has all earlier ones before it. The ports lie above those that Linux gives to clients.
const (
	opening int32 = 61001 + iota
	closing
	afterInterval
	afterNews
)

func isMarker(port contract.Port) bool {
	return port == contract.TCP(port.Number) && opening <= port.Number && port.Number <= afterNews
}

// mark is a marker that a node's Hubble has shown.
type mark struct {
	node string
	port contract.Port
}

// Begin makes sure that the flows of each pod are reported from now on.
func (r *Recorder) Begin(ctx context.Context) error {
	err := ciliumapi.OnEach(ctx, r.cluster, func(ctx context.Context, agent ciliumapi.Agent) error {
		interval, err := agent.LossInterval(ctx)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.lossInterval = max(r.lossInterval, interval)
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("it is not known how late Hubble tells of lost flows: %w", err)
	case r.lossInterval > wait.Scaled(wait.FlowsShown):
		return fmt.Errorf("lost flows would go unnoticed: hubble-lost-event-send-interval is %s, which is too long to wait out", r.lossInterval)
	}
	if err = r.mark(ctx, opening, nil); err != nil && r.lost() == nil {
		return fmt.Errorf("%w\nCilium must report forwarded packets, as it does with bpf.events.trace.enabled", err)
	}
	return err
}

// End returns the connections since Begin. An error beside them says why some may be missing,
// of the subject's namespaces or of its operands.
func (r *Recorder) End(ctx context.Context, operands []*corev1.Pod) ([]Connection, error) {
	missing := r.awaitNewsOfLoss(ctx, r.nodesOf(operands))
	connections, err := r.Connections(ctx)
	return connections, errors.Join(missing, err)
}

// awaitNewsOfLoss returns nil only if Hubble has had its occasion to tell of a loss, and has told of none. It tells of one when its
// interval has passed and another event comes: before that event if its queue was full, and after it if we had fallen behind.
func (r *Recorder) awaitNewsOfLoss(ctx context.Context, nodes []string) error {
	if err := r.mark(ctx, closing, nodes); err != nil {
		return err
	}
	select {
	case <-time.After(r.lossInterval):
	case <-ctx.Done():
	}
	if err := r.mark(ctx, afterInterval, nodes); err != nil {
		return err
	}
	return r.mark(ctx, afterNews, nodes)
}

// nodesOf returns those on which some operands, or any pods of the subject's namespaces, have run.
func (r *Recorder) nodesOf(operands []*corev1.Pod) []string {
	nodes := sets.New[string]()
	for _, stored := range r.census.pods.Range {
		pod := stored.(*corev1.Pod)
		isOperand := slices.ContainsFunc(operands, func(operand *corev1.Pod) bool { return operand.UID == pod.UID })
		if pod.Status.PodIP != "" && (isOperand || slices.Contains(r.namespaces, pod.Namespace)) {
			nodes.Insert(pod.Spec.NodeName)
		}
	}
	return sets.List(nodes)
}

// mark sends a marker to each pod of the subject's namespaces until Hubble has shown it arrive. Each of some nodes must show one too.
func (r *Recorder) mark(ctx context.Context, marker int32, nodes []string) error {
	port := contract.TCP(marker)
	return wait.For(ctx, wait.FlowsShown, func(ctx context.Context) error {
		running, unseen := workload.RunningPods(ctx, r.cluster, corev1.NamespaceAll)
		running = slices.DeleteFunc(running, func(pod corev1.Pod) bool { return pod.Spec.HostNetwork })
		for _, pod := range running {
			if slices.Contains(r.namespaces, pod.Namespace) && !r.delivered(&pod, port) {
				r.Answers(ctx, &pod, port)
				unseen = fmt.Errorf("a packet from the node %s to its pod %s/%s does not show in Hubble", pod.Spec.NodeName, pod.Namespace, pod.Name)
			}
		}
		for _, node := range nodes {
			if r.hasShown(mark{node, port}) {
				continue
			}
			// A node with no pod left shows the packet leave for another's.
			if at := slices.IndexFunc(running, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node }); len(running) > 0 {
				r.answersNode(ctx, node, &running[max(at, 0)], port)
			}
			unseen = cmp.Or(unseen, fmt.Errorf("a packet from the node %s does not show in its Hubble", node))
		}
		return cmp.Or(wait.Final(r.lost()), unseen)
	})
}

func (r *Recorder) hasShown(marker mark) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.marks.Has(marker)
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
func (r *Recorder) Answers(ctx context.Context, pod *corev1.Pod, port contract.Port) bool {
	return r.answersNode(ctx, pod.Spec.NodeName, pod, port)
}

func (r *Recorder) answersNode(ctx context.Context, node string, pod *corev1.Pod, port contract.Port) (answered bool) {
	address, err := netip.ParseAddr(pod.Status.PodIP)
	if agent := r.agents[node]; agent != nil && err == nil {
		dial := agentapi.Dial{To: agentapi.Socket{Network: "tcp", Address: netip.AddrPortFrom(address, uint16(port.Number))}}
		_, _ = agent.Ask(ctx, agentapi.Request{Dials: []agentapi.Dial{dial}, Timeout: dialEnds}, func(outcome agentapi.Outcome) {
			answered = outcome.Ending == agentapi.Answered
		})
	}
	return answered
}
