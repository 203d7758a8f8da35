//go:build live

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// goBuild makes a program for a cluster's nodes.
func goBuild(t *testing.T, program, output string) {
	t.Helper()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", output, program)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	succeeds(t, build)
}

// built returns the program of a folder in testdata.
func built(t *testing.T, name string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), name)
	goBuild(t, "./testdata/"+name, program)
	return program
}

// upstream is a real operator, which the module of its example pins.
type upstream struct{ name, example string }

var (
	jobSet          = upstream{"jobset", "jobset"}
	leaderWorkerSet = upstream{"lws", "leaderworkerset"}
	metricsServer   = upstream{"metrics-server", "metrics-server"}
)

var building sync.Mutex

// build puts the program and a link to its module into bin/, as the tutorial does.
func (u upstream) build(t *testing.T) (program, chart string) {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	succeeds(t, exec.CommandContext(t.Context(), "../../examples/"+u.example+"/build.sh"))
	program = "../../bin/" + u.name
	return program, program + "-module/charts/" + u.name
}

func (u upstream) e2e() string { return "../../examples/" + u.example + "/e2e.sh" }

// learn returns the file of the contract that is learnt from the chart and the example's e2e test.
func (c liveCluster) learn(t *testing.T, folder string, subject upstream, flags ...string) string {
	t.Helper()
	program, chart := subject.build(t)
	file := filepath.Join(folder, subject.name+".yaml")
	flags = append(flags, "--manifests", chart, "--namespace", subject.name+"-system", "--image", subject.name+"="+program, "--output", file)
	c.wireproof(t, "learn", append(flags, "--", subject.e2e())...).expect(t, 0)
	return file
}
