// Package agentapi is what wireproof and an agent say to each other: JSON values on one stream.
package agentapi

import (
	"net/netip"
	"time"

	"github.com/wireproof/wireproof/framework/internal/prove/scan"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
)

// Port is where an agent that listens takes streams, on its pod's loopback. It is above every source port.
const Port = 64900

// RelayPort leads to the one Unix socket that such an agent was given, if any.
const RelayPort = Port + 1

// Greeting is what such an agent says first. A port-forward gives no other sign that it has connected.
const Greeting = "\n"

// Socket is an address with its protocol.
type Socket struct {
	// Network is "tcp" or "udp".
	Network string         `json:"n"`
	Address netip.AddrPort `json:"a"`
}

// Request asks for one thing. One that asks for nothing is answered at once, and shows that the agent is there.
type Request struct {
	ID      uint64        `json:"id"`
	Timeout time.Duration `json:"timeout,omitempty"`
	// Cancel ends the request that has this ID. Neither gets a further reply.
	Cancel bool `json:"cancel,omitempty"`
	// Listen opens canaries, which last as long as the stream.
	Listen    []Socket     `json:"listen,omitempty"`
	Dials     []Dial       `json:"dials,omitempty"`
	Listening bool         `json:"listening,omitempty"`
	Resolve   *Resolve     `json:"resolve,omitempty"`
	Handshake *Handshake   `json:"handshake,omitempty"`
	HTTP      *HTTP        `json:"http,omitempty"`
	Scan      *scan.Target `json:"scan,omitempty"`
}

// Dial is one probe. Its source port identifies the flow; zero lets the kernel choose.
type Dial struct {
	To         Socket `json:"to"`
	SourcePort uint16 `json:"from,omitempty"`
	// MustLeave makes an answer from within the agent's own pod end as Intercepted.
	MustLeave bool `json:"mustLeave,omitempty"`
	// ToCanary lets such a TCP dial end as Answered after all, if the canary's echo comes back through the proxy.
	ToCanary bool `json:"toCanary,omitempty"`
}

// Resolve asks one DNS server for the addresses of a name. With no server, it asks as the pod's own programs do.
type Resolve struct {
	Server Socket `json:"server,omitzero"`
	Name   string `json:"name"`
	// Network is "ip6" or "ip" to ask for IPv6 addresses, alone or as well.
	Network string `json:"network,omitempty"`
}

// Handshake asks for a server's certificates. It verifies nothing: the caller judges the chain.
type Handshake struct {
	Address    netip.AddrPort `json:"address"`
	ServerName string         `json:"serverName,omitempty"`
}

// HTTP is one request, on a connection of its own. No redirect is followed.
type HTTP struct {
	Method  string            `json:"method,omitempty"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Token   string            `json:"token,omitempty"`
	// An HTTPS server is verified for ServerName against the PEM Roots, unless Unverified is set.
	ServerName string `json:"serverName,omitempty"`
	Roots      []byte `json:"roots,omitempty"`
	Unverified bool   `json:"unverified,omitempty"`
}

// Reply answers a request. Dials get one reply each, as they end, and the last is Done.
type Reply struct {
	ID      uint64   `json:"id"`
	Done    bool     `json:"done,omitempty"`
	Outcome *Outcome `json:"outcome,omitempty"`
	// Error is why a resolve, handshake or HTTP request failed.
	Error string `json:"error,omitempty"`
	// Unbound says, for each socket to listen on, why there is no canary. It is empty where there is one.
	Unbound   []string `json:"unbound,omitempty"`
	Listening []Socket `json:"listening,omitempty"`
	// Local has the waiting sockets on loopback, which Listening leaves out.
	Local     []Socket     `json:"local,omitempty"`
	Addresses []netip.Addr `json:"addresses,omitempty"`
	// Asked is the DNS server that a resolve asked last.
	Asked  netip.AddrPort `json:"asked,omitzero"`
	Chain  [][]byte       `json:"chain,omitempty"`
	Status int            `json:"status,omitempty"`
	Body   string         `json:"body,omitempty"`
	// Scanned is nil if nothing listens at a scan's target, or if that is a Canary.
	Scanned *scanned.Port `json:"scanned,omitempty"`
	Canary  bool          `json:"canary,omitempty"`
	// PeakKiB is the most memory that the agent has held.
	PeakKiB int `json:"peakKiB,omitempty"`
}

// Ending is how a dial ended.
type Ending string

// The endings of a dial.
const (
	Answered Ending = "answered"
	// Refused is what a closed port gives: a reset, or for UDP an ICMP error from the address that was dialled.
	Refused Ending = "refused"
	// Rejected is an ICMP error that no closed port gives, and so a firewall's.
	Rejected Ending = "rejected"
	Silent   Ending = "silent"
	// Intercepted means that a proxy in the agent's own pod took the dial, as a mesh's does, or that this cannot be ruled out.
	Intercepted Ending = "intercepted"
	// PortBusy means that nothing was sent, because the source port was in use.
	PortBusy Ending = "port-busy"
	Failed   Ending = "failed"
)

// Outcome is the end of one dial of a request.
type Outcome struct {
	Index  int           `json:"i"`
	Ending Ending        `json:"e"`
	Took   time.Duration `json:"t"`
	Error  string        `json:"error,omitempty"`
}
