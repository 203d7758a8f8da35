// Package agent listens and dials on request, inside a pod, on a node or on the outside host.
package agent

import (
	"errors"
	"os"
)

// Main runs the agent's command line. That command line is private to wireproof.
func Main(args []string) error {
	var command, argument string
	if len(args) > 0 {
		command = args[0]
	}
	if len(args) > 1 {
		argument = args[1]
	}
	switch command {
	case "idle":
		return idle(argument)
	case "expire":
		return expire(argument)
	case "listen":
		return listen(argument)
	case "stream":
		return Serve(os.Stdin, os.Stdout)
	case "relay":
		return relay(argument)
	case "forward":
		return forward(argument)
	case "front":
		return front(argument)
	case "hosts":
		return serveHosts(os.Stdin, os.Stdout, args[1:]...)
	case "registry":
		return serveRegistry(argument)
	default:
		return errors.New("usage: agent idle [DEADLINE] | expire DEADLINE | listen [SOCKET] | stream | relay SOCKET | forward ADDRESS | front ADDRESS | " +
			"hosts ADDRESS... | registry DIR")
	}
}
