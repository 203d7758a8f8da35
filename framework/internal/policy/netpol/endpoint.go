// Package netpol computes what network policies mean: whether they allow a connection, all that they open on a
// pod, and how two of them differ. Every kind of policy is
// read into one model, on which both the answer for a connection and the arithmetic of sets rest.
//
// A pod on the host network counts as its node. The traffic that a pod always accepts from its own node is not
// modelled. See docs/policies.md for the kinds, the plugins and the main limits. The model is also not exact in these cases:
//
//   - Where a block can match pods, it holds only those that it is sure to cover: the cluster's ranges, or pods that were seen.
//   - A node or a host with no known address is in a block only if that holds all of IPv4.
//   - Cilium resolves an egress name for all pods with the same labels at once. Here each pod has only the ports that it declares.
//   - In Cilium's tunnel mode the API server's node calls pods as remote-node. An ingress rule that allows kube-apiserver
//     counts as open, with a note, and one that denies it is unread.
//   - Where pods share only some of their named ports, kube-router may open one pod's on another. It also does not filter
//     a pod's calls to its own node on 30000 to 32767. Neither is modelled.
//   - The VPC CNI filters before a Service's address is translated, and adds the addresses of Services whose selectors match
//     a peer's. Only DNS and the API server are judged at that address: any other rule holds a Service if it holds the backend.
//     Its named ports are read as its controller has resolved them since March 2024.
//   - On OVN-Kubernetes a podSelector opens the nodes only of the host-networked pods that were seen, and a party is taken to run
//     where the contract says. Further labels of the host-network namespace count only if the input has it, or such routers.
package netpol

import (
	"cmp"
	"net/netip"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Endpoint is one end of a connection.
type Endpoint struct {
	Namespace, Name string
	// NamespaceLabels need not hold kubernetes.io/metadata.name: it is implied. A node's Labels are its own.
	Labels, NamespaceLabels map[string]string
	// Ports resolve the named ports of a rule when this is the destination.
	Ports []corev1.ContainerPort
	// SidecarPorts are the names of those that only a sidecar declares.
	SidecarPorts []string
	// IP may be unknown. Then a block holds the endpoint only if it holds all of its sort.
	// OtherIP is a dual-stack endpoint's other address, which no policy looks at: see Over.
	IP, OtherIP netip.Addr
	// Assumed is the stack to take the endpoint to have, whatever is known of its addresses.
	Assumed     Stack
	over        corev1.IPFamily
	HostNetwork bool
	// External marks a node or a host outside the cluster.
	External bool
	// Host is the name by which a host outside was looked up, if that is known.
	Host string
	// Node marks a node, and APIServer where the API server runs: a node, a pod on the host network or a host outside the cluster.
	Node, APIServer bool
	// ServiceAccount is a pod's. Empty means the default one.
	ServiceAccount string
	// NodeName is where a pod runs, if that is known.
	NodeName string
}

// PodEndpoint describes a pod whose namespace has the given labels.
func PodEndpoint(pod *corev1.Pod, namespaceLabels map[string]string) Endpoint {
	endpoint := Endpoint{
		Namespace:       pod.Namespace,
		Name:            pod.Name,
		Labels:          pod.Labels,
		NamespaceLabels: namespaceLabels,
		HostNetwork:     pod.Spec.HostNetwork,
		ServiceAccount:  pod.Spec.ServiceAccountName,
		NodeName:        pod.Spec.NodeName,
	}.WithAddresses(PodAddresses(pod)...)
	for i := range pod.Spec.Containers {
		endpoint.Ports = append(endpoint.Ports, pod.Spec.Containers[i].Ports...)
	}
	for _, container := range pod.Spec.InitContainers {
		if container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			for _, port := range container.Ports {
				if len(endpoint.portsNamed(port.Name)) == 0 {
					endpoint.SidecarPorts = append(endpoint.SidecarPorts, port.Name)
				}
			}
			endpoint.Ports = append(endpoint.Ports, container.Ports...)
		}
	}
	return endpoint
}

// PodAddresses returns those in a pod's status, as written. One that has not started has none.
func PodAddresses(pod *corev1.Pod) []string {
	addresses := []string{pod.Status.PodIP}
	for _, address := range pod.Status.PodIPs {
		addresses = append(addresses, address.IP)
	}
	return prose.Distinct(addresses)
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

func (e Endpoint) class() class {
	switch {
	case e.Node || e.HostNetwork:
		return nodeClass
	case e.External:
		return outsideClass
	default:
		return podClass
	}
}

const defaultServiceAccount = "default"

// RunsAs names a pod's ServiceAccount, even if it is the default one.
func (e Endpoint) RunsAs() string { return cmp.Or(e.ServiceAccount, defaultServiceAccount) }

func (e Endpoint) lookUp(k key) (value string, present bool) {
	switch {
	case k.of == namespaceName:
		return e.Namespace, true
	case k.of == namespaceLabel:
		value, present = e.NamespaceLabels[k.name]
	case k.of == podLabel, k.of == nodeLabel && !e.HostNetwork:
		value, present = e.Labels[k.name]
	case k.of == serviceAccount:
		return e.RunsAs(), true
	case k.of == hostName:
		return e.Host, e.Host != ""
	case k.of == apiServer:
		return "", e.APIServer
	case k.of == nodeName && e.HostNetwork:
		return e.NodeName, true
	case k.of == nodeName:
		return e.Name, true
	}
	return value, present
}

func (e Endpoint) at(all addresses) bool {
	if e.IP.IsValid() {
		return all.contains(e.IP)
	}
	return wholeFamily(e.Family()).within(all)
}

func (e Endpoint) portsNamed(name string) portNumbers {
	var ports portNumbers
	for _, declared := range e.Ports {
		if declared.Name == name && e.class() == podClass {
			ports = ports.union(numbered(declared.Protocol, declared.ContainerPort, declared.ContainerPort))
		}
	}
	return ports
}
