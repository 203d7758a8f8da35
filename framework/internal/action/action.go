// Package action is what action.yml runs: it judges each platform with run or audit, and tells GitHub Actions the results.
package action

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

// cleanUpTime is how long an interrupted run gets to remove its cluster.
const cleanUpTime = 3 * time.Minute

// Do returns the exit status of the worst platform.
func Do(ctx context.Context, in Inputs, verbs Verbs) (int, error) {
	for _, name := range []string{"RUNNER_TEMP", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"} {
		if os.Getenv(name) == "" {
			return result.StatusBadInput, fmt.Errorf("$%s is not set: this command is for a step of GitHub Actions", name)
		}
	}
	// A new folder holds no earlier report. Its name is the artifact's too, which no other step of any job may have.
	reports, err := os.MkdirTemp(os.Getenv("RUNNER_TEMP"), prose.Join("-", "wireproof", os.Getenv("GITHUB_JOB"), "*"))
	if err != nil {
		return result.StatusInconclusive, err
	}

	// Until it reads the token again, the runner takes no line of a cluster's or a user's text for a command.
	token := rand.Text()
	fmt.Printf("::stop-commands::%s\n", token)
	jobs, err := in.plan(verbs)
	var parts []report.JobPart
	if err != nil {
		parts = append(parts, report.JobPart{Status: result.StatusBadInput, Problem: safe.Text(err.Error())})
	}
	for _, each := range jobs {
		parts = append(parts, each.do(ctx, reports))
	}
	fmt.Printf("\n::%s::\n", token)

	artifact, status := filepath.Base(reports), worst(parts)
	fmt.Print(report.Annotations(parts))
	err = appendTo("GITHUB_STEP_SUMMARY", report.JobSummary(parts, artifact))
	if err != nil {
		status = cmp.Or(status, result.StatusInconclusive)
	}
	outputs := fmt.Sprintf("status=%d\nreports=%s\nartifact=%s\n", status, reports, artifact)
	if unwritten := appendTo("GITHUB_OUTPUT", outputs); unwritten != nil {
		return cmp.Or(status, result.StatusInconclusive), errors.Join(err, unwritten)
	}
	return status, err
}

// do starts this program again, since Ginkgo runs one suite in a process.
func (j job) do(ctx context.Context, reports string) report.JobPart {
	part := report.JobPart{Platform: string(j.platform)}
	folder := filepath.Join(reports, part.Platform)
	self, err := os.Executable()
	if err != nil {
		part.Status, part.Problem = result.StatusInconclusive, err.Error()
		return part
	}
	fmt.Printf("\nwireproof %s%s\n", j.args[0], prose.Prefixed(" on ", part.Platform))
	command := process.Command(ctx, self, slices.Insert(j.args, 1, "--report-dir="+folder)...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = cleanUpTime
	// The runner reads standard error apart, and so maybe after the token.
	var complaints strings.Builder
	command.Stdout, command.Stderr = os.Stdout, io.MultiWriter(os.Stdout, &complaints)
	ended := command.Run()

	part.Status = command.ProcessState.ExitCode()
	run, err := report.Read(folder)
	if err == nil && run.Status() == part.Status {
		part.Run = &run
		return part
	}
	// Only a report shows a pass or a failure.
	if part.Status != result.StatusBadInput {
		part.Status = result.StatusInconclusive
	}
	part.Problem = safe.Text(cmp.Or(strings.TrimSpace(complaints.String()), fmt.Sprint("it ended without its reports: ", cmp.Or(ended, err))))
	return part
}

// worst goes by the order in which a run takes its own status.
func worst(parts []report.JobPart) int {
	for _, status := range []int{result.StatusFailed, result.StatusBadInput, result.StatusInconclusive} {
		if slices.ContainsFunc(parts, func(part report.JobPart) bool { return part.Status == status }) {
			return status
		}
	}
	return result.StatusPassed
}

// appendTo adds to the file that one of the runner's variables names.
func appendTo(variable, text string) error {
	file, err := os.OpenFile(os.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("$%s: %w", variable, err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
