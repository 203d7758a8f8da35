package probe

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// scannedPod says what the objects know of a pod's sockets.
type scannedPod struct {
	*party.Member
	// services are those of its namespace.
	services []corev1.Service
}

// proxyOf names the mesh whose proxy listens in a pod, with the ports that it keeps for itself.
func proxyOf(pod *corev1.Pod) (mesh string, ports []uint16) {
	has := func(name string) bool {
		return slices.ContainsFunc(containersOf(pod), func(container corev1.Container) bool { return container.Name == name })
	}
	switch {
	case has("istio-proxy"), pod.Annotations["ambient.istio.io/redirection"] == "enabled":
		return "Istio", []uint16{15000, 15001, 15002, 15004, 15006, 15008, 15020, 15021, 15053, 15090}
	case has("linkerd-proxy"):
		return "Linkerd", []uint16{4140, 4143, 4190, 4191}
	default:
		return "", nil
	}
}

// containersOf returns those that keep running, sidecars too.
func containersOf(pod *corev1.Pod) []corev1.Container {
	ends := func(container corev1.Container) bool { return container.RestartPolicy == nil }
	return slices.Concat(pod.Spec.Containers, slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), ends))
}

// othersIn says whose listeners a pod's network holds beside its own.
func othersIn(pod *corev1.Pod) string {
	name := pod.Namespace + "/" + pod.Name
	if pod.Spec.HostNetwork {
		return name + " shares its node's network, so only the ports that it declares, or that a Service or a probe leads to, were scanned"
	}
	if mesh, _ := proxyOf(pod); mesh != "" {
		return fmt.Sprintf("%s was scanned behind %s's proxy, whose own ports were left out: "+
			"the mesh may encrypt what the pod serves in plaintext", name, mesh)
	}
	return ""
}

func (p scannedPod) isOwn(socket netip.AddrPort) bool {
	if p.Endpoint.HostNetwork {
		return p.declares(int32(socket.Port()))
	}
	_, reserved := proxyOf(p.Pod)
	return !slices.Contains(reserved, socket.Port())
}

func (p scannedPod) declares(number int32) bool {
	described := p.describe(netip.AddrPortFrom(netip.IPv4Unspecified(), uint16(number)))
	return described.Probed || described.BehindService || slices.ContainsFunc(p.Endpoint.Ports, isTCP(number))
}

func isTCP(number int32) func(corev1.ContainerPort) bool {
	return func(port corev1.ContainerPort) bool {
		return port.ContainerPort == number && workload.OrTCP(port.Protocol) == corev1.ProtocolTCP
	}
}

func (p scannedPod) describe(socket netip.AddrPort) result.Listener {
	listener := result.Listener{Pod: p.Name, Number: int32(socket.Port()), Address: socket.Addr().String(), Loopback: socket.Addr().IsLoopback()}
	listener.BehindService = len(p.namesOf(listener.Number)) > 0
	containers := containersOf(p.Pod)
	for _, container := range containers {
		at := slices.IndexFunc(container.Ports, isTCP(listener.Number))
		if at >= 0 {
			listener.PortName = container.Ports[at].Name
		}
		if at >= 0 || len(containers) == 1 {
			listener.Container = container.Name
		}
		listener.Probed = listener.Probed || slices.Contains(party.ProbedPorts(container), contract.TCP(listener.Number))
	}
	return listener
}

// namesOf returns the names by which the API server, or any client, calls the Services that lead to a port.
func (p scannedPod) namesOf(number int32) (names []string) {
	for _, service := range p.services {
		leadsThere := func(exposed corev1.ServicePort) bool {
			port, found := workload.TargetPort(exposed, p.Endpoint)
			return found && port == contract.TCP(number)
		}
		if workload.Selects(&service, p.Endpoint) && slices.ContainsFunc(service.Spec.Ports, leadsThere) {
			names = append(names, service.Name+"."+service.Namespace+".svc")
		}
	}
	return names
}

// metricsPath is the one that the pod gives Prometheus, less any query, which may hold a secret.
func (p scannedPod) metricsPath() string {
	path, _, _ := strings.Cut(p.Pod.Annotations["prometheus.io/path"], "?")
	return path
}

// waysTo returns the addresses at which a socket may be reached, the best first. That is the pod's own where it can be,
// since a server may trust a client on loopback.
func (p scannedPod) waysTo(socket netip.AddrPort, all []netip.AddrPort) []netip.Addr {
	own4, own6 := p.Endpoint.Over(corev1.IPv4Protocol).IP, p.Endpoint.Over(corev1.IPv6Protocol).IP
	var ways []netip.Addr
	switch bound := socket.Addr(); {
	case !bound.IsUnspecified():
		return []netip.Addr{bound}
	case bound.Is4():
		ways = []netip.Addr{own4, netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	case slices.Contains(all, netip.AddrPortFrom(netip.IPv4Unspecified(), socket.Port())):
		ways = []netip.Addr{own6, netip.IPv6Loopback()}
	default:
		// Nothing shows whether such a socket takes IPv4 too.
		ways = []netip.Addr{own6, own4, netip.IPv6Loopback()}
	}
	return slices.DeleteFunc(ways, func(address netip.Addr) bool { return !address.IsValid() })
}
