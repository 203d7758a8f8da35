package agent

import (
	"context"
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// Every UDP probe is a DNS question, kubernetes.default.svc.cluster.local A, so a real resolver answers it as a canary does.
const question = "wp\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00" + "\x0akubernetes\x07default\x03svc\x07cluster\x05local\x00" + "\x00\x01\x00\x01"

// dialAll reports each outcome as it comes, and returns the last in place of reporting it.
func dialAll(ctx context.Context, dials []agentapi.Dial, report func(*agentapi.Outcome)) *agentapi.Outcome {
	outcomes := make(chan *agentapi.Outcome, len(dials))
	for index, one := range dials {
		go func() {
			began := time.Now()
			err := dial(ctx, one)
			outcome := &agentapi.Outcome{Index: index, Ending: endingOf(err), Took: time.Since(began)}
			if outcome.Ending == agentapi.Failed {
				outcome.Error = err.Error()
			}
			outcomes <- outcome
		}()
	}
	for range len(dials) - 1 {
		report(<-outcomes)
	}
	return <-outcomes
}

func dial(ctx context.Context, probe agentapi.Dial) error {
	dialer := net.Dialer{KeepAlive: -1, LocalAddr: &net.UDPAddr{Port: int(probe.SourcePort)}}
	if probe.To.Network == "tcp" {
		dialer.LocalAddr, dialer.Control = &net.TCPAddr{Port: int(probe.SourcePort)}, socketOption(unix.SO_REUSEADDR)
	}
	connection, err := dialer.DialContext(ctx, probe.To.Network, probe.To.Address.String())
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	if stream, ok := connection.(*net.TCPConn); ok {
		// A reset leaves no socket in TIME_WAIT, of which a sweep would leave thousands.
		return stream.SetLinger(0)
	}
	defer context.AfterFunc(ctx, func() { _ = connection.SetDeadline(time.Now()) })()
	if _, err := connection.Write([]byte(question)); err != nil {
		return err
	}
	_, err = connection.Read(make([]byte, 1))
	return err
}

func endingOf(err error) agentapi.Ending {
	switch {
	case err == nil:
		return agentapi.Answered
	case errors.Is(err, syscall.ECONNREFUSED):
		return agentapi.Refused
	case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, syscall.EADDRNOTAVAIL):
		return agentapi.PortBusy
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return agentapi.Silent
	default:
		return agentapi.Failed
	}
}
