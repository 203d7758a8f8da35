//go:build live

package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

var keep = flag.Bool("keep", false, "keep each cluster, so that the next run need not start it")

// liveCluster is a kept cluster, which a test may also treat as someone else's.
type liveCluster struct{ name, kubeconfig, agentImage string }

const noSubject = "--label-filter=environment"

// up starts a cluster until the test ends. With -keep it takes the one that was kept.
func up(t *testing.T, name string, flags ...string) liveCluster {
	t.Helper()
	c := liveCluster{name: "live-" + name}
	if !*keep {
		// A test that was killed has left its faults in its cluster.
		c.wireproof(t, "down").expect(t, 0)
		t.Cleanup(func() { succeeds(t, lasting(t, "down", "--name", c.name)) })
	}
	c.wireproof(t, "up", flags...).expect(t, 0)
	c.kubeconfig = strings.TrimSpace(c.wireproof(t, "exec", "--", "printenv", "KUBECONFIG").Output)
	c.agentImage = c.kubectl(t, "", "get", "daemonset/agent", "--namespace=wireproof-nodes", "--output=jsonpath={.spec.template.spec.containers[0].image}")
	return c
}

// test runs tests one after another, each under its function's name.
func (c liveCluster) test(t *testing.T, tests ...func(*testing.T, liveCluster)) {
	for _, test := range tests {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(strings.TrimPrefix(filepath.Ext(name), "."), func(t *testing.T) { test(t, c) })
	}
}

func (c liveCluster) wireproof(t *testing.T, verb string, args ...string) ending {
	t.Helper()
	return wireproof(t, "", append([]string{verb, "--name", c.name}, args...)...)
}

// lasting is wireproof's command, for what lasts or must also work while a test cleans up.
func lasting(t *testing.T, args ...string) *exec.Cmd {
	started := exec.Command(os.Args[0], args...)
	started.Env = append(os.Environ(), asCommand+"=1", "ARTIFACTS="+t.TempDir())
	return started
}

func (c liveCluster) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	kubectl := lasting(t, append([]string{"exec", "--name", c.name, "--", "kubectl"}, args...)...)
	kubectl.Stdin, kubectl.Stderr = strings.NewReader(stdin), &complaints
	output, err := kubectl.Output()
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, &complaints)
	}
	return strings.TrimSpace(string(output))
}

// apply removes the objects again when the test ends.
func (c liveCluster) apply(t *testing.T, manifests string) {
	t.Helper()
	t.Cleanup(func() { c.kubectl(t, manifests, "delete", "--ignore-not-found", "--filename=-") })
	c.kubectl(t, manifests, "apply", "--filename=-")
}

func succeeds(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}
