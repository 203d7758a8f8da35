package kindcluster

import (
	"context"
	"os"
	"path/filepath"
	"syscall"

	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Remove removes every trace of the cluster, whole or half made. It finishes even if ctx has ended.
func (c *Cluster) Remove(ctx context.Context) error {
	ctx, cancel := wait.WithTimeout(context.WithoutCancel(ctx), wait.CleanUp)
	defer cancel()
	if c.State == nil {
		return os.RemoveAll(c.Dir)
	}
	if c.forwarderRuns() {
		_ = syscall.Kill(c.State.Forwarder, syscall.SIGKILL)
	}
	engine := c.State.Engine
	if err := engine.EnsureNamespace(ctx); err != nil {
		return err
	}
	if err := c.removeContainers(ctx); err != nil {
		return err
	}
	if err := os.RemoveAll(c.Dir); err != nil {
		return err
	}
	c.State = nil
	if others, err := os.ReadDir(filepath.Dir(c.Dir)); err != nil || len(others) > 0 {
		return err
	}
	return engine.RemoveNamespace(ctx)
}

func (c *Cluster) removeContainers(ctx context.Context) error {
	labels := []string{"io.x-k8s.kind.cluster=" + c.kindName(), outsideLabel + "=" + c.kindName()}
	return c.State.Engine.Remove(ctx, c.kindName(), labels, c.nodeNames())
}
