package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const asCommand = "WIREPROOF_TEST_AS_COMMAND"

// scratch is a folder for what outlives one test.
var scratch string

// TestMain lets the test binary be the command, which saves linking it again.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	var err error
	if scratch, err = os.MkdirTemp("", "wireproof-test-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

// ending is all that a user sees of one command.
type ending struct {
	Status int
	Output string
	Specs  []spec

	reports string
}

type spec struct {
	Suite, ID, Name, Outcome, Message string
	Evidence                          struct {
		Timings []timing
		Notes   []string
	}
}

type timing struct {
	What    string
	Seconds float64
}

func wireproof(t *testing.T, stdin string, args ...string) ending {
	t.Helper()
	g, reports := NewWithT(t), t.TempDir()
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), asCommand+"=1", "ARTIFACTS="+reports)
	command.Stdin = strings.NewReader(stdin)
	output, _ := command.CombinedOutput()
	ended := ending{reports: reports}
	if report, err := os.ReadFile(filepath.Join(reports, "report.json")); err == nil {
		g.Expect(json.Unmarshal(report, &ended)).To(Succeed())
	}
	ended.Status, ended.Output = command.ProcessState.ExitCode(), string(output)
	return ended
}

func (e ending) expect(t *testing.T, status int, says ...string) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(e.Status).To(Equal(status), e.Output)
	for _, text := range says {
		g.Expect(e.Output).To(ContainSubstring(text))
	}
}

func (e ending) expectSpec(t *testing.T, id, outcome, says string) {
	t.Helper()
	NewWithT(t).Expect(e.Specs).To(ContainElement(And(HaveField("ID", id), HaveField("Outcome", outcome), HaveField("Message", ContainSubstring(says)))))
}

func shared(t *testing.T, name string) string {
	path := filepath.Join("../../../shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the sample data is not beside the checkout: %v", err)
	}
	return path
}

// edited returns a copy of a folder in which a pattern, which must occur, is replaced in every file.
func edited(t *testing.T, folder, pattern, replacement string) string {
	t.Helper()
	g, copied, changed := NewWithT(t), t.TempDir(), false
	g.Expect(os.CopyFS(copied, os.DirFS(folder))).To(Succeed())
	g.Expect(filepath.WalkDir(copied, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		before, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		after := regexp.MustCompile(pattern).ReplaceAllString(string(before), replacement)
		changed = changed || after != string(before)
		return os.WriteFile(path, []byte(after), 0o600)
	})).To(Succeed())
	g.Expect(changed).To(BeTrue(), "nothing matches %s", pattern)
	return copied
}

func read(t *testing.T, file string) string {
	content, err := os.ReadFile(file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(content)
}
