package agent

import (
	"fmt"
	"net"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// listen serves a stream on each connection to the pod's loopback, until a signal ends it.
func listen() error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: agentapi.Port})
	if err != nil {
		return err
	}
	go func() { _ = serveEach(listener, greetAndServe) }()
	return idle("")
}

func greetAndServe(connection net.Conn) {
	_, _ = fmt.Fprint(connection, agentapi.Greeting)
	_ = Serve(connection, connection)
}
