package checks

import (
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// Restart is what the API server got of a party's webhooks during a restart, if that was just what the party's rollout would do.
type Restart struct{ watch *rolloutWatch }

// SurvivesRestart deletes every pod of a party at once, so that none can cover for a new one that does not work.
// It fails the spec unless the subject comes back as healthy as it was, with the selected traffic as expected.
func (h Health) SurvivesRestart(ctx context.Context, party string, selections ...traffic.Selection) Restart {
	ginkgo.GinkgoHelper()
	healthy := h.WillDisrupt(ctx, InTurn())
	asExpectedBefore(ctx, selections)
	pods := suite.Pods(ctx, party)
	watch := watchIfLikeRollout(ctx, party, pods)
	defer watch.stop()
	// It records beside the checks, and fails none of them.
	records := func(ctx context.Context) error {
		if len(watch.hooks) > 0 && !watch.triedNewPods {
			_ = watch.triesNewPods(pods)(ctx)
		}
		return nil
	}
	DeletePods(ctx, pods...)
	ref := workload.Of(suite.Contract().Parties[party])
	suite.Await(ctx, "new pods of "+party+" are ready", wait.WorkloadRolled,
		InTurn(records, Replaced(pods), func(ctx context.Context) error { return rolledOut(ctx, ref) }, records))
	suite.Await(ctx, "the subject works as it did before the restart", wait.WorkloadRolled, healthy)
	watch.finish(ctx)
	asExpectedAgain(ctx, "until the new pods' traffic is as expected", selections)
	if !watch.triedNewPods {
		return Restart{}
	}
	return Restart{watch}
}

// watchIfLikeRollout starts a watch, if the party's rollout deletes all its pods at once too. Otherwise it returns one of no webhooks.
// What keeps it from starting is for AdmitsDuringRestart to report, which then makes a restart of its own.
func watchIfLikeRollout(ctx context.Context, party string, pods []corev1.Pod) *rolloutWatch {
	watch, err := planRolloutWatch(ctx, party, pods)
	if err != nil || watch.rollout.Recreates || watch.rollout.AtOnce < len(pods) {
		return &rolloutWatch{}
	}
	if watch.start(ctx) != nil {
		watch.stop()
		return &rolloutWatch{}
	}
	return watch
}

// DeletePods deletes pods, and does not wait for them to end.
func DeletePods(ctx context.Context, pods ...corev1.Pod) {
	ginkgo.GinkgoHelper()
	for _, pod := range pods {
		suite.Must(client.IgnoreNotFound(suite.Cluster().Delete(ctx, &pod)))
	}
}

// Replaced passes once none of the pods exists, though another may have its name.
func Replaced(pods []corev1.Pod) suite.Check {
	return func(ctx context.Context) error {
		for _, pod := range pods {
			var now corev1.Pod
			if err := suite.Cluster().Get(ctx, client.ObjectKeyFromObject(&pod), &now); client.IgnoreNotFound(err) != nil {
				return suite.Inconclusive(err)
			} else if now.UID == pod.UID {
				return fmt.Errorf("the pod %s has not ended, and has the finalizers %q", pod.Name, now.Finalizers)
			}
		}
		return nil
	}
}
