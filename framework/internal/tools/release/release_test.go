package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const checkout = "../../../.."

func TestSha256sumAcceptsTheChecksumsUntilAFileChanges(t *testing.T) {
	if _, err := exec.LookPath("sha256sum"); err != nil {
		t.Skip(err)
	}
	g, dist := NewWithT(t), t.TempDir()
	files := []string{filepath.Join(dist, agentFile), filepath.Join(dist, "wireproof-linux-arm64.tar.gz")}
	for _, file := range files {
		g.Expect(os.WriteFile(file, []byte(file), 0o600)).To(Succeed())
	}
	g.Expect(Plan{}.writeLists(dist, files)).To(Succeed())
	check := func() (string, error) {
		command := exec.CommandContext(t.Context(), "sha256sum", "--strict", "-c", checksumsFile)
		command.Dir, command.Env = dist, append(os.Environ(), "LC_ALL=C")
		output, err := command.Output()
		return string(output), err
	}
	g.Expect(check()).To(Equal("wireproof-agent.tar: OK\nwireproof-linux-arm64.tar.gz: OK\n"))

	g.Expect(os.WriteFile(files[1], []byte("another"), 0o600)).To(Succeed())
	output, err := check()
	g.Expect(err).To(HaveOccurred())
	g.Expect(output).To(ContainSubstring("wireproof-linux-arm64.tar.gz: FAILED"))
}

func TestAReleaseIsForFourMachinesAndTagsTheNestedModules(t *testing.T) {
	g, dist := NewWithT(t), t.TempDir()
	plan, err := ForTag("v1.2.0", "v1.2.0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(plan.Targets).To(ConsistOf(Target{"linux", "amd64"}, Target{"linux", "arm64"}, Target{"darwin", "amd64"}, Target{"darwin", "arm64"}))

	g.Expect(plan.writeLists(dist, nil)).To(Succeed())
	listed, err := os.ReadFile(filepath.Join(dist, tagsFile))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.SplitAfter(string(listed), "\n")).
		To(ConsistOf("reference/v1.2.0\n", "scripts/modules/platform/v1.2.0\n", "scripts/modules/kueue/v1.2.0\n", ""))
}

func TestATagThatTheCommandWouldNotReportIsRefused(t *testing.T) {
	for _, builtAs := range []string{"", "v1.2.0+dirty", "v1.1.1-0.20260102030405-0123456789ab"} {
		_, err := ForTag("v1.2.0", builtAs)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`builds as version "` + builtAs + `", not "v1.2.0"`)))
	}
}

func TestTheWorkflowPublishesWhatIsWritten(t *testing.T) {
	workflow, err := os.ReadFile(checkout + "/.github/workflows/release.yaml")
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	for _, file := range []string{agentFile, checksumsFile, tagsFile} {
		g.Expect(string(workflow)).To(ContainSubstring("dist/" + file))
	}
}
