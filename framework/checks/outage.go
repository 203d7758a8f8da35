package checks

import (
	"context"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// AdmitsDuringRestart is for an advisory. It deletes a party's pods in turn, as many at once as its rollout would, while the API server
// keeps calling its webhooks that fail closed. The time in which one refused every write is a timing and, unless it is 0, a finding.
// If an earlier restart did just that, it reports what was seen then. The zero Restart stands for none.
func (h Health) AdmitsDuringRestart(ctx context.Context, party string, earlier Restart) {
	ginkgo.GinkgoHelper()
	if earlier.watch != nil {
		suite.Notef("the rollout takes all the pods of %s down at once, so this was watched while they were restarted", party)
		earlier.watch.report()
		return
	}
	HeldBefore(suite.Within(ctx, wait.CachesFilled, h.Running))
	watch, err := planRolloutWatch(ctx, party, suite.Pods(ctx, party))
	suite.Must(err)
	if len(watch.hooks) == 0 {
		suite.NotApplicable(party + " serves no webhook that fails closed")
	}
	h.WillDisrupt(ctx, InTurn())
	defer watch.stop()
	HeldBefore(watch.start(ctx))
	for batch := range slices.Chunk(watch.pods, watch.rollout.AtOnce) {
		takeDown(ctx, batch, watch.rollout)
		suite.Hold(suite.Within(ctx, wait.WorkloadRolled, watch.triesNewPods(batch)))
	}
	suite.Await(ctx, "the old pods of "+party+" have ended", wait.WorkloadRolled, Replaced(watch.pods))
	watch.finish(ctx)
	watch.report()
}

func takeDown(ctx context.Context, pods []corev1.Pod, rollout workload.Rollout) {
	ginkgo.GinkgoHelper()
	if !rollout.Recreates {
		DeletePods(ctx, pods...)
		return
	}
	// A ReplicaSet would replace its pods while they still serve. Its Deployment makes it again only once they have ended, as in a rollout.
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: pods[0].Namespace, Name: metav1.GetControllerOf(&pods[0]).Name}}
	suite.Must(suite.Cluster().Delete(ctx, set, client.PropagationPolicy(metav1.DeletePropagationForeground)))
}

// rolloutWatch records what the API server gets of a party's webhooks while its pods are replaced.
type rolloutWatch struct {
	party   string
	ref     workload.Ref
	rollout workload.Rollout
	// pods are the old ones.
	pods []corev1.Pod
	// triedNewPods is set once some of those have been replaced, and the new ones called.
	triedNewPods bool
	caller       apicall.Caller
	hooks        []*watchedHook
}

func planRolloutWatch(ctx context.Context, party string, pods []corev1.Pod) (*rolloutWatch, error) {
	w := &rolloutWatch{party: party, ref: workload.Of(suite.Contract().Parties[party]), pods: pods}
	template, err := w.ref.Template(ctx, suite.Cluster())
	if err != nil {
		return nil, err
	}
	w.rollout, w.caller = template.Rollout, apicall.NewCaller(ginkgorun.Current().Cluster(), suite.Contract())
	w.hooks, err = hooksFailingClosed(ctx, w.caller, pods)
	return w, err
}

// start must be followed by stop, even if it fails.
func (w *rolloutWatch) start(ctx context.Context) (err error) {
	for _, hook := range w.hooks {
		if hook.series, err = w.caller.Repeat(ctx, hook.call); err != nil {
			return err
		}
	}
	return nil
}

func (w *rolloutWatch) stop() {
	for _, hook := range w.hooks {
		if hook.series != nil {
			hook.outage = hook.series.Stop()
		}
	}
}

// triesNewPods passes once the rollout would go on from some deleted pods, and calls each ready pod's webhooks at that moment.
func (w *rolloutWatch) triesNewPods(deleted []corev1.Pod) suite.Check {
	return func(ctx context.Context) error {
		pods, err := workload.RunningPods(ctx, suite.Cluster(), w.ref.Key.Namespace)
		if err != nil {
			return err
		}
		// A rollout does not wait for old pods to end.
		ready := slices.DeleteFunc(w.ref.Among(pods), func(pod corev1.Pod) bool {
			isOld := slices.ContainsFunc(deleted, func(old corev1.Pod) bool { return old.UID == pod.UID })
			return isOld || !podutils.IsPodAvailable(&pod, w.rollout.MinReadySeconds, metav1.Now())
		})
		if len(ready) < len(w.pods) {
			return fmt.Errorf("%d of the %d pods of the %s are ready", len(ready), len(w.pods), w.ref)
		}
		for _, hook := range w.hooks {
			hook.tryReplicas(ctx, w.caller, ready)
		}
		w.triedNewPods = true
		return nil
	}
}

// finish stops the calls once each webhook answers again.
func (w *rolloutWatch) finish(ctx context.Context) {
	for _, hook := range w.hooks {
		hook.stillDown = suite.Within(ctx, wait.WorkloadRolled, hook.series.Call)
	}
	w.stop()
}

func (w *rolloutWatch) report() {
	ginkgo.GinkgoHelper()
	var findings []result.Finding
	for _, hook := range w.hooks {
		hook.record()
		if hook.outage.Longest > 0 {
			cause, fix := hook.blame(w.pods, w.rollout)
			findings = append(findings, result.Finding{
				Message: fmt.Sprintf("%s fails closed, and refused every write for %.1f s while the pods of %s were replaced: %s. The API server said: %v",
					hook.call.Hook.Title, hook.outage.Longest.Seconds(), w.party, cause, hook.outage.Cause),
				Fix:     fix,
				Key:     w.party + " " + hook.call.Hook.Service.String() + " " + hook.call.Hook.Port.String(),
				Objects: []result.Object{{Kind: w.ref.Kind, Namespace: w.ref.Key.Namespace, Name: w.ref.Key.Name}, hook.call.Hook.Object()},
			})
		}
	}
	ginkgorun.Current().Advise(findings...)
}
