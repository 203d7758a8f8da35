// Package machine checks that this machine has what a cluster needs, and installs it where it may.
package machine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/wireproof/wireproof/framework/internal/process"
)

// Needs maps a program on the PATH, or an absolute path, to the Debian packages that give it.
type Needs map[string]string

// What each job needs. Podman only recommends the packages that its networks need, and keeps them off the PATH.
var (
	ForBuilding = Needs{
		"debootstrap": "debootstrap", "unshare": "util-linux",
		"/usr/share/keyrings/debian-archive-keyring.gpg": "debian-archive-keyring",
	}
	ForPodman = Needs{
		"podman": "podman netavark aardvark-dns", "runc": "runc",
		"ip": "iproute2", "iptables": "iptables", "nsenter": "util-linux", "sysctl": "procps",
	}
)

// WhyNotBuild says why this machine cannot build images, or nothing if it can. It asks no other host.
func WhyNotBuild() error {
	_, noMamba := exec.LookPath("micromamba")
	switch {
	case runtime.GOOS != "linux":
		return errors.New("this is not Linux")
	case os.Geteuid() != 0:
		return errors.New("you are not root")
	case noMamba != nil:
		return errors.New("micromamba is not on the PATH")
	}
	return nil
}

// Prepare installs what is missing, as root on Debian. Elsewhere it returns the command to run.
func Prepare(ctx context.Context, needs Needs) error {
	packages := missing(needs)
	if len(packages) == 0 {
		return nil
	}
	if _, err := os.Stat("/etc/debian_version"); err != nil || os.Geteuid() != 0 {
		return fmt.Errorf("this machine lacks programs that the cluster needs. Install them and run again. On Debian or Ubuntu:\n"+
			"  sudo apt-get install --no-install-recommends %s", strings.Join(packages, " "))
	}
	// apt-get update fails if another holds its lock, as when two clusters start on a new machine.
	lock := flock.New("/run/wireproof-apt.lock")
	if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := process.Run(ctx, "apt-get", "update"); err != nil {
		return err
	}
	install := []string{"DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300"}
	_, err := process.Run(ctx, "env", append(install, packages...)...)
	return err
}

func missing(needs Needs) (packages []string) {
	for program, from := range needs {
		_, err := exec.LookPath(program)
		if strings.HasPrefix(program, "/") {
			_, err = os.Stat(program)
		}
		if err != nil {
			packages = append(packages, strings.Fields(from)...)
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}
