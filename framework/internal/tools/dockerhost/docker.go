package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/machine"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	// user has no account, and is its own group.
	user   = 54321
	cgroup = "wireproof-dockerhost"
	// bridge is this host's address for containers.
	bridge     = "172.17.0.1"
	mirrorPort = ":5000"
	systemPath = "/usr/sbin:/usr/bin:/sbin:/bin"
)

var forDocker = machine.Needs{"runc": "runc", "ip": "iproute2", "iptables": "iptables"}

// downloadDocker has apt keep its lists in the working folder. Debian 12's own Docker is too old for some kernels.
const downloadDocker = `
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
mkdir -p apt/lists/partial
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror:?apt knows no Debian mirror: run apt-get update} trixie main" >apt/sources.list
set -- -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt"
apt-get "$@" update
apt-get "$@" download docker.io docker-cli containerd
for package in *.deb; do dpkg-deb --extract "$package" .; done
rm -r apt ./*.deb
`

// unpackDocker puts Debian trixie's Docker in the cache, and links to it. It installs nothing.
func unpackDocker(ctx context.Context, store cache.Dir, link string) error {
	dir, err := store.Entry(ctx, "docker", cache.Key(downloadDocker), func(dir string) error {
		download := process.Command(ctx, "sh", "-ec", downloadDocker)
		download.Dir = dir
		_, err := process.Output(download)
		return err
	})
	if err != nil {
		return err
	}
	return os.Symlink(dir, link)
}

// host starts Docker and the mirror, and runs the user's command. /run is the namespace's own, and so is the socket there.
func host(ctx context.Context, scratch, home string, command []string) error {
	// The user cannot read root's cache.
	if _, err := process.Run(ctx, "install", "-D", filepath.Join(scratch, "docker/usr/bin/docker"), "/run/bin/docker"); err != nil {
		return err
	}
	if _, err := process.Run(ctx, "chown", "-R", fmt.Sprintf("%d:%[1]d", user), home); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", mirrorPort)
	if err != nil {
		return err
	}
	go func() { _ = http.Serve(listener, mirror(os.DirFS(filepath.Join(scratch, "mirror")))) }()
	if err := startDocker(ctx, scratch); err != nil {
		return err
	}
	asUser := process.Command(ctx, command[0], command[1:]...)
	asUser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: &syscall.Credential{Uid: user, Gid: user}}
	asUser.Dir, asUser.Stdout, asUser.Stderr = home, os.Stdout, os.Stderr
	asUser.Env = []string{
		"HOME=" + home, "TMPDIR=" + home, "PATH=/run/bin:" + systemPath,
		"MIRROR_FOR_ENGINE=127.0.0.1" + mirrorPort + mirrorPrefix,
		"MIRROR_FOR_NODES=http://" + bridge + mirrorPort + mirrorPrefix,
	}
	return asUser.Run()
}

// The second of these plugins would write in /opt.
const containerdConfig = `version = 2
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
`

func startDocker(ctx context.Context, scratch string) error {
	log, err := os.Create(filepath.Join(scratch, "dockerd.log"))
	if err = errors.Join(err, os.WriteFile("/run/containerd.toml", []byte(containerdConfig), 0o644)); err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	programs := filepath.Join(scratch, "docker/usr")
	for _, args := range [][]string{
		{programs + "/bin/containerd", "--config", "/run/containerd.toml", "--root", filepath.Join(scratch, "containerd")},
		{programs + "/sbin/dockerd", "--config-file", os.DevNull, "--data-root", filepath.Join(scratch, "data"),
			"--containerd", "/run/containerd/containerd.sock", "--group", fmt.Sprint(user), "--bip", bridge + "/16",
			"--exec-opt", "native.cgroupdriver=cgroupfs", "--cgroup-parent", "/" + cgroup},
	} {
		daemon := process.Command(ctx, args[0], args[1:]...)
		daemon.Env = []string{"PATH=" + programs + "/sbin:" + programs + "/bin:" + systemPath}
		daemon.Stdout, daemon.Stderr = log, log
		if err := daemon.Start(); err != nil {
			return err
		}
	}
	err = wait.For(ctx, 2*time.Minute, func(ctx context.Context) error {
		_, err := process.Run(ctx, "env", "-i", "/run/bin/docker", "ps")
		return err
	})
	if err != nil {
		printed, readErr := os.ReadFile(log.Name())
		return process.Explain(errors.Join(err, readErr), string(printed))
	}
	return nil
}
