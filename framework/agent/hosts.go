package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/netip"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// serveHosts plays every host outside the cluster, until its input ends: it takes their calls at some addresses, and relays
// DNS questions to wireproof, which answers them. It first sends an empty datagram, to show that it listens.
func serveHosts(answers io.Reader, out io.Writer, addresses ...string) error {
	lifetime, end := context.WithCancel(context.Background())
	defer end()
	var own []netip.Addr
	for _, text := range addresses {
		address, err := netip.ParseAddr(text)
		if err != nil {
			return err
		}
		own = append(own, address)
		calls := netip.AddrPortFrom(address, agentapi.CallsPort)
		for _, network := range []string{"tcp", "udp"} {
			if err := openCanary(lifetime, agentapi.Socket{Network: network, Address: calls}); err != nil {
				return err
			}
		}
	}
	if len(own) == 0 {
		return errors.New("no address to listen on")
	}
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(own[0], agentapi.QuestionsPort)))
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	go relayQuestions(socket, json.NewEncoder(out))
	for decoder := json.NewDecoder(answers); ; {
		var answer agentapi.Datagram
		if err := decoder.Decode(&answer); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		_, _ = socket.WriteToUDPAddrPort(answer.Payload, answer.Peer)
	}
}

func relayQuestions(socket *net.UDPConn, out *json.Encoder) {
	buffer := make([]byte, 4096)
	for question := (agentapi.Datagram{}); out.Encode(question) == nil; {
		size, peer, err := socket.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		question = agentapi.Datagram{Peer: peer, Payload: buffer[:size]}
	}
}
