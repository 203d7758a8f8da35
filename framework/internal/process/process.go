// Package process runs other programs, so that a failure says what they printed and a cancellation leaves no child behind.
package process

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Command prepares a program whose whole process group is killed when ctx ends.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, args...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = 5 * time.Second
	return command
}

// Output runs a prepared command and returns its standard output, trimmed. Writers that it already has get a copy.
func Output(command *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = tee(&stdout, command.Stdout), tee(&stderr, command.Stderr)
	if err := command.Run(); err != nil {
		line := strings.Join(append([]string{filepath.Base(command.Path)}, command.Args[1:]...), " ")
		return "", Explain(fmt.Errorf("%s: %w", line, err), stdout.String()+"\n"+stderr.String())
	}
	return strings.TrimSpace(stdout.String()), nil
}

func tee(kept, watcher io.Writer) io.Writer {
	if watcher == nil {
		return kept
	}
	return io.MultiWriter(kept, watcher)
}

// Run runs a program and returns its standard output, trimmed.
func Run(ctx context.Context, name string, args ...string) (string, error) {
	return Output(Command(ctx, name, args...))
}

// LastLines returns the end of a log.
func LastLines(log string, count int) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
