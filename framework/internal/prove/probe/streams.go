package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"slices"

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
		return s.forward(ctx, client.ObjectKeyFromObject(member.Pod), agentapi.Port)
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
func (s Streams) forward(ctx context.Context, pod client.ObjectKey, port int) (stream io.ReadWriteCloser, err error) {
	err = wait.For(ctx, wait.AgentListens, func(ctx context.Context) error {
		opened, err := s.Cluster.PortForward(pod, port)
		if err != nil {
			return wait.Final(err)
		}
		defer context.AfterFunc(ctx, func() { _ = opened.Close() })()
		first := make([]byte, len(agentapi.Greeting))
		if _, err := io.ReadFull(opened, first); err != nil {
			return errors.Join(err, opened.Close())
		}
		if string(first) != agentapi.Greeting {
			rest, _ := io.ReadAll(opened)
			return wait.Final(errors.Join(fmt.Errorf("the agent in %s: %s%s", pod, first, rest), opened.Close()))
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
	pod := client.ObjectKeyFromObject(agent)
	if !slices.Contains(agent.Spec.Containers[0].Args, socket) {
		return s.Cluster.Exec(kube.Container{Pod: pod, Name: party.AgentContainer}, AgentPath, "relay", socket)
	}
	stream, err := s.forward(context.Background(), pod, agentapi.RelayPort)
	if err != nil {
		return nil, err
	}
	// gRPC needs a connection with deadlines.
	ours, theirs := net.Pipe()
	pass := func(to io.WriteCloser, from io.Reader) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go pass(theirs, stream)
	go pass(stream, theirs)
	return ours, nil
}
