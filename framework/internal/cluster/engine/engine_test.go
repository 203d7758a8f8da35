package engine_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
)

// Scripts that answer as the engines do.
const (
	docker         = `echo '{"SecurityOptions":["name=seccomp,profile=builtin","name=cgroupns"]}'`
	rootlessDocker = `echo '{"SecurityOptions":["name=seccomp,profile=builtin","name=rootless"]}'`
	stoppedDocker  = `[ "$1" = info ] && echo '{}' && exit; echo 'Cannot connect to the Docker daemon' >&2; exit 1`
	podman         = `echo '{"host":{"security":{"rootless":false}}}'`
	rootlessPodman = `echo '{"host":{"security":{"rootless":true}}}'`
	shim           = `echo 'Emulate Docker CLI using podman.' >&2; exec podman "$@"`
)

// onPath leaves only the given scripts on the PATH.
func onPath(t *testing.T, scripts map[string]string) string {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, variable := range []string{"DOCKER_HOST", "CONTAINER_HOST", "CONTAINER_CONNECTION"} {
		t.Setenv(variable, "")
	}
	for name, script := range scripts {
		if script != "" {
			NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755)).To(Succeed())
		}
	}
	return dir
}

func TestOnlyAnEngineThatCanRunCiliumIsChosen(t *testing.T) {
	for name, each := range map[string]struct{ docker, podman, asked, chosen, says string }{
		"both":                        {docker: docker, podman: podman, chosen: "docker"},
		"the one asked for":           {docker: docker, podman: podman, asked: "podman", chosen: "podman"},
		"a shim":                      {docker: shim, podman: podman, chosen: "podman"},
		"rootless beside one as root": {docker: rootlessDocker, podman: podman, chosen: "podman"},
		"a shim asked for":            {docker: shim, podman: podman, asked: "docker", says: "^docker is Podman .* --engine podman"},
		"a rootless shim":             {docker: shim, podman: rootlessPodman, says: "podman is rootless.*--rootful"},
		"rootless Docker":             {docker: rootlessDocker, says: "^docker is rootless.*docker context use default"},
		"rootless Podman":             {docker: stoppedDocker, podman: rootlessPodman, says: "^podman is rootless.*as root"},
		"a client alone":              {docker: stoppedDocker, says: "(?s)^no container engine answers.*Cannot connect"},
	} {
		t.Run(name, func(t *testing.T) {
			onPath(t, map[string]string{"docker": each.docker, "podman": each.podman})
			chosen, err := engine.Installed(t.Context(), each.asked)
			g := NewWithT(t)
			g.Expect(chosen.Name).To(Equal(each.chosen), "%v", err)
			if each.says != "" {
				g.Expect(err).To(MatchError(MatchRegexp(each.says)))
			}
		})
	}
}

func TestADockerNetworkHasTheDaemonsMTU(t *testing.T) {
	for inspect, created := range map[string]string{
		"echo 1380": "network create --opt com.docker.network.driver.mtu=1380 net\n",
		"echo":      "network create net\n",
		"exit 1":    "network create net\n",
	} {
		dir := onPath(t, map[string]string{"docker": `if [ "$2 $3" = "inspect bridge" ]; then ` + inspect + `; else echo "$@" >"$0.called"; fi`})
		program, g := filepath.Join(dir, "docker"), NewWithT(t)
		g.Expect(engine.Engine{Name: engine.Docker, Program: program}.CreateNetwork(t.Context(), "net", false, netip.Prefix{})).To(Succeed())
		g.Expect(os.ReadFile(program + ".called")).To(BeEquivalentTo(created))
	}
}
