package kueue

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// The policies select the manager and the operator by the first label, and the manager alone by the second.
const (
	sharedLabel  = "app.openshift.io/name"
	managerLabel = "app.kubernetes.io/name"
)

func equal[T comparable](what string, got, expected T) error {
	if got != expected {
		return fmt.Errorf("%s is %#v, expected %#v", what, got, expected)
	}
	return nil
}

// checkOwner compares the UID only if it is given, since a dump may lack the Kueue.
func checkOwner(kind string, object metav1.Object, uid types.UID) error {
	if isManifest(object) {
		return nil
	}
	owner := theKueue()
	owner.SetUID(uid)
	if err := checks.OwnedBy(object, owner); err != nil {
		return fmt.Errorf("the %s %s %w", kind, object.GetName(), err)
	}
	return nil
}

// isManifest is true of an object that has yet to be applied, and so has neither an owner nor a status.
func isManifest(object metav1.Object) bool {
	created := object.GetCreationTimestamp()
	return object.GetUID() == "" && object.GetResourceVersion() == "" && created.IsZero() && len(object.GetOwnerReferences()) == 0
}

func checkLabel(pod *corev1.Pod, label string) error {
	return equal(fmt.Sprintf("the label %s of the pod %s", label, pod.Name), pod.Labels[label], "kueue")
}

func checkManagerPod(pod *corev1.Pod) error {
	declares := func(name string, expected contract.Port) error {
		for _, container := range pod.Spec.Containers {
			if slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool {
				return port.Name == name && port.ContainerPort == expected.Number && (port.Protocol == expected.Protocol || port.Protocol == "")
			}) {
				return nil
			}
		}
		return fmt.Errorf("the pod %s does not declare %s as %q", pod.Name, expected, name)
	}
	return errors.Join(checkLabel(pod, sharedLabel), checkLabel(pod, managerLabel),
		declares("visibility", visibilityPort), declares("webhook-server", webhookPort), declares("metrics", metricsPort))
}

func checkOperatorPod(pod *corev1.Pod) error {
	failure := checkLabel(pod, sharedLabel)
	if checkLabel(pod, managerLabel) == nil {
		return errors.Join(failure, fmt.Errorf("the pod %s has the label %s=kueue, which gives it the manager's allowances", pod.Name, managerLabel))
	}
	return failure
}

func checkAPIService(service *apiregistrationv1.APIService, version string, owner types.UID) error {
	const injection = "cert-manager.io/inject-ca-from"
	spec, of := service.Spec, " of the APIService "+service.Name
	backend := ptr.Deref(spec.Service, apiregistrationv1.ServiceReference{})
	return errors.Join(
		equal("group"+of, spec.Group, visibilityGroup),
		equal("version"+of, spec.Version, version),
		equal("the Service"+of, backend.Namespace+"/"+backend.Name, namespace+"/kueue-visibility-server"),
		equal("the port"+of, ptr.Deref(backend.Port, 443), 443),
		equal("groupPriorityMinimum"+of, spec.GroupPriorityMinimum, 100),
		equal("versionPriority"+of, spec.VersionPriority, 100),
		equal("insecureSkipTLSVerify"+of, spec.InsecureSkipTLSVerify, false),
		equal("the annotation "+injection+of, service.Annotations[injection], namespace+"/"+visibilityCertificate),
		checkOwner("APIService", service, owner),
	)
}

func checkReadyReplicas(kueue *unstructured.Unstructured) error {
	ready, isSet, _ := unstructured.NestedInt64(kueue.Object, "status", "readyReplicas")
	if !isSet {
		return suite.About(kueueKind, singleton, fmt.Errorf("status.readyReplicas of Kueue/cluster is not set, expected %d", managers))
	}
	return suite.About(kueueKind, singleton, equal("status.readyReplicas of Kueue/cluster", ready, managers))
}
