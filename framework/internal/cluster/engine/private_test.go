package engine_test

import (
	"context"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
)

// A worker finds the control plane by its name.
func TestEachPrivatePodmanResolvesItsOwnContainers(t *testing.T) {
	if _, err := exec.LookPath(engine.Podman); err != nil || os.Geteuid() != 0 {
		t.Skip("this needs Podman and root")
	}
	g, ctx := NewWithT(t), context.WithoutCancel(t.Context())
	for _, name := range []string{"first", "second"} {
		store := cache.Dir(t.TempDir())
		private, err := engine.Private(ctx, store)
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() {
			g.Expect(private.Remove(ctx, name, []string{name}, nil)).To(Succeed())
			g.Expect(private.RemoveNamespace(ctx)).To(Succeed())
			_ = exec.Command("umount", store.Path("podman", "storage", "overlay")).Run()
			g.Expect(os.RemoveAll("/run/" + private.Namespace)).To(Succeed())
		})
		g.Expect(private.CreateNetwork(ctx, name, true, netip.Prefix{})).To(Succeed())
		// The container's programs are this machine's.
		run := "run --detach --name " + name + " --hostname other --label " + name + " --network " + name + ""
		for _, dir := range []string{"/usr", "/bin", "/lib", "/lib64"} {
			run += " --volume " + dir + ":" + dir + ":ro"
		}
		_, err = private.Run(ctx, append(strings.Fields(run), "--rootfs", t.TempDir(), "sleep", "60")...)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(private.Run(ctx, "exec", name, "getent", "ahostsv4", name+".dns.podman.")).To(ContainSubstring(name))
	}
}
