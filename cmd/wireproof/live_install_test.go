//go:build live

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

const ownModule = "github.com/wireproof/wireproof"

var installation struct {
	sync.Once
	command, version string
}

// installed returns the command as `go install` makes it of the working tree, outside the checkout.
// It needs this process's environment, which says where its modules are.
func installed(t *testing.T) (pathOfCommand string) {
	t.Helper()
	installation.Do(func() {
		version := publishWorkingTree(t, filepath.Join(scratch, "repository"))
		install := exec.CommandContext(t.Context(), "go", "install", ownModule+"/cmd/wireproof@"+version)
		install.Dir, install.Env = scratch, append(os.Environ(), "GOBIN="+scratch)
		succeeds(t, install)
		installation.command, installation.version = filepath.Join(scratch, "wireproof"), version
	})
	NewWithT(t).Expect(installation.command).NotTo(BeEmpty(), "go install failed in an earlier test")
	return installation.command
}

// publishWorkingTree commits the working tree to a new repository, which from then on takes the place of ours.
// Its version stays in the module cache. That does no harm, because it names this content alone, and is older than any real one.
func publishWorkingTree(t *testing.T, repository string) (version string) {
	const date = "2000-01-01T00:00:00Z"
	git := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...)
		command.Dir = "../.."
		command.Env = append(os.Environ(), "GIT_DIR="+repository, "GIT_WORK_TREE=.",
			"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
		return succeeds(t, command)
	}
	git("init", "--initial-branch=live-test")
	// Tests are left out, so that a change to one compiles nothing again.
	git("add", "--", ".", ":!*_test.go")
	git("commit", "--quiet", "--message=The working tree")
	for name, value := range map[string]string{
		"GOPRIVATE":          ownModule,
		"GIT_CONFIG_COUNT":   "1",
		"GIT_CONFIG_KEY_0":   "url.file://" + repository + ".insteadOf",
		"GIT_CONFIG_VALUE_0": "https://" + ownModule,
	} {
		NewWithT(t).Expect(os.Setenv(name, value)).To(Succeed())
	}
	return "v0.0.0-20000101000000-" + strings.TrimSpace(git("rev-parse", "--short=12", "HEAD"))
}

func theInstalledCommandJudgesJobSet(t *testing.T, cluster liveCluster) {
	g, command := NewWithT(t), installed(t)
	program, chart := jobSet.build(t)
	// Around the folder is what looks like a checkout. It is empty, so a run that used it would fail.
	around := t.TempDir()
	g.Expect(os.MkdirAll(filepath.Join(around, "scripts/modules/platform"), 0o755)).To(Succeed())
	folder := filepath.Join(around, "theirs")
	g.Expect(os.CopyFS(filepath.Join(folder, "examples/jobset"), os.DirFS("../../examples/jobset"))).To(Succeed())
	g.Expect(os.CopyFS(filepath.Join(folder, "bin/jobset-module/charts/jobset"), os.DirFS(chart))).To(Succeed())
	succeeds(t, exec.CommandContext(t.Context(), "cp", program, filepath.Join(folder, "bin")))
	run := func(args ...string) string {
		started := exec.CommandContext(t.Context(), command, args...)
		started.Dir = folder
		started.Env = append(started.Environ(), "ARTIFACTS=", "ARTIFACT_DIR=")
		return succeeds(t, started)
	}

	g.Expect(run("version")).To(HavePrefix("wireproof " + installation.version + "\n"))
	output := run("run", "--name", cluster.name, "--contract", "examples/jobset/contract.yaml", "--label-filter", "!disruptive")
	g.Expect(output).To(ContainSubstring("get the sources of wireproof " + installation.version))

	var report struct {
		Versions map[string]string
		Specs    []spec
	}
	g.Expect(json.Unmarshal([]byte(read(t, filepath.Join(folder, "reports/report.json"))), &report)).To(Succeed())
	g.Expect(report.Versions).To(HaveKeyWithValue("wireproof", installation.version))
	for _, id := range []string{"JOBSET-1", "JOBSET-2", "JOBSET-3", "JOBSET-4", "C-NET-2"} {
		ending{Specs: report.Specs}.expectSpec(t, id, "passed", "")
	}
	for _, name := range []string{"index.html", "summary.md", "junit_jobset.xml"} {
		g.Expect(filepath.Join(folder, "reports", name)).To(BeARegularFile())
	}
}
