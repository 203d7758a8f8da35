package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// HasSelector reports whether a Service leads to the pods that it selects. One of type ExternalName ignores its selector.
func HasSelector(service *corev1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

// IsExternal reports whether a Service can be called from outside the cluster.
func IsExternal(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer || service.Spec.Type == corev1.ServiceTypeNodePort || len(service.Spec.ExternalIPs) > 0
}

// IsProxied reports whether a Service's load balancer ends each connection, and makes one of its own. No node then translates its address.
func IsProxied(service *corev1.Service) bool {
	return slices.ContainsFunc(service.Status.LoadBalancer.Ingress, func(ingress corev1.LoadBalancerIngress) bool {
		return ptr.Deref(ingress.IPMode, "") == corev1.LoadBalancerIPModeProxy
	})
}

// Selects reports whether a Service selects a pod, ready or not.
func Selects(service *corev1.Service, pod netpol.Endpoint) bool {
	return HasSelector(service) && pod.Namespace == service.Namespace && labels.ValidatedSetSelector(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

// Behind reports whether a Service selects any of the workload's pods.
func (w *Workload) Behind(service *corev1.Service) bool {
	return slices.ContainsFunc(w.Pods(), func(pod netpol.Endpoint) bool { return Selects(service, pod) })
}

// Serves reports whether a Service that selects the workload sends to it in its present state.
func (w *Workload) Serves(service *corev1.Service) bool {
	return w.State == Up || service.Spec.PublishNotReadyAddresses && (w.State == NotReady || w.State == NoReadyReplica)
}

// OrTCP applies the default protocol.
func OrTCP(protocol corev1.Protocol) corev1.Protocol { return cmp.Or(protocol, corev1.ProtocolTCP) }

// PortOf returns the port at which a Service is called.
func PortOf(exposed corev1.ServicePort) contract.Port {
	return contract.Port{Number: exposed.Port, Protocol: OrTCP(exposed.Protocol)}
}

// Exposed returns one of a Service's ports, or nil.
func Exposed(service *corev1.Service, port contract.Port) *corev1.ServicePort {
	if at := slices.IndexFunc(service.Spec.Ports, func(exposed corev1.ServicePort) bool { return PortOf(exposed) == port }); at >= 0 {
		return &service.Spec.Ports[at]
	}
	return nil
}

// TargetPort follows a Service's port to a pod's own. A name leads nowhere unless a container or a sidecar declares it, for that protocol.
func TargetPort(exposed corev1.ServicePort, pod netpol.Endpoint) (port contract.Port, found bool) {
	port = PortOf(exposed)
	if exposed.TargetPort.StrVal == "" {
		port.Number = cmp.Or(exposed.TargetPort.IntVal, exposed.Port)
		return port, true
	}
	for _, declared := range pod.Ports {
		if declared.Name == exposed.TargetPort.StrVal && OrTCP(declared.Protocol) == port.Protocol {
			port.Number = declared.ContainerPort
			return port, true
		}
	}
	return contract.Port{}, false
}

// ErrNoSelector marks a Service whose backends are not pods that it selects, and so may be anywhere.
var ErrNoSelector = errors.New("selects no pods by label, so its backends are not tried")

// Backend is a port of a pod to which a Service sends.
type Backend struct {
	Pod  *corev1.Pod
	Port contract.Port
}

func (b Backend) String() string { return fmt.Sprintf("%s/%s %s", b.Pod.Namespace, b.Pod.Name, b.Port) }

// Backends returns where a Service's port leads among some running pods, or says why it does not reach all that it selects.
func Backends(service *corev1.Service, port contract.Port, pods []corev1.Pod) (backends []Backend, err error) {
	name, exposed := client.ObjectKeyFromObject(service), Exposed(service, port)
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !Selects(service, netpol.PodEndpoint(&pod, nil)) })
	switch {
	case !HasSelector(service):
		return nil, fmt.Errorf("the Service %s %w", name, ErrNoSelector)
	case exposed == nil:
		return nil, fmt.Errorf("the Service %s has no port %s", name, port)
	case len(pods) == 0:
		return nil, fmt.Errorf("the Service %s selects no running pod, by %s", name, labels.Set(service.Spec.Selector))
	}
	for _, pod := range pods {
		target, found := TargetPort(*exposed, netpol.PodEndpoint(&pod, nil))
		if found && !IsReady(&pod) && !service.Spec.PublishNotReadyAddresses {
			return nil, fmt.Errorf("the Service %s does not reach the pod %s, which is not ready", name, pod.Name)
		} else if found {
			backends = append(backends, Backend{&pod, target})
		}
	}
	if len(backends) == 0 {
		err = fmt.Errorf("the Service %s sends %s to the targetPort %q, and none of its pods has a port of that name", name, port, exposed.TargetPort.StrVal)
	}
	return backends, err
}

// Target is an address and port that a Service's endpoints list.
type Target struct {
	// Address is not valid if it is obfuscated.
	Address netip.Addr
	// Name is that of the Service's port.
	Name  string
	Port  int32
	Ready bool
}

// Targets reads the EndpointSlices of a Service or, where it has none, its Endpoints.
func Targets(ctx context.Context, reader client.Reader, service client.ObjectKey) (targets []Target, err error) {
	add := func(address, name string, port int32, ready bool) {
		parsed, _ := netip.ParseAddr(address)
		targets = append(targets, Target{parsed, name, port, ready})
	}
	var list discoveryv1.EndpointSliceList
	err = reader.List(ctx, &list, client.InNamespace(service.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service.Name})
	for _, slice := range list.Items {
		for _, endpoint := range slice.Endpoints {
			for _, port := range slice.Ports {
				for _, address := range endpoint.Addresses {
					add(address, ptr.Deref(port.Name, ""), ptr.Deref(port.Port, 0), ptr.Deref(endpoint.Conditions.Ready, true))
				}
			}
		}
	}
	if err := kube.IgnoreNotCollected(err); err != nil || len(list.Items) > 0 {
		return targets, err
	}
	var endpoints corev1.Endpoints //nolint:staticcheck // Manifests and old dumps have no slices.
	// A cluster mirrors each Endpoints to a slice, so a run needs no right to read them.
	if err = reader.Get(ctx, service, &endpoints); apierrors.IsForbidden(err) {
		return nil, nil
	}
	for _, subset := range endpoints.Subsets {
		for _, address := range subset.Addresses {
			for _, port := range subset.Ports {
				add(address.IP, port.Name, port.Port, true)
			}
		}
	}
	return targets, kube.IgnoreNotCollected(client.IgnoreNotFound(err))
}
