package agent

import (
	"context"
	"io"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

const echoWithin = 5 * time.Second

func openCanaries(lifetime context.Context, sockets []agentapi.Socket) []string {
	unbound := make([]string, len(sockets))
	for i, socket := range sockets {
		if err := openCanary(lifetime, socket); err != nil {
			unbound[i] = err.Error()
		}
	}
	return unbound
}

func openCanary(lifetime context.Context, socket agentapi.Socket) error {
	// Suites that run side by side share some pods, and each needs a canary that outlives the other's stream.
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error { return turnOn(raw, unix.SO_REUSEPORT) }}
	config.SetMultipathTCP(false)
	if socket.Network == "udp" {
		packets, err := config.ListenPacket(lifetime, socket.Network, socket.Address.String())
		if err == nil {
			context.AfterFunc(lifetime, func() { _ = packets.Close() })
			go echo(packets)
		}
		return err
	}
	listener, err := config.Listen(lifetime, socket.Network, socket.Address.String())
	if err == nil {
		context.AfterFunc(lifetime, func() { _ = listener.Close() })
		go func() { _ = serveEach(listener, echoOnce) }()
	}
	return err
}

func echo(packets net.PacketConn) {
	buffer := make([]byte, 512)
	for {
		size, peer, err := packets.ReadFrom(buffer)
		if err != nil {
			return
		}
		_, _ = packets.WriteTo(buffer[:size], peer)
	}
}

// echoOnce lets a caller whose connections a proxy accepts see that this one reached the canary.
func echoOnce(connection net.Conn) {
	_ = connection.SetDeadline(time.Now().Add(echoWithin))
	_, _ = io.CopyN(connection, connection, int64(len(question)))
}
