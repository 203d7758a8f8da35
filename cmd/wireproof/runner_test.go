package main

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

type workflowStep struct {
	ID, Uses, Run string
	Env           map[string]string
	With          map[string]any
}

type actionFile struct {
	Inputs  map[string]any
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []workflowStep }
}

func parsedFile[T any](t *testing.T, file string) (parsed T) {
	t.Helper()
	NewWithT(t).Expect(yaml.Unmarshal([]byte(read(t, file)), &parsed)).To(Succeed())
	return parsed
}

// runner imitates GitHub's, for the scripts of action.yml.
type runner struct{ actionPath, workspace string }

// stepEnding is what GitHub shows of a step.
type stepEnding struct {
	ending
	summary  string
	outputs  map[string]string
	commands []workflowCommand
}

type workflowCommand struct{ Name, Title, File, Line, Text string }

// withThisCommand has an action folder in which this program is the one that was built.
func withThisCommand(t *testing.T, workspace string) runner {
	g, r := NewWithT(t), runner{t.TempDir(), workspace}
	self, err := os.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.Mkdir(r.actionPath+"/bin", 0o700)).To(Succeed())
	g.Expect(os.Symlink(self, r.actionPath+"/bin/wireproof")).To(Succeed())
	return r
}

var inputExpression = regexp.MustCompile(`\$\{\{ inputs\.(\w+) }}`)

func (r runner) step(t *testing.T, id string, inputs map[string]string) stepEnding {
	t.Helper()
	g, temp, steps := NewWithT(t), t.TempDir(), parsedFile[actionFile](t, "../../action.yml").Runs.Steps
	step := steps[slices.IndexFunc(steps, func(step workflowStep) bool { return step.ID == id })]
	for name, content := range map[string]string{"script": step.Run, "output": "", "summary": ""} {
		g.Expect(os.WriteFile(filepath.Join(temp, name), []byte(content), 0o600)).To(Succeed())
	}
	bash := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-e", "-o", "pipefail", temp+"/script")
	bash.Dir = r.workspace
	bash.Env = append(bash.Environ(), asCommand+"=1", "GITHUB_ACTIONS=true", "GITHUB_JOB=check", "GITHUB_ACTION_PATH="+r.actionPath,
		"GITHUB_WORKSPACE="+r.workspace, "RUNNER_TEMP="+temp, "GITHUB_OUTPUT="+temp+"/output", "GITHUB_STEP_SUMMARY="+temp+"/summary")
	for name, value := range step.Env {
		if input := inputExpression.FindStringSubmatch(value); input != nil {
			value = inputs[input[1]]
		}
		bash.Env = append(bash.Env, name+"="+value)
	}
	var stderr strings.Builder
	bash.Stderr = &stderr
	stdout, _ := bash.Output()
	ended := stepEnding{summary: read(t, temp+"/summary"), outputs: map[string]string{}}
	ended.Status, ended.Output = bash.ProcessState.ExitCode(), string(stdout)+stderr.String()
	// The two streams are read in no order, so what stops commands in one does not guard the other.
	ended.commands = slices.Concat(commandsIn(string(stdout)), commandsIn(stderr.String()))
	for line := range strings.Lines(read(t, temp+"/output")) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		ended.outputs[name] = value
	}
	return ended
}

// The runner takes a command at the start of a line, and one of the older form anywhere in it.
var commandLine = regexp.MustCompile(`^\s*::([\w-]+) ?(.*?)::(.*)|##\[([\w-]+)`)

func commandsIn(log string) (commands []workflowCommand) {
	unescaped := func(text string) string {
		text, _ = url.PathUnescape(text)
		return text
	}
	stoppedUntil := ""
	for line := range strings.SplitSeq(strings.ReplaceAll(log, "\r", "\n"), "\n") {
		switch found := commandLine.FindStringSubmatch(line); {
		case found == nil:
		case stoppedUntil != "" && found[1] == stoppedUntil:
			stoppedUntil = ""
		case stoppedUntil != "":
		case found[1] == "stop-commands":
			stoppedUntil = found[3]
		default:
			given := map[string]string{}
			for property := range strings.SplitSeq(found[2], ",") {
				name, value, _ := strings.Cut(property, "=")
				given[name] = unescaped(value)
			}
			commands = append(commands, workflowCommand{found[1] + found[4], given["title"], given["file"], given["line"], unescaped(found[3])})
		}
	}
	return commands
}

// expectStatus holds the step's status and its output to each other.
func (e stepEnding) expectStatus(t *testing.T, status int, inSummary ...string) {
	t.Helper()
	e.expect(t, status)
	g := NewWithT(t)
	g.Expect(e.outputs).To(HaveKeyWithValue("status", strconv.Itoa(status)))
	for _, text := range inSummary {
		g.Expect(e.summary).To(ContainSubstring(text))
	}
}

func (e stepEnding) errors() []workflowCommand {
	return slices.DeleteFunc(slices.Clone(e.commands), func(command workflowCommand) bool { return command.Name != "error" })
}

// reported reads the specs of one platform from the folder that is uploaded.
func (e stepEnding) reported(t *testing.T, platform string) ending {
	t.Helper()
	folder := filepath.Join(e.outputs["reports"], platform)
	for _, name := range []string{"index.html", "summary.md", "junit_setup.xml", "wireproof.sarif"} {
		NewWithT(t).Expect(filepath.Join(folder, name)).To(BeARegularFile())
	}
	return parsedFile[ending](t, folder+"/report.json")
}

// lineOf counts from 1, as an annotation does.
func lineOf(t *testing.T, file, text string) string {
	t.Helper()
	before, _, found := strings.Cut(read(t, file), text)
	NewWithT(t).Expect(found).To(BeTrue(), "%s lacks %s", file, text)
	return strconv.Itoa(strings.Count(before, "\n") + 1)
}
