package flows

import (
	"net/netip"

	"github.com/cilium/cilium/api/v1/flow"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/framework/contract"
)

const (
	// hostIdentity is the node on which an event is seen.
	hostIdentity = 1
	// firstEphemeral is where Linux starts to choose source ports.
	firstEphemeral = 32768
)

// sighting is one end of a packet, as one node saw it.
type sighting struct {
	address netip.Addr
	pod     types.NamespacedName
	node    string
	// host is the name that Cilium's DNS proxy saw the address given for.
	host string
}

type packet struct {
	from, to sighting
	port     contract.Port
}

// fate is what became of the packets that are alike.
type fate struct{ delivered, dropped bool }

// log keeps each kind of packet once, so that it does not grow with the traffic.
type log map[packet]fate

func (l log) add(node string, event *flow.Flow) {
	port, isRequest := requestPort(event)
	if !isRequest {
		return
	}
	sighted := func(address string, end *flow.Endpoint) sighting {
		seen := sighting{pod: types.NamespacedName{Namespace: end.GetNamespace(), Name: end.GetPodName()}}
		seen.address, _ = netip.ParseAddr(address)
		if end.GetIdentity() == hostIdentity {
			seen.node = node
		}
		return seen
	}
	key := packet{sighted(event.GetIP().GetSource(), event.GetSource()), sighted(event.GetIP().GetDestination(), event.GetDestination()), port}
	// Of several names, it is not known which was meant.
	if names := event.GetDestinationNames(); len(names) == 1 && contract.CheckHost(names[0]) == nil {
		key.to.host = names[0]
	}
	l[key] = l[key].and(fate{delivered: event.GetTraceObservationPoint() == flow.TraceObservationPoint_TO_ENDPOINT, dropped: byPolicy(event)})
}

func (f fate) and(other fate) fate {
	return fate{f.delivered || other.delivered, f.dropped || other.dropped}
}

func byPolicy(event *flow.Flow) bool {
	return event.GetDropReasonDesc() == flow.DropReason_POLICY_DENIED || event.GetDropReasonDesc() == flow.DropReason_POLICY_DENY
}

// requestPort returns the port that a packet calls, if it goes the way in which its connection was opened.
// Cilium takes a late packet of a connection that it has forgotten for a request, so one to a client's port must open a connection.
func requestPort(event *flow.Flow) (contract.Port, bool) {
	isRequest := (event.GetIsReply() != nil && !event.GetIsReply().GetValue()) || byPolicy(event)
	switch l4 := event.GetL4(); {
	case l4.GetTCP() != nil:
		port, flags := contract.TCP(int32(l4.GetTCP().GetDestinationPort())), l4.GetTCP().GetFlags()
		if flags.GetSYN() {
			return port, !flags.GetACK()
		}
		return port, isRequest && !flags.GetRST() && !flags.GetFIN() && port.Number < firstEphemeral
	case l4.GetUDP() != nil:
		port := contract.UDP(int32(l4.GetUDP().GetDestinationPort()))
		return port, isRequest && (port.Number < firstEphemeral || l4.GetUDP().GetSourcePort() >= firstEphemeral)
	case l4.GetSCTP() != nil:
		return contract.Port{Number: int32(l4.GetSCTP().GetDestinationPort()), Protocol: corev1.ProtocolSCTP}, isRequest
	default:
		return contract.Port{}, false
	}
}
