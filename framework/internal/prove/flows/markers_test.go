package flows

import (
	"encoding/json"
	"net"
	"testing"
	"time"

	"github.com/cilium/cilium/api/v1/flow"
	"github.com/cilium/cilium/api/v1/observer"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/hubble"
)

const imitatedInterval = 300 * time.Millisecond

// lateHubble imitates a node's Hubble at its latest: it tells of a loss only with the second packet after its interval.
type lateHubble struct {
	observer.UnimplementedObserverServer
	pod     *corev1.Pod
	packets chan uint16
	loses   bool
}

func (h lateHubble) GetFlows(request *observer.GetFlowsRequest, stream observer.Observer_GetFlowsServer) error {
	if !request.GetFollow() {
		return nil
	}
	lost, due, seen := time.Now(), false, map[uint16]bool{}
	for port := range h.packets {
		if seen[port] {
			continue
		}
		if due {
			_ = stream.Send(&observer.GetFlowsResponse{ResponseTypes: &observer.GetFlowsResponse_LostEvents{LostEvents: &flow.LostEvent{}}})
		}
		event := tcp("172.18.0.3", h.pod.Status.PodIP, uint32(port), &flow.TCPFlags{SYN: true}, false)
		event.Destination = &flow.Endpoint{Namespace: h.pod.Namespace, PodName: h.pod.Name}
		_ = stream.Send(&observer.GetFlowsResponse{ResponseTypes: &observer.GetFlowsResponse_Flow{Flow: event}})
		seen[port], due = true, h.loses && time.Since(lost) >= imitatedInterval
	}
	return nil
}

// agent imitates the node's agent, whose every dial Hubble sees.
func (h lateHubble) agent() *agentapi.Client {
	ours, theirs := net.Pipe()
	go func() {
		defer close(h.packets)
		var request agentapi.Request
		for requests := json.NewDecoder(theirs); requests.Decode(&request) == nil; {
			h.packets <- request.Dials[0].To.Address.Port()
			_ = json.NewEncoder(theirs).Encode(agentapi.Reply{ID: request.ID, Done: true})
		}
	}()
	return agentapi.NewClient(ours)
}

func podOn(node, namespace string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "on-" + node, UID: types.UID(namespace + node)},
		Spec:       corev1.PodSpec{NodeName: node},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "10.244.1.1"},
	}
}

// recorderOf records the namespace shop. Each node has one pod.
func recorderOf(t *testing.T, nodes ...lateHubble) *Recorder {
	g, objects := NewWithT(t), fake.NewClientBuilder().Build()
	r := &Recorder{
		cluster: &kube.Cluster{WithWatch: objects}, namespaces: []string{"shop"}, lossInterval: imitatedInterval,
		census: &census{stop: func() {}}, feeds: map[string]*hubble.Feed{}, agents: map[string]*agentapi.Client{}, log: log{}, marks: sets.New[mark](),
	}
	t.Cleanup(r.Close)
	for _, node := range nodes {
		name := node.pod.Spec.NodeName
		node.packets = make(chan uint16, 100)
		g.Expect(objects.Create(t.Context(), node.pod)).To(Succeed())
		listener, server := bufconn.Listen(1<<16), grpc.NewServer()
		observer.RegisterObserverServer(server, node)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		socket, err := listener.Dial()
		g.Expect(err).NotTo(HaveOccurred())
		r.agents[name] = node.agent()
		r.feeds[name], err = hubble.Subscribe(t.Context(), name, socket, request(), r.recordFrom(name))
		g.Expect(err).NotTo(HaveOccurred())
	}
	return r
}

func TestALossThatHubbleTellsOfLateIsNoticed(t *testing.T) {
	g := NewWithT(t)
	g.Expect(recorderOf(t, lateHubble{pod: podOn("a", "shop")}).awaitNewsOfLoss(t.Context(), nil)).To(Succeed())
	lossy := recorderOf(t, lateHubble{pod: podOn("a", "shop"), loses: true})
	g.Expect(lossy.awaitNewsOfLoss(t.Context(), nil)).To(MatchError(ContainSubstring("on a could not keep up")))
}

func TestALossOnANodeThatTheSubjectOrAnOperandHasLeftIsNoticed(t *testing.T) {
	for _, gone := range []*corev1.Pod{podOn("b", "shop"), podOn("b", "tenant")} {
		g, last := NewWithT(t), podOn("b", "other")
		r := recorderOf(t, lateHubble{pod: podOn("a", "shop")}, lateHubble{pod: last, loses: true})
		r.census.pods.Store("gone", gone)
		if gone.Namespace == "tenant" {
			g.Expect(r.cluster.Delete(t.Context(), last)).To(Succeed())
		}
		nodes := r.nodesOf([]*corev1.Pod{podOn("b", "tenant")})
		g.Expect(r.awaitNewsOfLoss(t.Context(), nodes)).To(MatchError(ContainSubstring("on b could not keep up")))
	}
}
