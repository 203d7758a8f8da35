package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/process"
)

// crun refuses hybrid cgroups, and Podman's default limits may be above what this process is allowed to set.
const containersConf = `[containers]
log_driver = "k8s-file"
pids_limit = 0
default_ulimits = ["nofile=%[1]d:%[1]d", "nproc=16384:16384"]
[network]
network_backend = "netavark"
network_config_dir = %[2]q
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
tmp_dir = %[3]q
helper_binaries_dir = [%[4]q, "%[5]s"]
`

// podmanHelpers are where Podman looks for its helpers by default.
var podmanHelpers = []string{"/usr/libexec/podman", "/usr/lib/podman", "/usr/local/libexec/podman", "/usr/local/lib/podman"}

// Podman gives all of root's networks one folder, and so one DNS server, which answers only in the namespace where it was started.
// No setting moves that folder, so this replaces the first two arguments, which name it.
const netavark = `#!/bin/sh
if [ "$1" = --config ]; then shift 2; fi
mkdir -p %[1]s
PATH=$PATH:%[2]s exec netavark --config %[1]s "$@"
`

const storageConf = `[storage]
driver = "overlay"
graphroot = %q
runroot = %q
`

// Private sets up a Podman that shares no setting, image or network with the user's. It runs in a network
// namespace that has only loopback, so nothing that it starts can reach another machine. It needs root.
func Private(ctx context.Context, store cache.Dir) (Engine, error) {
	podman, err := exec.LookPath(Podman)
	if err != nil {
		return Engine{}, err
	}
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return Engine{}, err
	}
	engine := Engine{Name: Podman, Program: store.Path("podman", "bin", Podman), Namespace: "wireproof-" + cache.Key(store)[:8]}
	runtime := filepath.Join("/run", engine.Namespace)
	containers, storage := store.Path("podman", "containers.conf"), store.Path("podman", "storage.conf")
	wrapper := shellescape.QuoteCommand([]string{"env", "CONTAINERS_CONF=" + containers, "CONTAINERS_STORAGE_CONF=" + storage,
		"nsenter", "--net=" + engine.NamespacePath(), podman})

	helpers := store.Path("podman", "helpers")
	// kind mounts /lib/modules in every node.
	err = errors.Join(os.MkdirAll(filepath.Dir(engine.Program), 0o755), os.MkdirAll(helpers, 0o755), os.MkdirAll("/lib/modules", 0o755))
	if err != nil {
		return Engine{}, err
	}
	if _, err := os.Stat(filepath.Join(helpers, "netavark")); err != nil {
		settings := fmt.Appendf(nil, containersConf,
			files.Max, store.Path("podman", "networks"), runtime+"/libpod", helpers, strings.Join(podmanHelpers, `", "`))
		err = errors.Join(
			os.WriteFile(containers, settings, 0o644),
			os.WriteFile(storage, fmt.Appendf(nil, storageConf, store.Path("podman", "storage"), runtime+"/storage"), 0o644),
			os.WriteFile(engine.Program, fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", wrapper), 0o755),
			os.WriteFile(filepath.Join(helpers, "netavark"), fmt.Appendf(nil, netavark, runtime+"/networks", strings.Join(podmanHelpers, ":")), 0o755))
		if err != nil {
			return Engine{}, err
		}
	}
	return engine, engine.EnsureNamespace(ctx)
}

// NamespacePath is the file of a private Podman's network namespace.
func (e Engine) NamespacePath() string { return filepath.Join("/run/netns", e.Namespace) }

// EnsureNamespace makes a private Podman's network namespace, which a reboot removes.
func (e Engine) EnsureNamespace(ctx context.Context) error {
	if e.Namespace == "" {
		return nil
	}
	// Adding fails if it is there, which is fine as long as it can be used.
	_, addErr := process.Run(ctx, "ip", "netns", "add", e.Namespace)
	if _, err := process.Run(ctx, "ip", "-netns", e.Namespace, "link", "set", "lo", "up"); err != nil {
		return errors.Join(addErr, err)
	}
	// Podman would masquerade what crosses its bridge for a pod, and a policy would not see the outside host's own address.
	// A kernel without the setting does not filter bridges.
	_, err := process.Run(ctx, "nsenter", "--net="+e.NamespacePath(), "sysctl", "--ignore", "--write",
		"net.bridge.bridge-nf-call-iptables=0", "net.bridge.bridge-nf-call-ip6tables=0")
	return err
}

// RemoveNamespace removes a private Podman's network namespace. Call it when no cluster is left.
func (e Engine) RemoveNamespace(ctx context.Context) error {
	if e.Namespace == "" {
		return nil
	}
	_, err := process.Run(ctx, "ip", "netns", "delete", e.Namespace)
	return err
}
