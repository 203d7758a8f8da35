// Command dockerhost runs a command on an imitation of most users' machine: as one who is not root, has Docker and no Go,
// and pulls images. Nothing there can reach another machine, so a mirror serves built images under the upstream names.
//
//	dockerhost HOME COMMAND...
//
// HOME becomes that user's, and gets the files of a release that a cluster needs. dockerhost itself needs what built images need.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/machine"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

// scratchVariable is set for the copy of this program that runs in the namespaces.
const scratchVariable = "WIREPROOF_DOCKERHOST_SCRATCH"

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: dockerhost HOME COMMAND...")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if scratch := os.Getenv(scratchVariable); scratch != "" {
		err = host(ctx, scratch, os.Args[1], os.Args[2:])
	} else {
		err = isolate(ctx, os.Args[1])
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// isolate gets all that takes a network, and then starts this program again in namespaces that no process or mount outlives.
func isolate(ctx context.Context, home string) (err error) {
	if err := machine.WhyNotBuild(); err != nil {
		return fmt.Errorf("the mirror's images cannot be built here, since %w", err)
	}
	store, err := cache.Default()
	if err = errors.Join(err, os.MkdirAll(string(store), 0o755)); err != nil {
		return err
	}
	scratch := store.Path("dockerhost")
	lock := flock.New(scratch + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, removeLeftovers(scratch), lock.Unlock()) }()
	if err := errors.Join(removeLeftovers(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	if err := supply(ctx, store, scratch, home); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// The shell is the namespace's first process, and so collects the orphans.
	isolated := []string{"--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		"sh", "-c", `mount -t tmpfs -o mode=755 run /run && ip link set lo up && "$@"; exit`, "sh", self}
	command := process.Command(ctx, "unshare", append(isolated, os.Args[1:]...)...)
	command.Env = append(os.Environ(), scratchVariable+"="+scratch)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}

func supply(ctx context.Context, store cache.Dir, scratch, home string) error {
	for _, needs := range []machine.Needs{machine.ForBuilding, forDocker} {
		if err := machine.Prepare(ctx, needs); err != nil {
			return err
		}
	}
	if err := unpackDocker(ctx, store, filepath.Join(scratch, "docker")); err != nil {
		return err
	}
	tree, err := gobuild.Find(ctx, store, progress.New(os.Stdout))
	if err != nil {
		return err
	}
	maker := images.Maker{Source: images.Build, Tree: tree, Registry: oci.Registry(filepath.Join(scratch, "mirror")), Arch: runtime.GOARCH}
	if err := fillMirror(ctx, maker); err != nil {
		return err
	}
	agent, agentErr := tree.Binary(ctx, images.Agent, maker.Arch)
	chart, err := tree.Files(ctx, images.CiliumChart)
	if err := errors.Join(agentErr, err); err != nil {
		return err
	}
	_, err = process.Run(ctx, "install", "-D", agent, filepath.Join(home, gobuild.ReleasedBinary(images.Agent, maker.Arch)))
	return errors.Join(err, os.CopyFS(filepath.Join(home, gobuild.ReleasedFiles(images.CiliumChart)), os.DirFS(chart)))
}

// removeLeftovers removes what outlives the namespaces: files and empty cgroups.
func removeLeftovers(scratch string) error {
	const script = `for group in /sys/fs/cgroup/"$1" /sys/fs/cgroup/*/"$1"; do [ ! -d "$group" ] || find "$group" -type d -delete || exit; done`
	_, err := process.Run(context.Background(), "sh", "-c", script, "sh", cgroup)
	return errors.Join(err, os.RemoveAll(scratch))
}
