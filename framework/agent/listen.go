package agent

import (
	"fmt"
	"net"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// listen serves a stream on each connection to the pod's loopback, until a signal ends it. Given a Unix socket, it also relays to that.
func listen(socket string) error {
	handlers := map[int]func(net.Conn){agentapi.Port: greetAndServe}
	if socket != "" {
		handlers[agentapi.RelayPort] = func(client net.Conn) { greetAndRelay(client, socket) }
	}
	for port, handle := range handlers {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		if err != nil {
			return err
		}
		go func() { _ = serveEach(listener, handle) }()
	}
	return idle("")
}

// greetAndRelay says, in place of the greeting, why it cannot.
func greetAndRelay(client net.Conn, socket string) {
	server, err := net.Dial("unix", socket)
	if err != nil {
		_, _ = fmt.Fprint(client, err)
		return
	}
	_, _ = fmt.Fprint(client, agentapi.Greeting)
	join(server, client, client)
}

func greetAndServe(connection net.Conn) {
	_, _ = fmt.Fprint(connection, agentapi.Greeting)
	_ = Serve(connection, connection)
}
