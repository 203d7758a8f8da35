package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"runtime"
	"slices"
)

// What makes each client use the engine of this machine.
var local = map[string]string{
	Docker: "unset DOCKER_HOST and DOCKER_CONTEXT, and choose a local context with `docker context use`",
	Podman: "unset CONTAINER_HOST and CONTAINER_CONNECTION, and choose a local connection with `podman system connection default`",
}

// WhyElsewhere refuses an engine on another machine, without calling it.
func (e Engine) WhyElsewhere(ctx context.Context) error {
	endpoint, err := url.Parse(e.endpoint(ctx))
	if err != nil || !slices.Contains([]string{"tcp", "ssh"}, endpoint.Scheme) || isThisMachine(ctx, endpoint.Hostname()) {
		return nil //nolint:nilerr // The client says what is wrong with its own setting.
	}
	return fmt.Errorf("%s's engine is on another machine, %s. A cluster mounts this machine's files, and its API server is reached on loopback.\n"+
		"Run wireproof on that machine, or %s.\n"+
		"In CI, start dockerd in the job's own container, and not as a service such as GitLab's docker:dind", e.Name, endpoint.Host, local[e.Name])
}

// endpoint returns where the client sends its commands, or nothing if it does not say.
func (e Engine) endpoint(ctx context.Context) string {
	if e.Name == Docker {
		// The client weighs DOCKER_HOST, DOCKER_CONTEXT and the current context itself.
		endpoint, _ := e.Run(ctx, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
		return cmp.Or(endpoint, os.Getenv("DOCKER_HOST"))
	}
	// On Linux, Podman uses no connection unless it is told to.
	named, host := os.Getenv("CONTAINER_CONNECTION"), os.Getenv("CONTAINER_HOST")
	if named == "" && (host != "" || runtime.GOOS == "linux") {
		return host
	}
	var connections []struct {
		Name, URI string
		Default   bool
	}
	listed, _ := e.Run(ctx, "system", "connection", "list", "--format", "json")
	_ = json.Unmarshal([]byte(listed), &connections)
	for _, connection := range connections {
		if connection.Name == named || (named == "" && connection.Default) {
			return connection.URI
		}
	}
	return ""
}

// isThisMachine looks a name up, since a service in the job's own pod has one that leads to loopback.
func isThisMachine(ctx context.Context, host string) bool {
	addresses, _ := net.DefaultResolver.LookupIP(ctx, "ip", cmp.Or(host, "localhost"))
	ours, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(addresses, func(address net.IP) bool {
		return address.IsLoopback() || address.IsUnspecified() || slices.ContainsFunc(ours, func(our net.Addr) bool {
			network, ok := our.(*net.IPNet)
			return ok && network.IP.Equal(address)
		})
	})
}
