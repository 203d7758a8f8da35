package kindcluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Create starts the outside host and the nodes. With built images they are cut off from other machines.
func (c *Cluster) Create(ctx context.Context, platform images.Platform, layout addons.Layout, stack netpol.Stack, agentBinary string, log *progress.Log) error {
	ctx, cancel := wait.WithTimeout(ctx, wait.ClusterStart)
	defer cancel()
	built := platform.NodeArchive != ""
	if built {
		if err := c.State.Engine.ImportNode(ctx, platform.Node, platform.NodeArchive); err != nil {
			return err
		}
	}
	if err := c.checkInotify(ctx, platform.Node, log); err != nil {
		return err
	}
	if err := c.State.Engine.CreateNetwork(ctx, c.kindName(), built, c.ipv6Subnet(stack)); err != nil {
		return err
	}
	registry, err := c.startOutsideHost(ctx, platform.Node, agentBinary)
	if err != nil {
		return err
	}
	config, err := c.kindConfig(platform, layout, stack, registry)
	if err != nil {
		return err
	}
	if err := c.createNodes(ctx, config); err != nil {
		return err
	}
	return c.publishAPIServer(ctx)
}

func (c *Cluster) kindConfig(platform images.Platform, layout addons.Layout, stack netpol.Stack, registry string) ([]byte, error) {
	hosts := filepath.Join(c.Dir, "certs.d")
	err := sendPulls(hosts, oci.Host, &url.URL{Scheme: "http", Host: registry})
	if err == nil && platform.Mirror != nil {
		err = sendPulls(hosts, "_default", platform.Mirror)
	}
	var egressSelector string
	if err == nil && layout.APIServerOutside() {
		egressSelector, err = c.writeEgressSelector()
	}
	if err != nil {
		return nil, err
	}
	return addons.Expand("platform/kind.yaml.tmpl", struct {
		images.Platform
		Hosts, Registry, Resolver, EgressSelector string
		Stack                                     netpol.Stack
		Roles                                     []string
	}{platform, hosts, oci.Host, layout.Resolver(stack), egressSelector, stack, []string{"control-plane", "worker", "worker"}})
}

// sendPulls tells containerd where to get the images of a registry. Naming the same place as its server leaves no fallback.
func sendPulls(hosts, registry string, to *url.URL) error {
	if err := os.MkdirAll(filepath.Join(hosts, registry), 0o755); err != nil {
		return err
	}
	api := url.URL{Scheme: to.Scheme, Host: to.Host, Path: path.Join("/v2", to.Path)}
	const settings = "server = %[1]q\noverride_path = true\n[host.%[1]q]\ncapabilities = [\"pull\", \"resolve\"]\noverride_path = true\n"
	return os.WriteFile(filepath.Join(hosts, registry, "hosts.toml"), fmt.Appendf(nil, settings, api.String()), 0o644)
}

func (c *Cluster) createNodes(ctx context.Context, config []byte) error {
	if err := c.State.Engine.UseForKind(c.kindName()); err != nil {
		return err
	}
	option := kind.ProviderWithPodman()
	if c.State.Engine.Name == engine.Docker {
		option = kind.ProviderWithDocker()
	}
	created := make(chan error, 1)
	go func() {
		created <- kind.NewProvider(option).Create(c.kindName(), kind.CreateWithRawConfig(config), kind.CreateWithRetain(true),
			kind.CreateWithKubeconfigPath(c.Kubeconfig()))
	}()
	select {
	case err := <-created:
		if failed := kindexec.RunErrorForError(err); failed != nil {
			return process.Explain(err, string(failed.Output))
		}
		return err
	case <-ctx.Done():
		// kind cannot be cancelled, but it gives up once its nodes are gone.
		return errors.Join(ctx.Err(), wait.For(context.WithoutCancel(ctx), wait.CleanUp, func(ctx context.Context) error {
			_ = c.removeContainers(ctx)
			select {
			case <-created:
				return nil
			case <-time.After(time.Second):
				return errors.New("kind is still creating the cluster")
			}
		}))
	}
}

func (c *Cluster) nodeNames() []string {
	return []string{c.kindName() + "-control-plane", c.kindName() + "-worker", c.kindName() + "-worker2"}
}

// ControlPlaneCommand runs the command that follows it on the API server's node.
func (c *Cluster) ControlPlaneCommand() []string {
	return []string{c.State.Engine.Program, "exec", c.nodeNames()[0]}
}

// ShareCgroups readies the nodes for Cilium where cgroup v2 is mounted beside v1, and returns that mount.
// It returns nothing on a pure cgroup v2 host, where Cilium's defaults work.
func (c *Cluster) ShareCgroups(ctx context.Context) (string, error) {
	const unified = "/sys/fs/cgroup/unified"
	if _, notHybrid := c.State.Engine.Run(ctx, "exec", c.nodeNames()[0], "mountpoint", unified); notHybrid != nil {
		return "", ctx.Err()
	}
	return unified, c.onEachNode(ctx, "mount", "--make-shared", unified)
}

func (c *Cluster) onEachNode(ctx context.Context, command ...string) error {
	for _, node := range c.nodeNames() {
		if _, err := c.State.Engine.Run(ctx, append([]string{"exec", node}, command...)...); err != nil {
			return err
		}
	}
	return nil
}

// NodesHave reports whether the nodes hold a capability, by its number.
func (c *Cluster) NodesHave(ctx context.Context, capability uint) (bool, error) {
	line, err := c.State.Engine.Run(ctx, "exec", c.nodeNames()[0], "grep", "CapBnd", "/proc/1/status")
	if err != nil {
		return false, err
	}
	var held uint64
	_, err = fmt.Sscanf(line, "CapBnd: %x", &held)
	return held&(1<<capability) != 0, err
}

// NodeLogs returns the end of each node's journal, by node. A node that cannot be read gives the reason.
func (c *Cluster) NodeLogs(ctx context.Context) map[string]string {
	logs := map[string]string{}
	for _, node := range c.nodeNames() {
		log, err := c.State.Engine.Run(ctx, "exec", node, "sh", "-c", "journalctl --no-pager --lines 2000; tail -n 30 /var/log/containers/*kube-system*; true")
		if err != nil {
			console, _ := process.Command(ctx, c.State.Engine.Program, "logs", node).CombinedOutput()
			log = err.Error() + "\n" + string(console)
		}
		logs[node] = log
	}
	return logs
}
