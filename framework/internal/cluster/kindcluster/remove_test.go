package kindcluster

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
)

// podmanWithVolumes has no container left. Each of its volumes is a file beside it, named LABEL.NUMBER.
const podmanWithVolumes = `#!/bin/sh
cd "$(dirname "$0")"
case "$1 $2" in
"volume ls") for last; do :; done; ls "${last#label=}".* 2>/dev/null || true ;;
"volume rm") shift 3; rm "$@" ;;
esac
`

func TestRemovingAClusterTakesItsNodesVolumesAndNoOthers(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for _, volume := range []string{"control-plane.1", "worker.1", "worker.2", "worker2.1", "next-worker.1"} {
		g.Expect(os.WriteFile(filepath.Join(dir, "wireproof-shop-"+volume), nil, 0o644)).To(Succeed())
	}
	podman := engine.Engine{Name: engine.Podman, Program: filepath.Join(dir, "podman")}
	g.Expect(os.WriteFile(podman.Program, []byte(podmanWithVolumes), 0o755)).To(Succeed())
	cluster := &Cluster{Name: "shop", Dir: t.TempDir(), State: &State{Engine: podman}}
	g.Expect(cluster.Remove(t.Context())).To(Succeed())
	g.Expect(filepath.Glob(filepath.Join(dir, "wireproof-*"))).To(ConsistOf(HaveSuffix("shop-next-worker.1")))
}
