package agent

import (
	"io"
	"net"
	"os"
)

// relay joins standard input and output to a Unix socket. It is how the host reads Hubble.
func relay(socket string) error {
	connection, err := net.Dial("unix", socket)
	if err != nil {
		return err
	}
	join(connection, os.Stdin, os.Stdout)
	return nil
}

// forward passes each connection on the inherited listener, file 3, to an address.
// The listener was made in another network namespace: that is how the API server's port gets out of this one.
func forward(address string) error {
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		return err
	}
	return pass(listener, address)
}

// front passes each connection on port 443 to an address.
func front(address string) error {
	listener, err := net.Listen("tcp", ":443")
	if err != nil {
		return err
	}
	return pass(listener, address)
}

func pass(listener net.Listener, address string) error {
	return serveEach(listener, func(client net.Conn) {
		if server, err := net.Dial("tcp", address); err == nil {
			join(server, client, client)
		}
	})
}

// join copies both ways until either side ends.
func join(connection net.Conn, in io.Reader, out io.Writer) {
	defer func() { _ = connection.Close() }()
	go func() {
		_, _ = io.Copy(connection, in)
		_ = connection.Close()
	}()
	_, _ = io.Copy(out, connection)
}
