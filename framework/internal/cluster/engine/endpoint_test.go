package engine_test

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
)

// Clients that answer from their settings, and leave a mark when they would call the engine.
const (
	dockerClient = `[ "$1" = context ] && echo "$ENDPOINT" && exit; : >"$0.called"; ` + docker
	podmanClient = `[ "$1" = system ] && echo '[{"Name": "machine", "URI": "ssh://root@127.0.0.1:50123/run/podman/podman.sock", "Default": true},
		{"Name": "lab", "URI": "ssh://root@203.0.113.9:22/run/podman/podman.sock"}]' && exit; : >"$0.called"; ` + podman
)

func TestAnEngineOnAnotherMachineIsRefusedWithoutACall(t *testing.T) {
	resolver := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = resolver })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no DNS") }}

	type setting struct{ engine, variable, value, refused string }
	settings := []setting{
		{"docker", "ENDPOINT", "unix:///var/run/docker.sock", ""},
		{"docker", "ENDPOINT", "unix:///Users/a b/.colima/default/docker.sock", ""},
		{"docker", "ENDPOINT", "tcp://localhost:2375", ""},
		{"docker", "ENDPOINT", "tcp://[::1]:2375", ""},
		{"docker", "ENDPOINT", "tcp://0.0.0.0:2375", ""},
		{"docker", "ENDPOINT", "tcp://wireproof-dind:2375", "(?s)another machine, wireproof-dind:2375.*unset DOCKER_HOST.*GitLab"},
		{"docker", "ENDPOINT", "tcp://[2001:db8::9]:2376", "another machine"},
		{"docker", "ENDPOINT", "ssh://me:secret@203.0.113.9", "another machine, 203.0.113.9. "},
		{"docker", "DOCKER_HOST", "tcp://203.0.113.9:2376", "another machine"},
		{"podman", "CONTAINER_HOST", "", ""},
		{"podman", "CONTAINER_HOST", "unix:///run/podman/podman.sock", ""},
		{"podman", "CONTAINER_HOST", "ssh://root@203.0.113.9/run/podman/podman.sock", "(?s)another machine.*unset CONTAINER_HOST"},
		{"podman", "CONTAINER_CONNECTION", "machine", ""},
		{"podman", "CONTAINER_CONNECTION", "lab", "another machine, 203.0.113.9:22"},
	}
	ours, err := net.InterfaceAddrs()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, our := range ours {
		settings = append(settings, setting{"docker", "ENDPOINT", "tcp://" + net.JoinHostPort(our.(*net.IPNet).IP.String(), "2376"), ""})
	}
	for _, each := range settings {
		t.Run(each.variable+"="+each.value, func(t *testing.T) {
			g, dir := NewWithT(t), onPath(t, map[string]string{"docker": dockerClient, "podman": podmanClient})
			t.Setenv(each.variable, each.value)
			_, err := engine.Installed(t.Context(), each.engine)
			if each.refused == "" {
				g.Expect(err).NotTo(HaveOccurred())
				return
			}
			g.Expect(err).To(MatchError(MatchRegexp(`^` + each.engine + `'s engine is on ` + each.refused)))
			g.Expect(filepath.Join(dir, each.engine+".called")).NotTo(BeAnExistingFile())
		})
	}
}
