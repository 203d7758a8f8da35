package kube

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RolledOut says why a Deployment does not yet run exactly its current replicas, all available.
func RolledOut(deployment *appsv1.Deployment) error {
	wanted, status := ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status
	if status.ObservedGeneration < deployment.Generation ||
		status.Replicas != wanted || status.UpdatedReplicas != wanted || status.AvailableReplicas != wanted {
		return fmt.Errorf("the Deployment %s/%s wants %d replicas, and has %d, of which %d are current and %d available",
			deployment.Namespace, deployment.Name, wanted, status.Replicas, status.UpdatedReplicas, status.AvailableReplicas)
	}
	return nil
}

// DeploymentReady says why a Deployment is not rolled out.
func (c *Cluster) DeploymentReady(ctx context.Context, key client.ObjectKey) error {
	var deployment appsv1.Deployment
	if err := c.Get(ctx, key, &deployment); err != nil {
		return err
	}
	return RolledOut(&deployment)
}

// DaemonSetReady says why a DaemonSet does not have a current, ready pod on each of its nodes, and at least one.
func (c *Cluster) DaemonSetReady(ctx context.Context, key client.ObjectKey) error {
	var set appsv1.DaemonSet
	if err := c.Get(ctx, key, &set); err != nil {
		return err
	}
	status := set.Status
	if wanted := status.DesiredNumberScheduled; wanted == 0 || status.ObservedGeneration < set.Generation ||
		status.NumberReady != wanted || status.UpdatedNumberScheduled != wanted {
		return fmt.Errorf("the DaemonSet %s has %d of %d pods ready", key, status.NumberReady, wanted)
	}
	return nil
}
