package agentapi

import "net/netip"

// The ports of the outside host while it plays other hosts. The cluster's DNS forwards to the first, and all their calls are led to the second.
const (
	QuestionsPort = Port + 1
	CallsPort     = Port + 2
)

// Datagram is a DNS question on its way to wireproof, or the answer on its way back.
type Datagram struct {
	Peer    netip.AddrPort `json:"peer,omitzero"`
	Payload []byte         `json:"payload,omitempty"`
}
