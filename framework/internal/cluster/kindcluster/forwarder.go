package kindcluster

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"k8s.io/client-go/tools/clientcmd"
)

// publishAPIServer brings the API server's port out of a private engine's network namespace, to loopback.
func (c *Cluster) publishAPIServer(ctx context.Context) error {
	if c.State.Engine.Namespace == "" {
		return nil
	}
	address, err := c.State.Engine.Address(ctx, c.nodeNames()[0])
	if err != nil {
		return err
	}
	c.State.APIServer = net.JoinHostPort(address, "6443")
	return c.EnsureForwarder()
}

// EnsureForwarder starts the process that holds the loopback port, unless it runs or the cluster needs none.
func (c *Cluster) EnsureForwarder() error {
	if c.State.APIServer == "" || c.forwarderRuns() {
		return nil
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	inherited, err := listener.File()
	if err != nil {
		return err
	}
	defer func() { _ = inherited.Close() }()
	forwarder := exec.Command("nsenter", "--net="+c.State.Engine.NamespacePath(), c.agentOnHost(), "forward", c.State.APIServer)
	forwarder.ExtraFiles = []*os.File{inherited}
	forwarder.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := forwarder.Start(); err != nil {
		return err
	}
	go func() { _ = forwarder.Wait() }()
	c.State.Forwarder = forwarder.Process.Pid
	if err := c.save(); err != nil {
		return err
	}
	config, err := clientcmd.LoadFromFile(c.Kubeconfig())
	if err != nil {
		return err
	}
	for _, cluster := range config.Clusters {
		cluster.Server = "https://" + listener.Addr().String()
	}
	return clientcmd.WriteToFile(*config, c.Kubeconfig())
}

func (c *Cluster) agentOnHost() string { return filepath.Join(c.shared(), "agent") }

// forwarderRuns looks at the command line, since the process ID may have gone to another program.
func (c *Cluster) forwarderRuns() bool {
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", c.State.Forwarder))
	return strings.Contains(string(commandLine), c.agentOnHost())
}
