package suite

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
)

// Share declares specs that need the same step, such as a rollout. They run in the order given, and should declare the same parts.
// The first to call take takes the step, and the others get its result. What the step borrowed is put back after the last of them.
// It is also put back after one that fails or has a gap, so that the next takes the step afresh.
func Share[T any](step func(context.Context) T, specs func(take func(context.Context) T)) {
	ginkgo.GinkgoHelper()
	ginkgorun.Share(func(sharing *ginkgorun.Sharing) {
		var taken T
		var takenBy string
		specs(func(ctx context.Context) T {
			if sharing.Take(func() { taken = step(ctx) }) {
				takenBy = ginkgo.CurrentSpecReport().LeafNodeText
			} else {
				Notef("it goes on from the changes of %s", takenBy)
			}
			return taken
		})
	})
}
