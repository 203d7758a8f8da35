package kindcluster

import (
	"context"
	"fmt"

	"github.com/wireproof/wireproof/framework/internal/progress"
)

// All nodes share root's inotify limits. Three of ours were counted to hold 55 instances and up to 900 watches on cgroup v1.
// On cgroup v2 each container takes one more instance, so whether the usual 128 will do depends on the run.
const (
	leastInstances = 55
	leastWatches   = 900
	ampleInstances = 512
)

const raiseInotify = "On the engine's machine, which may be a virtual one, run:\n" +
	"  sudo sysctl fs.inotify.max_user_instances=512 fs.inotify.max_user_watches=524288"

// checkInotify reads the limits in a container, since the engine's kernel need not be ours.
func (c *Cluster) checkInotify(ctx context.Context, image string, log *progress.Log) error {
	limits, err := c.State.Engine.Run(ctx, "run", "--rm", "--label", outsideLabel+"="+c.kindName(), "--network", "none",
		"--security-opt", "label=disable", "--entrypoint", "cat", image,
		"/proc/sys/fs/inotify/max_user_instances", "/proc/sys/fs/inotify/max_user_watches")
	if err != nil {
		return err
	}
	var instances, watches int
	if _, err := fmt.Sscan(limits, &instances, &watches); err != nil {
		return fmt.Errorf("reading the inotify limits from %q: %w", limits, err)
	}
	if instances < leastInstances || watches < leastWatches {
		return fmt.Errorf("the kernel allows %d inotify instances and %d watches, and three nodes need at least %d and %d. %s",
			instances, watches, leastInstances, leastWatches, raiseInotify)
	}
	if instances < ampleInstances {
		log.Sayf("the kernel allows only %d inotify instances, so with many pods or a second cluster some may fail with \"too many open files\". %s",
			instances, raiseInotify)
	}
	return nil
}
