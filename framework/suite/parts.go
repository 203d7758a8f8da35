package suite

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
)

// Part is something that a spec can change, or need to stay still. A name other than those below is of a part of the suite's own subject.
type Part string

// The parts that every suite has.
const (
	// TheCluster is everything, with every other subject.
	TheCluster Part = ginkgorun.TheCluster
	// TheSubject is every part of the suite's own subject.
	TheSubject Part = ginkgorun.TheSubject
	// APIs are the groups that the API server serves. The garbage collector and the deletion of a namespace go through them all.
	APIs Part = ginkgorun.APIs
	// Nodes are where a new pod can be scheduled.
	Nodes Part = ginkgorun.Nodes
)

// Changes decorates a spec or a container as disruptive. It never runs beside a spec that changes one of these parts, or needs it still.
// A disruptive spec of your own that does not say what it changes is taken to change TheCluster.
func Changes(parts ...Part) ginkgo.Labels {
	return append(ginkgo.Labels{ginkgorun.Disruptive}, labelsOf(ginkgorun.Changes, parts)...)
}

// NeedsStill decorates a spec or a container with all that no other spec may change while it runs.
// A spec of your own that does not say is taken to need TheCluster still.
func NeedsStill(parts ...Part) ginkgo.Labels { return labelsOf(ginkgorun.NeedsStill, parts) }

func labelsOf[T ~string](prefix string, names []T) (labels ginkgo.Labels) {
	for _, name := range names {
		labels = append(labels, prefix+string(name))
	}
	return labels
}
