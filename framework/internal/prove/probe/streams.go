package probe

import (
	"context"
	"errors"
	"io"
	"net"
	"os/exec"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Streams reaches the agents of a cluster.
type Streams struct {
	Cluster    *kube.Cluster
	AgentImage string
	// OutsideCommand opens a stream to the outside host's agent.
	OutsideCommand []string
}

// Open opens a stream to a member's agent. A real pod first gets one, if it has none.
func (s Streams) Open(ctx context.Context, member *party.Member) (io.ReadWriteCloser, error) {
	if member.Kind == party.OutsideHost && member.Pod == nil {
		return StartCommand(s.OutsideCommand)
	}
	if member.AgentListens() {
		return s.forward(ctx, client.ObjectKeyFromObject(member.Pod))
	}
	container := kube.Container{Pod: client.ObjectKeyFromObject(member.Pod), Name: party.AgentContainer}
	if member.Kind == party.RealPod {
		var err error
		if container.Name, err = s.ephemeralAgent(ctx, container.Pod); err != nil {
			return nil, err
		}
	}
	return s.Cluster.Exec(container, AgentPath, "stream")
}

// forward waits for the greeting, since a container runs a moment before its agent listens.
func (s Streams) forward(ctx context.Context, pod client.ObjectKey) (stream io.ReadWriteCloser, err error) {
	err = wait.For(ctx, wait.AgentListens, func(ctx context.Context) error {
		opened, err := s.Cluster.PortForward(pod, agentapi.Port)
		if err != nil {
			return wait.Final(err)
		}
		defer context.AfterFunc(ctx, func() { _ = opened.Close() })()
		if _, err := io.ReadFull(opened, []byte(agentapi.Greeting)); err != nil {
			return errors.Join(err, opened.Close())
		}
		stream = opened
		return nil
	})
	return stream, err
}

// AgentPath is where the agent's image holds its program.
const AgentPath = "/agent"

// StartCommand returns the standard input and output of a new process as a stream.
func StartCommand(arguments []string) (io.ReadWriteCloser, error) {
	command := exec.Command(arguments[0], arguments[1:]...)
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return nil, err
	}
	go func() { _ = command.Wait() }()
	return commandStream{out, in}, nil
}

type commandStream struct {
	io.ReadCloser
	io.WriteCloser
}

func (s commandStream) Close() error { return errors.Join(s.WriteCloser.Close(), s.ReadCloser.Close()) }

// Relay connects to a Unix socket of a node, through its agent.
func (s Streams) Relay(agent *corev1.Pod, socket string) (net.Conn, error) {
	return s.Cluster.Exec(kube.Container{Pod: client.ObjectKeyFromObject(agent), Name: party.AgentContainer}, AgentPath, "relay", socket)
}
