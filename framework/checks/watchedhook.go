package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
	"github.com/wireproof/wireproof/framework/suite"
)

// watchedHook stands for all the webhooks that fail closed behind one port of a Service.
type watchedHook struct {
	call    apicall.Call
	service *corev1.Service
	series  *apicall.Series
	outage  apicall.Outage
	// stillDown is set if the webhook did not come to answer again.
	stillDown error
	// readyTooSoon is set once a pod was ready, and did not answer.
	readyTooSoon bool
}

func hooksFailingClosed(ctx context.Context, caller apicall.Caller, pods []corev1.Pod) (watched []*watchedHook, err error) {
	hooks, err := apihook.All(ctx, suite.Cluster())
	if err != nil {
		return nil, err
	}
	calls, err := caller.Plan(slices.DeleteFunc(hooks, func(hook apihook.Hook) bool { return hook.Service.Namespace != pods[0].Namespace }))
	if err != nil {
		return nil, err
	}
	for _, call := range calls {
		if !call.FailsClosed() || slices.ContainsFunc(watched, func(earlier *watchedHook) bool { return earlier.call.Hook.Address == call.Hook.Address }) {
			continue
		}
		service := &corev1.Service{}
		switch err := suite.Cluster().Get(ctx, call.Hook.Service, service); {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, err
		case !workload.HasSelector(service):
			return nil, fmt.Errorf("%s is not proved: the Service %s %w", call, call.Hook.Service, workload.ErrNoSelector)
		case slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workload.OfPod(&pod).Behind(service) }):
			watched = append(watched, &watchedHook{call: call, service: service})
		}
	}
	return watched, nil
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

func (w *watchedHook) record() {
	suite.Gap(w.stillDown)
	evidence, outage := &ginkgorun.Current().Evidence, w.outage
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
