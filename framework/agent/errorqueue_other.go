//go:build !linux

package agent

import (
	"syscall"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// errorQueue is Linux's alone. The agent runs nowhere else, but the command that holds it does.
type errorQueue struct{}

func (*errorQueue) keep(string, syscall.RawConn) error { return nil }
func (*errorQueue) close()                             {}
func (*errorQueue) hasReject(agentapi.Socket) bool     { return false }
