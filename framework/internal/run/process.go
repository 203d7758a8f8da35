package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// ProcessCommand is the hidden command that runs one suite, since Ginkgo runs one in a process.
const ProcessCommand = "suite-process"

// order is what a suite's process reads from its standard input. It writes each result to file 3.
type order struct {
	Job    *ginkgorun.Job   `json:"job"`
	Filter ginkgorun.Filter `json:"filter"`
}

type spawner func(ctx context.Context, what order, grace time.Duration, each func(result.Spec)) error

// spawn runs a job in a process of its own. When ctx ends, the process gets grace to put things back.
func spawn(ctx context.Context, what order, grace time.Duration, each func(result.Spec)) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	results, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = results.Close() }()
	var output strings.Builder
	command := process.Command(ctx, self, ProcessCommand)
	command.Stdout, command.Stderr, command.ExtraFiles = &output, &output, []*os.File{theirs}
	orders, err := command.StdinPipe()
	if err != nil {
		return err
	}
	command.Cancel, command.WaitDelay = orders.Close, grace
	if err := errors.Join(command.Start(), theirs.Close()); err != nil {
		return err
	}
	if err := json.NewEncoder(orders).Encode(what); err != nil {
		return errors.Join(err, command.Wait())
	}
	for decoder := json.NewDecoder(results); ; {
		var spec result.Spec
		if decoder.Decode(&spec) != nil {
			break
		}
		each(spec)
	}
	if err := command.Wait(); err != nil {
		return fmt.Errorf("the suite's process: %w\n%s", err, process.LastLines(output.String(), 40))
	}
	return nil
}

// ServeProcess is the body of ProcessCommand.
func ServeProcess(catalogue Catalogue) error {
	var what order
	if err := json.NewDecoder(os.Stdin).Decode(&what); err != nil {
		return err
	}
	// Standard input ends when the run is interrupted, and also when it is killed.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
	}()
	syscall.CloseOnExec(3)
	results := json.NewEncoder(os.NewFile(3, "results"))
	what.Job.Specs = catalogue.SpecsOf(what.Job.Name())
	defer what.Job.Close()
	var err error
	ginkgorun.Declare([]*ginkgorun.Job{what.Job}, func(spec result.Spec) { err = errors.Join(err, results.Encode(spec)) })
	ginkgorun.Run(what.Filter)
	return err
}
