package workload

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Rollout is how a workload replaces its pods.
type Rollout struct {
	// AtOnce is how many may be down together. It is at least 1, since a drain takes one whatever the strategy says.
	AtOnce int
	// MinReadySeconds is how long a new pod must have been ready before the next ones go.
	MinReadySeconds int32
	// Recreates is set if no new pod starts until all the old ones have ended.
	Recreates bool
}

func rolloutOf(maxUnavailable *intstr.IntOrString, replicas int32, roundUp bool, minReadySeconds int32) Rollout {
	// A value that is missing or malformed gives 0.
	atOnce, _ := intstr.GetScaledValueFromIntOrPercent(maxUnavailable, int(replicas), roundUp)
	return Rollout{AtOnce: max(atOnce, 1), MinReadySeconds: minReadySeconds}
}

func deploymentRollout(spec appsv1.DeploymentSpec, replicas int32) Rollout {
	if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		// A paused one makes no new ReplicaSet, and only replaces the pods of the one that it has.
		return Rollout{AtOnce: max(int(replicas), 1), Recreates: !spec.Paused}
	}
	rolling := ptr.Deref(spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	return rolloutOf(cmp.Or(rolling.MaxUnavailable, new(intstr.FromString("25%"))), replicas, false, spec.MinReadySeconds)
}

func daemonSetRollout(spec appsv1.DaemonSetSpec, replicas int32) Rollout {
	rolling := ptr.Deref(spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	return rolloutOf(rolling.MaxUnavailable, replicas, true, spec.MinReadySeconds)
}

func statefulSetRollout(spec appsv1.StatefulSetSpec, replicas int32) Rollout {
	rolling := ptr.Deref(spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	return rolloutOf(rolling.MaxUnavailable, replicas, false, spec.MinReadySeconds)
}
