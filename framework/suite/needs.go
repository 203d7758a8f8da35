package suite

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Need is something without which a spec cannot apply.
type Need string

// What a spec can need.
const (
	// ACluster is a live one, and not a dump.
	ACluster Need = ginkgorun.NeedsCluster
	// AnOwnCluster is one that wireproof created, for a spec that changes the whole cluster.
	AnOwnCluster Need = ginkgorun.NeedsOwnCluster
	// Cilium is a cluster whose network plugin it is, for a spec that applies its kinds of policy.
	Cilium Need = ginkgorun.NeedsCilium
)

// Needs decorates a spec or a container. Where a need is not met, the spec is skipped and the summary counts it.
// A spec that calls Ginkgo's own Skip is inconclusive: it was asked for, and not proved.
func Needs(needs ...Need) ginkgo.Labels { return labelsOf("", needs) }

// NotApplicable skips a spec whose requirement does not apply, for a reason that only the subject's settings show.
// What a broken subject could bring about is no such reason.
func NotApplicable(reason string) {
	ginkgorun.Current().Skip(result.NotApplicable, reason)
}

// NotCollected skips a spec of an audit whose dump lacks what it reads. On a cluster it is inconclusive.
func NotCollected(reason string) {
	if Live() {
		ginkgorun.Current().Inconclusive(reason)
	}
	ginkgorun.Current().Skip(result.NotCollected, reason)
}
