package agent

import (
	"errors"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// withDescriptor works on a socket's descriptor.
func withDescriptor(raw syscall.RawConn, do func(fd int) error) error {
	var doErr error
	err := raw.Control(func(fd uintptr) { doErr = do(int(fd)) })
	return errors.Join(err, doErr)
}

func turnOn(raw syscall.RawConn, option int) error {
	return withDescriptor(raw, func(fd int) error { return unix.SetsockoptInt(fd, unix.SOL_SOCKET, option, 1) })
}

// serveEach handles and then closes each connection, until the listener fails.
func serveEach(listener net.Listener, handle func(net.Conn)) error {
	for {
		connection, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			defer func() { _ = connection.Close() }()
			handle(connection)
		}()
	}
}
