package anchor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Find returns what holds up the objects of every run that the cluster's own run can reach: their namespaces and their Jobs.
func Find(ctx context.Context, cluster *kube.Cluster) (found kube.Objects, err error) {
	list := func(apiVersion, kind, namespace string) {
		var all unstructured.UnstructuredList
		all.SetAPIVersion(apiVersion)
		all.SetKind(kind + "List")
		err = errors.Join(err, cluster.List(ctx, &all, client.InNamespace(namespace), client.HasLabels{kube.RunLabel}))
		for _, object := range all.Items {
			// The label alone may have been copied.
			if object.GetName() == (&kube.Run{ID: RunOf(&object)}).Name(Prefix) {
				found = append(found, &object)
			}
		}
	}
	for _, namespace := range cluster.Run.Namespaces {
		list("batch/v1", "Job", namespace)
	}
	if !cluster.Run.Confined() {
		list("batch/v1", "Job", "")
		list("v1", "Namespace", "")
	}
	return found, err
}

// RunOf returns the ID of the run that made an object.
func RunOf(object metav1.Object) string { return object.GetLabels()[kube.RunLabel] }

// Remove deletes anchors, and waits until they and all that they own are gone.
// It spares, and returns, each namespace of their stand-ins in which someone else has since started a pod.
func Remove(ctx context.Context, cluster *kube.Cluster, anchors kube.Objects) (spared []string, err error) {
	for _, anchor := range anchors {
		if anchor.GetKind() == "Namespace" {
			names, err := disownInhabited(ctx, cluster, RunOf(anchor))
			if spared = append(spared, names...); err != nil {
				return spared, err
			}
		}
		if err := cluster.Delete(ctx, anchor, client.PropagationPolicy(metav1.DeletePropagationForeground)); client.IgnoreNotFound(err) != nil {
			return spared, err
		}
	}
	return spared, wait.For(ctx, wait.Removal, func(ctx context.Context) error {
		for _, anchor := range anchors {
			if err := cluster.Get(ctx, client.ObjectKeyFromObject(anchor), anchor.DeepCopy()); err == nil {
				return fmt.Errorf("%s, or something with the label %s=%s, is still there", kube.Describe(anchor), kube.RunLabel, RunOf(anchor))
			} else if client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		return nil
	})
}

// disownInhabited looks only at those that a contract named, since a name such as "monitoring" may be wanted by others.
func disownInhabited(ctx context.Context, cluster *kube.Cluster, id string) (names []string, err error) {
	var namespaces corev1.NamespaceList
	if err := cluster.List(ctx, &namespaces, client.MatchingLabels{kube.RunLabel: id, party.StandInLabel: "true"}); err != nil {
		return nil, err
	}
	for _, namespace := range namespaces.Items {
		var pods corev1.PodList
		if err := cluster.List(ctx, &pods, client.InNamespace(namespace.Name)); err != nil {
			return names, err
		}
		if namespace.DeletionTimestamp != nil || !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return RunOf(&pod) == "" }) {
			continue
		}
		disowned := namespace.DeepCopy()
		disowned.OwnerReferences = nil
		delete(disowned.Labels, kube.RunLabel)
		delete(disowned.Labels, party.StandInLabel)
		delete(disowned.Annotations, kube.DeadlineAnnotation)
		if err := cluster.Patch(ctx, disowned, client.MergeFrom(&namespace)); err != nil {
			return names, err
		}
		names = append(names, namespace.Name)
	}
	return names, nil
}
