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

var errRejected = errors.New("a firewall rejected it")

// dial tells a firewall's reject from a closed port, which give the same error.
func dial(ctx context.Context, probe agentapi.Dial) error {
	var queue errorQueue
	defer queue.close()
	err := exchange(ctx, probe, &queue)
	if err != nil && queue.hasReject(probe.To) {
		return errRejected
	}
	return err
}

func exchange(ctx context.Context, probe agentapi.Dial, queue *errorQueue) error {
	dialer := net.Dialer{KeepAlive: -1, LocalAddr: &net.UDPAddr{Port: int(probe.SourcePort)}}
	if probe.To.Network == "tcp" {
		dialer.LocalAddr = &net.TCPAddr{Port: int(probe.SourcePort)}
	}
	dialer.Control = func(network, _ string, raw syscall.RawConn) (err error) {
		if probe.To.Network == "tcp" {
			err = turnOn(raw, unix.SO_REUSEADDR)
		} else if probe.MustLeave {
			err = withDescriptor(raw, emptyLocalReplies)
		}
		return errors.Join(err, queue.keep(network, raw))
	}
	connection, err := dialer.DialContext(ctx, probe.To.Network, probe.To.Address.String())
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	defer context.AfterFunc(ctx, func() { _ = connection.SetDeadline(time.Now()) })()
	if stream, ok := connection.(*net.TCPConn); ok {
		// A reset leaves no socket in TIME_WAIT, of which a sweep would leave thousands.
		if err := stream.SetLinger(0); err != nil || !probe.MustLeave {
			return err
		}
		return checkLeft(stream, probe.ToCanary)
	}
	// A socket with an error queue is told when its own device drops the packet, which is how some plugins deny.
	if _, err := connection.Write([]byte(question)); err != nil && !errors.Is(err, syscall.ENOBUFS) {
		return err
	}
	size, err := connection.Read(make([]byte, 1))
	if err == nil && size == 0 && probe.MustLeave {
		return errIntercepted
	}
	return err
}

func endingOf(err error) agentapi.Ending {
	switch {
	case err == nil:
		return agentapi.Answered
	case errors.Is(err, errRejected):
		return agentapi.Rejected
	case errors.Is(err, errIntercepted):
		return agentapi.Intercepted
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
