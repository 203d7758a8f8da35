package controller

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	available            = "Available"
	progressing          = "Progressing"
	degraded             = "Degraded"
	certManagerAvailable = "CertManagerAvailable"
)

// observation is what one reconciliation found.
type observation struct {
	certManagerMissing bool
	unsupportedTLS     error
	awaitingDiscovery  bool
	failure            error
	// deployment is nil until the manager's Deployment exists.
	deployment *appsv1.Deployment
}

func (o observation) readyReplicas() int32 {
	if o.deployment == nil {
		return 0
	}
	return o.deployment.Status.ReadyReplicas
}

func (o observation) conditions() []metav1.Condition {
	if o.certManagerMissing {
		const reason, message = "MissingDependency", "cert-manager is not installed: its Certificate and Issuer CRDs are required"
		return append(blocked(reason, message), isFalse(certManagerAvailable, reason, message))
	}
	certManager := isTrue(certManagerAvailable, "CertManagerInstalled", "cert-manager is installed")
	if o.unsupportedTLS != nil {
		return append(blocked("UnsupportedTLSProfile", o.unsupportedTLS.Error()), certManager)
	}
	availability, progress, degradation := managerConditions(o.deployment)
	if o.failure != nil {
		degradation = isTrue(degraded, "ReconcileFailed", o.failure.Error())
	}
	return []metav1.Condition{availability, progress, degradation, certManager}
}

// blocked describes a state that only an administrator can end.
func blocked(reason, message string) []metav1.Condition {
	return []metav1.Condition{
		isFalse(available, reason, message),
		isFalse(progressing, reason, message),
		isTrue(degraded, reason, message),
	}
}

func managerConditions(deployment *appsv1.Deployment) (availability, progress, degradation metav1.Condition) {
	if deployment == nil {
		return shortOfReplicas("the manager waits for its certificates and CRDs")
	}
	wanted, state := *deployment.Spec.Replicas, deployment.Status
	ready := fmt.Sprintf("%d of %d replicas are ready", state.ReadyReplicas, wanted)
	if state.ReadyReplicas < wanted {
		return shortOfReplicas(ready)
	}
	progress = isFalse(progressing, "AsExpected", "the manager is up to date")
	if state.ObservedGeneration < deployment.Generation || state.UpdatedReplicas != wanted || state.Replicas != wanted {
		progress = isTrue(progressing, "Reconciling", "the manager is rolling out")
	}
	return isTrue(available, "AllReplicasReady", ready), progress, isFalse(degraded, "AsExpected", "")
}

func shortOfReplicas(message string) (availability, progress, degradation metav1.Condition) {
	return isFalse(available, "NotEnoughReplicas", message),
		isTrue(progressing, "Reconciling", message),
		isTrue(degraded, "UnavailableReplicas", message)
}

func isTrue(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

func isFalse(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}
