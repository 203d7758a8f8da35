package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
	"github.com/wireproof/wireproof/framework/suite"
)

// AdmitsDuringRestart is for an advisory. It deletes a party's pods in turn, as many at once as its rollout would, while the API server
// keeps calling its webhooks that fail closed. The time in which one refused every write is a timing and, unless it is 0, a finding.
func (h Health) AdmitsDuringRestart(ctx context.Context, party string) {
	ginkgo.GinkgoHelper()
	HeldBefore(suite.Within(ctx, wait.CachesFilled, h.Running))
	ref, pods := workload.Of(suite.Contract().Parties[party]), suite.Pods(ctx, party)
	template, err := ref.Template(ctx, suite.Cluster())
	suite.Must(err)
	caller := apicall.NewCaller(ginkgorun.Current().Cluster(), suite.Contract())
	hooks := hooksFailingClosed(ctx, caller, pods)
	if len(hooks) == 0 {
		suite.NotApplicable(party + " serves no webhook that fails closed")
	}
	h.WillDisrupt(ctx, InTurn())
	for _, hook := range hooks {
		hook.series, err = caller.Repeat(ctx, hook.call)
		HeldBefore(err)
		defer hook.series.Stop()
	}

	for batch := range slices.Chunk(pods, template.Rollout.AtOnce) {
		takeDown(ctx, batch, template.Rollout)
		var ready []corev1.Pod
		suite.Hold(suite.Within(ctx, wait.WorkloadRolled, func(ctx context.Context) (err error) {
			ready, err = available(ctx, ref, template.Rollout, batch, len(pods))
			return err
		}))
		for _, hook := range hooks {
			hook.tryReplicas(ctx, caller, ready)
		}
	}
	suite.Await(ctx, "the old pods of "+party+" have ended", wait.WorkloadRolled, Replaced(pods))

	var findings []result.Finding
	for _, hook := range hooks {
		suite.Gap(suite.Within(ctx, wait.WorkloadRolled, hook.series.Call))
		outage := hook.series.Stop()
		hook.record(outage)
		if outage.Longest > 0 {
			cause, fix := hook.blame(pods, template.Rollout)
			findings = append(findings, result.Finding{
				Message: fmt.Sprintf("%s fails closed, and refused every write for %.1f s while the pods of %s were replaced: %s. The API server said: %v",
					hook.call.Hook.Title, outage.Longest.Seconds(), party, cause, outage.Cause),
				Fix:     fix,
				Key:     party + " " + hook.call.Hook.Service.String() + " " + hook.call.Hook.Port.String(),
				Objects: []result.Object{{Kind: ref.Kind, Namespace: ref.Key.Namespace, Name: ref.Key.Name}, hook.call.Hook.Object()},
			})
		}
	}
	ginkgorun.Current().Advise(findings...)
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

// available returns a workload's ready pods, once its rollout would go on to the next ones. That does not wait for old ones to end.
func available(ctx context.Context, ref workload.Ref, rollout workload.Rollout, deleted []corev1.Pod, wanted int) ([]corev1.Pod, error) {
	pods, err := workload.RunningPods(ctx, suite.Cluster(), ref.Key.Namespace)
	pods = slices.DeleteFunc(ref.Among(pods), func(pod corev1.Pod) bool {
		isOld := slices.ContainsFunc(deleted, func(old corev1.Pod) bool { return old.UID == pod.UID })
		return isOld || !podutils.IsPodAvailable(&pod, rollout.MinReadySeconds, metav1.Now())
	})
	if err == nil && len(pods) < wanted {
		err = fmt.Errorf("%d of the %d pods of the %s are ready", len(pods), wanted, ref)
	}
	return pods, err
}

// watchedHook stands for all the webhooks that fail closed behind one port of a Service.
type watchedHook struct {
	call    apicall.Call
	service *corev1.Service
	series  *apicall.Series
	// readyTooSoon is set once a pod was ready, and did not answer.
	readyTooSoon bool
}

func hooksFailingClosed(ctx context.Context, caller apicall.Caller, pods []corev1.Pod) (watched []*watchedHook) {
	ginkgo.GinkgoHelper()
	hooks, err := apihook.All(ctx, suite.Cluster())
	suite.Must(err)
	calls, err := caller.Plan(slices.DeleteFunc(hooks, func(hook apihook.Hook) bool { return hook.Service.Namespace != pods[0].Namespace }))
	suite.Must(err)
	for _, call := range calls {
		if !call.FailsClosed() || slices.ContainsFunc(watched, func(earlier *watchedHook) bool { return earlier.call.Hook.Address == call.Hook.Address }) {
			continue
		}
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: call.Hook.Service.Namespace, Name: call.Hook.Service.Name}}
		switch {
		case !suite.Find(ctx, service):
		case !workload.HasSelector(service):
			suite.Must(fmt.Errorf("%s is not proved: the Service %s %w", call, call.Hook.Service, workload.ErrNoSelector))
		case slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workload.OfPod(&pod).Behind(service) }):
			watched = append(watched, &watchedHook{call: call, service: service})
		}
	}
	return watched
}

