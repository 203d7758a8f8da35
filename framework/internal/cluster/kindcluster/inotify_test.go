package kindcluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

// dockerWithLimits has the limits that are in its environment, and cannot mount our files. So no node is ever started.
const dockerWithLimits = `#!/bin/sh
case "$*" in
*/max_user_instances*/max_user_watches) printf '%s\n' $LIMITS ;;
*--volume*) echo 'mounts denied' >&2; exit 125 ;;
esac
`

func TestTheEnginesInotifyLimitsAreCheckedBeforeANodeStarts(t *testing.T) {
	const wentOn, remedy = "(?s)^mounts denied.*set WIREPROOF_CACHE", ".*sudo sysctl fs.inotify.max_user_instances=512"
	for name, each := range map[string]struct{ limits, fails, says string }{
		"GitHub's runner":   {"1280 655360", wentOn, "^$"},
		"kind's advice":     {"512 524288", wentOn, "^$"},
		"Ubuntu's default":  {"128 8192", wentOn, "(?s)only 128 inotify instances" + remedy},
		"too few instances": {"32 524288", "(?s)^the kernel allows 32 inotify instances" + remedy, "^$"},
		"too few watches":   {"1024 512", "(?s) and 512 watches" + remedy, "^$"},
		"no answer":         {"", "^reading the inotify limits", "^$"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("LIMITS", each.limits)
			g, docker := NewWithT(t), engine.Engine{Name: engine.Docker, Program: filepath.Join(t.TempDir(), "docker")}
			g.Expect(os.WriteFile(docker.Program, []byte(dockerWithLimits), 0o755)).To(Succeed())
			cluster := &Cluster{Name: "shop", Dir: t.TempDir(), State: &State{Engine: docker}}
			var said strings.Builder
			err := cluster.Create(t.Context(), images.Pulled("", nil), addons.LayoutOf("kubernetes"), netpol.IPv4Only, docker.Program, progress.New(&said))
			g.Expect(err).To(MatchError(MatchRegexp(each.fails)))
			g.Expect(said.String()).To(MatchRegexp(each.says))
		})
	}
}
