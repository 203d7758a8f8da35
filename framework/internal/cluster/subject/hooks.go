package subject

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// runHooks creates a chart's hooks for an event, by weight, and waits for each Job or pod to end.
func (p Prepared) runHooks(ctx context.Context, cluster *kube.Cluster, event string) error {
	hooks := where(p.Hooks, func(hook *unstructured.Unstructured) bool {
		return strings.Contains(strings.ToLower(hook.GetAnnotations()["helm.sh/hook"]), event)
	})
	for rest := hooks; len(rest) > 0; {
		first := where(rest, func(hook *unstructured.Unstructured) bool { return weightOf(hook) == weightOf(rest[0]) })
		if err := p.runOfOneWeight(ctx, cluster, first); err != nil {
			return fmt.Errorf("the chart's %s hooks: %w", event, err)
		}
		rest = rest[len(first):]
	}
	return cluster.Uninstall(ctx, deletedAt(hooks, "hook-succeeded")...)
}

// runOfOneWeight gives Jobs and pods their accounts and settings first, and runs them one after another.
func (p Prepared) runOfOneWeight(ctx context.Context, cluster *kube.Cluster, hooks kube.Objects) error {
	tasks := ofKinds(hooks, "Job", "Pod")
	slices.SortFunc(tasks, func(a, b *unstructured.Unstructured) int { return strings.Compare(a.GetName(), b.GetName()) })
	if err := cluster.Uninstall(ctx, deletedAt(hooks, "before-hook-creation")...); err != nil {
		return err
	}
	if err := p.apply(ctx, cluster, without(hooks, tasks)); err != nil {
		return err
	}
	for _, task := range tasks {
		if err := p.apply(ctx, cluster, kube.Objects{task}); err != nil {
			return err
		}
		ended := func(ctx context.Context) error { return kube.WorkloadReady(ctx, cluster, task) }
		if err := cluster.Await(ctx, wait.SubjectReady, []string{task.GetNamespace()}, ended); err != nil {
			return err
		}
	}
	return nil
}

func weightOf(hook *unstructured.Unstructured) int {
	weight, _ := strconv.Atoi(hook.GetAnnotations()["helm.sh/hook-weight"])
	return weight
}

// deletedAt returns the hooks with a deletion policy. A CRD or a namespace would take others' objects with it.
func deletedAt(hooks kube.Objects, policy string) kube.Objects {
	return where(without(hooks, ofKinds(hooks, crdKind, namespaceKind)), func(hook *unstructured.Unstructured) bool {
		return strings.Contains(cmp.Or(hook.GetAnnotations()["helm.sh/hook-delete-policy"], "before-hook-creation"), policy)
	})
}
