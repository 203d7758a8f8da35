package agent

import (
	"context"
	"io"
	"net"
	"net/netip"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/scan"
)

func scanPort(ctx context.Context, target scan.Target) agentapi.Reply {
	port, err := scan.Port(ctx, target)
	switch {
	case err != nil:
		return agentapi.Reply{}
	case port.Protocol == scan.Echo && isCanary(ctx, target.Address):
		return agentapi.Reply{Canary: true}
	default:
		return agentapi.Reply{Scanned: &port}
	}
}

// isCanary knows one of any stream or run: it alone echoes one question, and not a second.
func isCanary(ctx context.Context, address netip.AddrPort) bool {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address.String())
	if err != nil {
		return false
	}
	defer func() { _ = connection.Close() }()
	deadline, _ := ctx.Deadline()
	_ = connection.SetDeadline(deadline)
	_, _ = io.WriteString(connection, question+question)
	echo, _ := io.ReadAll(io.LimitReader(connection, int64(len(question))+1))
	return string(echo) == question
}
