package agent

import (
	"errors"
	"io"
	"net"
	"net/netip"

	"golang.org/x/sys/unix"
)

var errIntercepted = errors.New("a proxy in this pod took the dial")

// checkLeft returns nil if a connection is shown to have left this pod.
// However a mesh redirects it, the socket that accepted it is then among the pod's own.
func checkLeft(connection *net.TCPConn, toCanary bool) error {
	own := connection.LocalAddr().(*net.TCPAddr).AddrPort()
	acceptedHere, err := hasSocketTo(netip.AddrPortFrom(own.Addr().Unmap(), own.Port()))
	switch {
	case err != nil:
		return err
	case !acceptedHere && !wasReset(connection), toCanary && isEchoed(connection):
		return nil
	default:
		return errIntercepted
	}
}

// wasReset is asked after the look at the pod's sockets: a proxy that has reset the connection has left none to find.
func wasReset(connection *net.TCPConn) bool {
	raw, err := connection.SyscallConn()
	if err != nil {
		return true
	}
	var noPeer error
	err = raw.Control(func(fd uintptr) { _, noPeer = unix.Getpeername(int(fd)) })
	return err != nil || noPeer != nil
}

// isEchoed speaks first, since a proxy may wait for that to tell the protocol.
func isEchoed(connection net.Conn) bool {
	if _, err := io.WriteString(connection, question); err != nil {
		return false
	}
	echo := make([]byte, len(question))
	_, err := io.ReadFull(connection, echo)
	return err == nil && string(echo) == question
}
