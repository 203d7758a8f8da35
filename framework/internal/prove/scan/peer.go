package scan

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Each hello may cost the server a signature, and the subject may have little CPU and a short backlog.
const connectionsAtOnce = 4

// peer makes the connections to one port.
type peer struct {
	Target
	slots chan struct{}
	// preamble is what makes the server start TLS. It agrees with one byte.
	preamble string
}

// connection ends with its context, and holds one of the peer's slots until it is closed.
type connection struct {
	net.Conn
	release func()
}

func (c connection) Close() error {
	defer c.release()
	return c.Conn.Close()
}

func (p peer) dial(ctx context.Context) (net.Conn, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	dialer := net.Dialer{KeepAlive: -1}
	opened, err := dialer.DialContext(ctx, "tcp", p.Address.String())
	if err != nil {
		<-p.slots
		return nil, err
	}
	// A reset leaves no socket in TIME_WAIT, whose port a canary or the subject may want.
	_ = opened.(*net.TCPConn).SetLinger(0)
	stop := context.AfterFunc(ctx, func() { _ = opened.SetDeadline(time.Now()) })
	held := connection{opened, sync.OnceFunc(func() {
		stop()
		<-p.slots
	})}
	if p.preamble != "" {
		if _, err := knock(held, p.preamble, 1); err != nil {
			_ = held.Close()
			return nil, err
		}
	}
	return held, nil
}

// knock says something, and returns the start of the answer: the least that is wanted, unless a line or the connection ends first.
func knock(connection net.Conn, words string, least int) (answer []byte, err error) {
	// A server that speaks first, or refuses with an alert, may have closed by now. What it said can still be read.
	_, _ = io.WriteString(connection, words)
	for part := make([]byte, 512); err == nil && len(answer) < least && !slices.Contains(answer, '\n'); {
		var size int
		size, err = connection.Read(part)
		answer = append(answer, part[:size]...)
	}
	return answer, err
}

// The ways in which a server gives no answer. Their words hold nothing that the server sent, and nothing random.
var (
	errSilent    = errors.New("it gave no answer in time")
	errEnded     = errors.New("it closed the connection with no answer")
	errReset     = errors.New("it reset the connection")
	errMalformed = errors.New("its answer was not valid")
)

func plainly(err error) error {
	var call *os.SyscallError
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return errSilent
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return errReset
	case errors.Is(err, io.EOF):
		return errEnded
	case errors.As(err, &call):
		return call
	default:
		return errMalformed
	}
}
