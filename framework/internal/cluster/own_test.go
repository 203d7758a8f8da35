package cluster

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
	"github.com/wireproof/wireproof/framework/internal/cluster/kindcluster"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

func TestAKeptClusterIsNotLookedForOnAnotherMachine(t *testing.T) {
	g, store := NewWithT(t), t.TempDir()
	t.Setenv("WIREPROOF_CACHE", store)
	kept, err := kindcluster.Open(cache.Dir(store), "unit")
	g.Expect(err).NotTo(HaveOccurred())
	// This client knows no context, so the variable counts.
	g.Expect(kept.Remember("state", kindcluster.State{Engine: engine.Engine{Name: engine.Docker, Program: "false"}})).To(Succeed())

	t.Setenv("DOCKER_HOST", "ssh://203.0.113.9")
	g.Expect(OpenOwn(Options{Name: "unit"}, progress.New(io.Discard))).Error().To(MatchError(ContainSubstring("on another machine")))

	t.Setenv("DOCKER_HOST", "")
	own, err := OpenOwn(Options{Name: "unit"}, progress.New(io.Discard))
	g.Expect(err).NotTo(HaveOccurred())
	own.unlock()
}
