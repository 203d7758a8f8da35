//go:build live

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// Most users have Docker, are not root, and pull images. Such a user runs this test as they are, with upstream's images.
// Root runs it as such a user, on the machine that tools/dockerhost imitates.
func TestLiveOnDocker(t *testing.T) {
	skipIfShort(t)
	if os.Geteuid() == 0 {
		runAsDockerUser(t)
		return
	}
	flags := []string{"--images=pull", "--engine=docker", "--platform=kubernetes", noSubject}
	coreDNS, caller := "registry.k8s.io/coredns/coredns:v1.12.1", "./caller"
	if mirror := os.Getenv("MIRROR_FOR_ENGINE"); mirror != "" {
		// No mirror can serve a built node image under the default one's digest.
		flags = append(flags, "--mirror", os.Getenv("MIRROR_FOR_NODES"), "--node-image", mirror+"/kindest/node:built")
		coreDNS = strings.Replace(coreDNS, "registry.k8s.io", mirror, 1)
	} else {
		caller = built(t, "caller")
	}
	docker(t, "pull", coreDNS)

	g, cluster := NewWithT(t), liveCluster{name: "live-docker"}
	cluster.wireproof(t, "down").expect(t, 0)
	before := heldByDocker(t)
	t.Cleanup(func() { succeeds(t, lasting(t, "down", "--name", cluster.name)) })
	cluster.wireproof(t, "up", flags...).expect(t, 0)
	g.Expect(heldByDocker(t)).To(ContainElements(dockerNetwork, dockerNetwork+"-worker2", dockerNetwork+"-outside"))

	t.Run("a leak fails", func(t *testing.T) { onlyALeakFails(t, cluster, coreDNS) })
	t.Run("learning is fenced", func(t *testing.T) { podsStayOnTheMachineWhileLearning(t, cluster, caller) })

	cluster.wireproof(t, "down").expect(t, 0)
	g.Expect(heldByDocker(t)).To(ConsistOf(before))
}

const dockerNetwork = "wireproof-live-docker"

func runAsDockerUser(t *testing.T) {
	g, host := NewWithT(t), filepath.Join(t.TempDir(), "dockerhost")
	goBuild(t, "../../framework/internal/tools/dockerhost", host)
	// Only root may enter the test's own folders.
	home, err := os.MkdirTemp("", "wireproof-user-")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(os.RemoveAll(home)).To(Succeed()) })
	here := filepath.Join(home, "cmd/wireproof")
	for _, folder := range []string{"testdata/caller", "../../examples/coredns"} {
		g.Expect(os.CopyFS(filepath.Join(here, folder), os.DirFS(folder))).To(Succeed())
	}
	goBuild(t, "./testdata/caller", filepath.Join(here, "caller"))
	test := filepath.Join(home, "wireproof")
	succeeds(t, exec.CommandContext(t.Context(), "cp", os.Args[0], test))

	asUser := exec.Command(host, home, "env", "--chdir", here, test, "-test.v", "-test.run=^"+t.Name()+"$")
	var printed strings.Builder
	asUser.Stdout = io.MultiWriter(&printed, t.Output())
	asUser.Stderr = asUser.Stdout
	if err := asUser.Run(); err != nil {
		t.Fatal(err)
	}
	g.Expect(printed.String()).To(ContainSubstring("--- PASS: " + t.Name() + " "))
}

func docker(t *testing.T, args ...string) string {
	t.Helper()
	return strings.TrimSpace(succeeds(t, exec.CommandContext(t.Context(), "docker", args...)))
}

// heldByDocker names the containers, networks and volumes. Pulled images are meant to stay.
func heldByDocker(t *testing.T) []string {
	containers := docker(t, "ps", "--all", "--format={{.Names}}")
	networks := docker(t, "network", "ls", "--format={{.Name}}")
	volumes := docker(t, "volume", "ls", "--quiet")
	return strings.Fields(containers + " " + networks + " " + volumes)
}

func onlyALeakFails(t *testing.T, cluster liveCluster, image string) {
	run := func(example string) ending {
		return cluster.wireproof(t, "run", "--contract", example+"/contract.yaml", "--focus=DNS-|C-NET-")
	}
	example := edited(t, "../../examples/coredns", `image: \S+/bin/coredns`, "image: "+image)
	ended := run(example)
	ended.expect(t, 0)
	ended.expectSpec(t, "DNS-2", "passed", "")

	ended = run(edited(t, example, `(?s)(port: metrics}\]).*?(\n  egress:)`, "$1$2"))
	ended.expect(t, 1)
	ended.expectSpec(t, "C-NET-2", "missed", " 9153/TCP got through")
}

func podsStayOnTheMachineWhileLearning(t *testing.T, cluster liveCluster, caller string) {
	g, calls := NewWithT(t), make(chan string, 100)
	// This machine has an address that is the nodes' gateway, and one that lies beyond it.
	var urls []string
	for _, network := range []string{dockerNetwork, "bridge"} {
		// A daemon that has never been restarted may name no gateway.
		subnet := netip.MustParsePrefix(docker(t, "network", "inspect", network, "--format={{(index .IPAM.Config 0).Subnet}}"))
		listener, err := net.Listen("tcp", netip.AddrPortFrom(subnet.Masked().Addr().Next(), 0).String())
		g.Expect(err).NotTo(HaveOccurred())
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			calls <- network + r.URL.Path
		})}}
		server.Start()
		t.Cleanup(server.Close)
		urls = append(urls, server.URL)
	}
	// No policy holds the cluster's own DNS pods back.
	callFromPods := func(path string) []string {
		curl := fmt.Sprintf("curl -sS -m 2 --noproxy '*' %s %s", urls[0]+path, urls[1]+path)
		onNode := "for pid in $(pgrep -x coredns); do nsenter -t $pid -n " + curl + "; done; true"
		return []string{"sh", "-c", `for node in control-plane worker worker2; do docker exec "$0-$node" sh -c "$1"; done`, dockerNetwork, onNode}
	}

	file := filepath.Join(t.TempDir(), "contract.yaml")
	learn := []string{"--manifests=testdata/caller/caller.yaml", "--namespace=caller", "--image=caller=" + caller, "--output", file, "--"}
	cluster.wireproof(t, "learn", append(learn, callFromPods("/fenced")...)...).expect(t, 0, "curl: (28)")
	g.Expect(read(t, file)).To(ContainSubstring("to: [store-example-test], ports: [443/TCP]}"))
	g.Expect(read(t, file)).To(ContainSubstring("to: [time-example-test], ports: [123/UDP]}"))
	g.Expect(calls).NotTo(Receive())

	cluster.wireproof(t, "exec", append([]string{"--"}, callFromPods("/open")...)...).expect(t, 0)
	g.Expect(calls).To(Receive(Equal(dockerNetwork + "/open")))
	g.Expect(calls).To(Receive(Equal("bridge/open")))
}
