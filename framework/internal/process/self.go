package process

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// answersFile is the descriptor on which a child writes to its parent.
const answersFile = 3

// Self is how to start this program again. Ginkgo needs that, since it runs one suite in a process.
type Self struct {
	Args []string
	// Env is added to the environment.
	Env    []string
	Output io.Writer
	// Grace is how long the child gets to clean up, once the context has ended.
	Grace time.Duration
}

// Child is this program, started again. Closing its Input interrupts it, and so does the death of its parent.
type Child struct {
	Input   io.WriteCloser
	Answers *json.Decoder

	command *exec.Cmd
	answers *os.File
}

// Start starts a child, which must call Attach. The end of ctx interrupts it.
func (s Self) Start(ctx context.Context) (*Child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	command := Command(ctx, self, s.Args...)
	command.Env = append(os.Environ(), s.Env...)
	command.Stdout, command.Stderr, command.ExtraFiles = s.Output, s.Output, []*os.File{theirs}
	input, err := command.StdinPipe()
	if err == nil {
		command.Cancel, command.WaitDelay = input.Close, s.Grace
		err = command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &Child{Input: input, Answers: json.NewDecoder(ours), command: command, answers: ours}, nil
}

// Wait waits until the child has ended.
func (c *Child) Wait() error {
	defer func() { _ = c.answers.Close() }()
	return c.command.Wait()
}

// Attach is called by a child once it has read its input. It returns where the child's answers go.
var Attach = sync.OnceValue(func() *json.Encoder {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
	}()
	syscall.CloseOnExec(answersFile)
	return json.NewEncoder(os.NewFile(answersFile, "answers"))
})
