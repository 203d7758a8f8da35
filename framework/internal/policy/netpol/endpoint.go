// Package netpol computes what NetworkPolicies mean, as Kubernetes documents
// them: whether they allow a connection, how two of them differ, and which
// small changes a test of one ought to notice.
//
// Where Kubernetes leaves the result to the network plugin, a host-networked
// pod counts as its node, and an ipBlock matches any endpoint by its address.
// Nodes are not told apart, so the traffic that a pod always accepts from its
// own node is not modelled.
package netpol

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
)

// Endpoint is one end of a connection.
type Endpoint struct {
	Namespace, Name string
	// NamespaceLabels need not hold kubernetes.io/metadata.name: it is implied.
	Labels, NamespaceLabels map[string]string
	// Ports resolve the named ports of a rule when this is the destination.
	Ports []corev1.ContainerPort
	// IP may be unknown, and then no ipBlock matches.
	IP          netip.Addr
	HostNetwork bool
	// External marks a node or a host outside the cluster.
	External bool
}

// PodEndpoint describes a pod whose namespace has the given labels.
func PodEndpoint(pod *corev1.Pod, namespaceLabels map[string]string) Endpoint {
	// A pod that has not started has no address, which leaves IP unknown.
	ip, _ := netip.ParseAddr(pod.Status.PodIP)
	endpoint := Endpoint{
		Namespace:       pod.Namespace,
		Name:            pod.Name,
		Labels:          pod.Labels,
		NamespaceLabels: namespaceLabels,
		IP:              ip,
		HostNetwork:     pod.Spec.HostNetwork,
	}
	for i := range pod.Spec.Containers {
		endpoint.Ports = append(endpoint.Ports, pod.Spec.Containers[i].Ports...)
	}
	for i := range pod.Spec.InitContainers {
		container := &pod.Spec.InitContainers[i]
		if container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			endpoint.Ports = append(endpoint.Ports, container.Ports...)
		}
	}
	return endpoint
}

// String names the endpoint as NAMESPACE/NAME, or by what is known of it.
func (e Endpoint) String() string {
	switch {
	case e.Namespace != "":
		return e.Namespace + "/" + e.Name
	case e.Name == "" && e.IP.IsValid():
		return e.IP.String()
	default:
		return e.Name
	}
}

func (e Endpoint) onPodNetwork() bool {
	return !e.External && !e.HostNetwork
}
