package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	// A program may crash once or twice while what it needs is still starting.
	maxRestarts   = 3
	logLinesShown = 12
	eventsShown   = 10
)

// Await waits for a state that pods of the given namespaces should bring about. It gives up early on a pod that
// cannot start, and a failure comes with the status and events of the pods concerned and, if asked for, their last log lines.
func (c *Cluster) Await(ctx context.Context, deadline time.Duration, namespaces []string, check func(context.Context) error) error {
	return c.await(ctx, deadline, namespaces, check, safe.ValuesIncluded())
}

// AwaitPlatform is Await for what wireproof installs by itself, whose logs hold nothing of the user's.
func (c *Cluster) AwaitPlatform(ctx context.Context, namespace string, check func(context.Context) error) error {
	return c.await(ctx, wait.PlatformReady, []string{namespace}, check, true)
}

func (c *Cluster) await(ctx context.Context, deadline time.Duration, namespaces []string, check func(context.Context) error, withLogs bool) error {
	var looked time.Time
	var pulling string
	err := wait.For(ctx, deadline, func(ctx context.Context) error {
		err := check(ctx)
		if err != nil && time.Since(looked) > 2*time.Second {
			looked = time.Now()
			pods := c.pods(ctx, namespaces)
			if ctx.Err() == nil {
				pulling = failingPull(pods)
			}
			for _, pod := range pods {
				if cause := CannotStart(&pod); cause != "" {
					return wait.Final(fmt.Errorf("pod %s/%s cannot start: %s", pod.Namespace, pod.Name, cause))
				}
			}
		}
		if err != nil && pulling != "" {
			return fmt.Errorf("%s: %w", pulling, err)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", err, c.diagnose(ctx, namespaces, withLogs))
	}
	return err
}

func (c *Cluster) pods(ctx context.Context, namespaces []string) []corev1.Pod {
	var all []corev1.Pod
	for _, namespace := range namespaces {
		var pods corev1.PodList
		if c.List(ctx, &pods, client.InNamespace(namespace)) == nil {
			all = append(all, pods.Items...)
		}
	}
	return slices.DeleteFunc(all, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// CannotStart says why waiting for a pod is of no use, if that is so.
func CannotStart(pod *corev1.Pod) string {
	for _, status := range append(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses...) {
		waiting := status.State.Waiting
		if WillNeverPull(waiting) {
			return waiting.Reason + ": " + waiting.Message
		}
		if waiting != nil && waiting.Reason == "CreateContainerConfigError" && strings.Contains(waiting.Message, "runAsNonRoot") {
			return waiting.Message
		}
		if status.State.Running == nil && !status.Ready && status.RestartCount >= maxRestarts {
			return fmt.Sprintf("container %s has been restarted %d times", status.Name, status.RestartCount)
		}
	}
	return ""
}

func (c *Cluster) diagnose(ctx context.Context, namespaces []string, withLogs bool) string {
	ctx, cancel := wait.WithTimeout(ctx, wait.Diagnosis)
	defer cancel()
	var text strings.Builder
	pods := slices.DeleteFunc(c.pods(ctx, namespaces), func(pod corev1.Pod) bool { return isHealthyHelper(&pod) })
	// When every pod is ready, the cause is in the log of one that is.
	if unready := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return podutils.IsPodReady(&pod) }); len(unready) > 0 {
		pods = unready
	}
	for _, pod := range pods {
		fmt.Fprintf(&text, "pod %s/%s is %s\n", pod.Namespace, pod.Name, pod.Status.Phase)
		for _, status := range append(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses...) {
			if ended := status.State.Terminated; ended != nil && ended.ExitCode == 0 && status.RestartCount == 0 {
				continue
			}
			fmt.Fprintf(&text, "  container %s: %s\n", status.Name, describeState(status))
			if !withLogs {
				fmt.Fprintf(&text, "    its log: %s\n", safe.LeftOut)
				continue
			}
			options := &corev1.PodLogOptions{Container: status.Name, TailLines: ptr.To[int64](logLinesShown)}
			if log, err := c.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx); err == nil {
				for line := range strings.Lines(string(log)) {
					fmt.Fprintf(&text, "    | %.400s\n", strings.TrimRight(line, "\n"))
				}
			}
		}
	}
	for _, namespace := range namespaces {
		var events corev1.EventList
		_ = c.List(ctx, &events, client.InNamespace(namespace), client.MatchingFields{"type": corev1.EventTypeWarning})
		slices.SortFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
		for _, event := range events.Items[max(0, len(events.Items)-eventsShown):] {
			fmt.Fprintf(&text, "event on %s/%s: %s: %s\n", event.InvolvedObject.Kind, event.InvolvedObject.Name, event.Reason, eventMessage(&event))
		}
	}
	return strings.TrimSpace(text.String())
}

// eventMessage keeps those in which Kubernetes says why it cannot make or start a pod. Others may quote a probe's output, or anything.
func eventMessage(event *corev1.Event) string {
	switch cmp.Or(event.Source.Component, event.ReportingController) + " " + event.Reason {
	case "default-scheduler FailedScheduling", "kubelet FailedMount", "kubelet FailedCreatePodSandBox", "kubelet BackOff",
		"replicaset-controller FailedCreate", "daemonset-controller FailedCreate", "statefulset-controller FailedCreate", "job-controller FailedCreate":
		if mayQuoteValues(event.Message) {
			return withoutValues(event.Message, event.InvolvedObject.Name)
		}
		return event.Message
	default:
		return safe.Value(event.Message)
	}
}

// isHealthyHelper reports whether a pod runs as it should, and is wireproof's own or no workload's.
func isHealthyHelper(pod *corev1.Pod) bool {
	return (IsNeverReady(pod) && pod.Status.Phase == corev1.PodRunning) || (len(pod.OwnerReferences) == 0 && podutils.IsPodReady(pod))
}

func describeState(status corev1.ContainerStatus) string {
	state := "running"
	if waiting := status.State.Waiting; waiting != nil {
		state = "waiting, " + waiting.Reason + " " + waiting.Message
	}
	for _, ended := range []*corev1.ContainerStateTerminated{status.State.Terminated, status.LastTerminationState.Terminated} {
		if ended != nil {
			message := process.LastLines(ended.Message, 1)
			// The message is the program's own, unless the runtime could not start it.
			if ended.Reason != "StartError" {
				message = safe.Value(message)
			}
			return fmt.Sprintf("ended with status %d (%s) %s; %d restarts", ended.ExitCode, ended.Reason, message, status.RestartCount)
		}
	}
	return state
}