func (w *watchedHook) tryReplicas(ctx context.Context, caller apicall.Caller, ready []corev1.Pod) {
	// A Service that leads nowhere shows in the series.
	replicas, _ := workload.Backends(w.service, w.call.Hook.Port, ready)
	var calls []apicall.Direct
	for _, replica := range replicas {
		calls = append(calls, apicall.Direct{Call: w.call, Replica: replica})
	}
	w.readyTooSoon = w.readyTooSoon || slices.ContainsFunc(caller.OnReplicas(ctx, calls), apicall.IsFailure)
}

func (w *watchedHook) record(outage apicall.Outage) {
	evidence := &ginkgorun.Current().Evidence
	evidence.Timings = append(evidence.Timings, result.Timing{What: w.call.Hook.Title + " refused every write", Seconds: outage.Longest.Seconds()})
	suite.Notef("%d of %d dry runs through the Service %s were refused", outage.Refused, outage.Calls, w.call.Hook.Service)
	if outage.Unproved != nil {
		suite.Gap(fmt.Errorf("a part of the restart was not watched: %w", outage.Unproved))
	}
}

// blame names all that leaves a Service with no pod that answers, since mending only the first would bring out the next.
func (w *watchedHook) blame(pods []corev1.Pod, rollout workload.Rollout) (cause, fix string) {
	var causes, fixes []string
	add := func(applies bool, cause, fix string) {
		if applies {
			causes, fixes = append(causes, cause), append(fixes, fix)
		}
	}
	hasPreStop := slices.ContainsFunc(pods[0].Spec.Containers, func(c corev1.Container) bool { return c.Lifecycle != nil && c.Lifecycle.PreStop != nil })
	const sleep = "a preStop that sleeps for 5 s, within terminationGracePeriodSeconds"
	add(len(pods) == 1, "it has one replica", "run two replicas or more, with a PodDisruptionBudget")
	add(rollout.Recreates || len(pods) > 1 && rollout.AtOnce >= len(pods), "its rollout's strategy takes all its pods down at once",
		"use the strategy RollingUpdate, with a maxUnavailable below the number of replicas")
	add(w.service.Spec.PublishNotReadyAddresses, "its Service sends to pods that are not ready", "remove publishNotReadyAddresses from the Service")
	add(w.readyTooSoon, "a new pod was ready before its webhook answered", "give it a readinessProbe that passes only once the webhook is served")
	add(!hasPreStop, "it has no preStop, so a pod may stop serving before the Service stops sending to it", "give its container "+sleep)
	add(len(causes) == 0, "a pod did not answer while the Service sent to it",
		"give its container "+sleep+"; and have the caBundle verify the old pods and the new")
	return strings.Join(causes, "; "), strings.Join(fixes, "; ")
}
