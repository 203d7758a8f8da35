package footprint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
)

// ErrNoSelector marks a Service whose backends are not pods that it selects, and so may be anywhere.
var ErrNoSelector = errors.New("selects no pods by label, so its backends are not tried")

// Backend is a port of a pod to which a Service sends.
type Backend struct {
	Pod  *corev1.Pod
	Port contract.Port
}

func (b Backend) String() string { return fmt.Sprintf("%s/%s %s", b.Pod.Namespace, b.Pod.Name, b.Port) }

// Backends returns where one port of one of the subject's Services leads, or says why it leads nowhere.
func (f *Footprint) Backends(name client.ObjectKey, number contract.Port) ([]Backend, error) {
	at := slices.IndexFunc(f.Services, func(service corev1.Service) bool { return client.ObjectKeyFromObject(&service) == name })
	if at < 0 {
		return nil, fmt.Errorf("the subject has no Service %s", name)
	}
	service := &f.Services[at]
	if len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
		return nil, fmt.Errorf("the Service %s %w", name, ErrNoSelector)
	}
	if at = slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return PortOf(port) == number }); at < 0 {
		return nil, fmt.Errorf("the Service %s has no port %s", name, number)
	}
	port := service.Spec.Ports[at]
	selected := slices.DeleteFunc(slices.Clone(f.Pods), func(pod corev1.Pod) bool { return !selects(service, &pod) })
	if len(selected) == 0 {
		return nil, fmt.Errorf("the Service %s selects no running pod, by %s", name, labels.Set(service.Spec.Selector))
	}
	var backends []Backend
	for _, pod := range selected {
		target, found := targetOn(&pod, port)
		if found && !IsReady(&pod) && !service.Spec.PublishNotReadyAddresses {
			return nil, fmt.Errorf("the Service %s does not reach the pod %s, which is not ready", name, pod.Name)
		} else if found {
			backends = append(backends, Backend{&pod, target})
		}
	}
	if len(backends) == 0 {
		return nil, fmt.Errorf("the Service %s sends %s to the targetPort %q, and none of its pods has a port of that name", name, number, port.TargetPort.StrVal)
	}
	return backends, nil
}

// PortOf returns the port at which a Service is called.
func PortOf(port corev1.ServicePort) contract.Port {
	return contract.Port{Number: port.Port, Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP)}
}

func targetOn(pod *corev1.Pod, port corev1.ServicePort) (contract.Port, bool) {
	target := PortOf(port)
	if port.TargetPort.Type == intstr.Int {
		target.Number = cmp.Or(port.TargetPort.IntVal, port.Port)
		return target, true
	}
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, declared := range container.Ports {
			if declared.Name == port.TargetPort.StrVal && cmp.Or(declared.Protocol, corev1.ProtocolTCP) == target.Protocol {
				target.Number = declared.ContainerPort
				return target, true
			}
		}
	}
	return target, false
}

// IsReady reports whether a Service would send to a pod.
func IsReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}
