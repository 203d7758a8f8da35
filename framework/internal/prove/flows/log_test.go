package flows

import (
	"net/netip"
	"testing"

	"github.com/cilium/cilium/api/v1/flow"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/types/known/wrapperspb"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

func tcp(from, to string, port uint32, flags *flow.TCPFlags, isReply bool) *flow.Flow {
	return &flow.Flow{
		IP: &flow.IP{Source: from, Destination: to}, IsReply: wrapperspb.Bool(isReply), TraceObservationPoint: flow.TraceObservationPoint_TO_ENDPOINT,
		L4: &flow.Layer4{Protocol: &flow.Layer4_TCP{TCP: &flow.TCP{DestinationPort: port, Flags: flags}}},
	}
}

func TestOnlyRequestsThatAPolicyCouldStopAreConnections(t *testing.T) {
	const web, database, ownNode, master, gone = "10.244.1.1", "10.244.2.2", "172.18.0.3", "172.18.0.2", "10.244.2.9"
	p := places{byName: map[types.NamespacedName]*corev1.Pod{}, byAddress: map[netip.Addr][]*corev1.Pod{}, nodes: map[string]netpol.Endpoint{}}
	for name, address := range map[string]string{"web": web, "database": database} {
		p.addPod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Spec: corev1.PodSpec{NodeName: "worker"},
			Status: corev1.PodStatus{PodIP: address, PodIPs: []corev1.PodIP{{IP: address}}},
		})
	}
	p.addNode(netpol.Endpoint{Name: "worker"}, ownNode)
	p.addNode(netpol.Endpoint{Name: "master", APIServer: true}, master)
	p.addRanges([]string{"10.244.0.0/16"})

	opening, later := &flow.TCPFlags{SYN: true}, &flow.TCPFlags{ACK: true}
	dropped := func(port uint32) *flow.Flow {
		event := tcp(database, web, port, opening, false)
		event.TraceObservationPoint, event.DropReasonDesc = 0, flow.DropReason_POLICY_DENIED
		return event
	}
	seen := log{}
	for _, event := range []*flow.Flow{
		tcp(web, database, 5432, opening, false), tcp(master, web, 9443, later, false), tcp(gone, web, 80, opening, false), tcp(web, "192.0.2.7", 40000, opening, false),
		dropped(22), dropped(81), tcp(database, web, 81, opening, false),
		// An answer, a reply, a late packet to a client's port, the kubelet's probe, and a call to itself.
		tcp(database, web, 1, &flow.TCPFlags{SYN: true, ACK: true}, false), tcp(database, web, 2, later, true), tcp(database, web, 50000, later, false),
		tcp(ownNode, web, 8081, opening, false), tcp(web, web, 3, opening, false),
	} {
		seen.add("worker", event)
	}
	kinds := map[int32]string{}
	for _, one := range p.connections(seen) {
		switch kinds[one.Port.Number] = "between pods"; {
		case one.Dropped:
			kinds[one.Port.Number] = "dropped"
		case one.From.APIServer:
			kinds[one.Port.Number] = "from the API server"
		case one.From.Unknown():
			kinds[one.Port.Number] = "from an unknown pod"
		case one.To.External:
			kinds[one.Port.Number] = "to the outside"
		}
	}
	NewWithT(t).Expect(kinds).To(Equal(map[int32]string{
		5432: "between pods", 81: "between pods", 22: "dropped", 9443: "from the API server", 80: "from an unknown pod", 40000: "to the outside",
	}))
}

func TestTwoPodsOfOneNameAreToldApartByAddress(t *testing.T) {
	p := places{byName: map[types.NamespacedName]*corev1.Pod{}, byAddress: map[netip.Addr][]*corev1.Pod{}}
	name, nodes := types.NamespacedName{Namespace: "shop", Name: "db-0"}, map[string]string{"10.244.1.1": "a", "10.244.2.2": "b"}
	for address, node := range nodes {
		p.addPod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}, Spec: corev1.PodSpec{NodeName: node},
			Status: corev1.PodStatus{PodIP: address, PodIPs: []corev1.PodIP{{IP: address}}},
		})
	}
	for address, node := range nodes {
		NewWithT(t).Expect(p.endOf(sighting{address: netip.MustParseAddr(address), pod: name}).NodeName).To(Equal(node))
	}
}
