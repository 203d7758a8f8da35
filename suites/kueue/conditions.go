package kueue

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/suite"
)

// Operators watch the ConfigMaps of their namespace, so this makes one reconcile with nothing to change.
const nudge = `
apiVersion: v1
kind: ConfigMap
metadata: {name: %s, namespace: %s}
`

func conditionSpecs() {
	It("K-CON-1 has an APIService that is Available", Label("conditions", "required"), func(ctx SpecContext) {
		noteBridge(ctx)
		suite.Hold(suite.Within(ctx, suite.CachesFilled, apiServiceAvailable("True", "Passed")))
	})

	It("K-CON-1 answers a real request through the APIService", Label("conditions", "required"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		noteBridge(ctx)
		suite.Hold(visibilityAnswers(ctx))
	})

	It("K-CON-2 reports the conditions of a healthy Kueue, and two ready replicas", Label("conditions", "expected"), func(ctx SpecContext) {
		healthy := suite.Conditions(suite.Contract().Conditions...)
		// A manifest has no status.
		if kueue := theKueue(); suite.Live() || !suite.Find(ctx, kueue) || !isManifest(kueue) || kueue.Object["status"] != nil {
			healthy = suite.All(healthy, suite.Meets(singleton, theKueue(), checkReadyReplicas))
		}
		suite.Hold(suite.Within(ctx, suite.CachesFilled, healthy))
	})

	It("K-CON-6 neither flaps nor rolls the manager once settled",
		Label("conditions", "expected"), suite.NeedsStill(suite.TheSubject), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			deployment, err := readManager(ctx)
			suite.Hold(err)
			settled := standingOf(deployment, suite.Get(ctx, singleton, theKueue()))
			quiet := max(0, time.Since(lastProgress(deployment)))
			suite.Notef("the manager is at revision %s, and last rolled %s ago", settled.revision, quiet.Round(time.Second))
			survivesReconcile := func(window time.Duration) {
				suite.Notef("it is watched for %s after a ConfigMap is added beside it", window.Round(time.Second))
				suite.Create(ctx, fmt.Sprintf(nudge, generatedName(), namespace))
				suite.Hold(suite.Throughout(ctx, window, settled.holds))
			}
			if quiet < sinceLastRollout {
				survivesReconcile(sinceLastRollout - quiet)
			}
			// What depends on the time shows only in a late reconciliation, and the operator's own may come too late.
			survivesReconcile(staysUnchanged)
		})
}
