package workload

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// RoleOf tells a node of the control plane by its label, which was "master" before Kubernetes 1.24.
func RoleOf(node *corev1.Node) contract.Nodes {
	const role = "node-role.kubernetes.io/"
	if metav1.HasLabel(node.ObjectMeta, role+"control-plane") || metav1.HasLabel(node.ObjectMeta, role+"master") {
		return contract.ControlPlane
	}
	return contract.Workers
}

// Nodes returns each node once for each of its addresses, or once if none is known.
func Nodes(ctx context.Context, reader client.Reader) ([]netpol.Endpoint, error) {
	var list corev1.NodeList
	err := kube.IgnoreNotCollected(reader.List(ctx, &list))
	var nodes []netpol.Endpoint
	for i := range list.Items {
		item, before := &list.Items[i], len(nodes)
		node := netpol.Endpoint{Name: item.Name, Labels: item.Labels, External: true, Node: true}
		node.APIServer = RoleOf(item) == contract.ControlPlane
		for _, address := range item.Status.Addresses {
			if node.IP, _ = netip.ParseAddr(address.Address); node.IP.IsValid() {
				nodes = append(nodes, node)
			}
		}
		if len(nodes) == before {
			nodes = append(nodes, node)
		}
	}
	return nodes, err
}

// HostAt returns the node that has an address, or else a host with no name. That may be a node too if no node's address is known.
func HostAt(address netip.Addr, nodes []netpol.Endpoint) netpol.Endpoint {
	host := netpol.Endpoint{IP: address, Node: true}
	for _, node := range nodes {
		if node.IP.IsValid() && node.IP == address {
			return node
		}
		host.Node = host.Node && !node.IP.IsValid()
	}
	return host
}

// KubernetesService is the Service that leads to the API server.
var KubernetesService = client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "kubernetes"}

// APIServer is what the input shows of it.
type APIServer struct {
	// Ends has one endpoint at least, whose address may be unknown.
	Ends []netpol.Endpoint
	// Port is the one that it listens on, and ClusterIP is its Service's. Each is zero if it is unknown.
	Port      int32
	ClusterIP netip.Addr
}

// FindAPIServer looks behind its Service, or else on the control plane's nodes. It is a node, unless its address is known to be none's.
func FindAPIServer(ctx context.Context, reader client.Reader) (APIServer, error) {
	var server APIServer
	var service corev1.Service
	serviceErr := kube.IgnoreNotCollected(client.IgnoreNotFound(reader.Get(ctx, KubernetesService, &service)))
	server.ClusterIP, _ = netip.ParseAddr(service.Spec.ClusterIP)
	if len(service.Spec.Ports) > 0 {
		server.Port = service.Spec.Ports[0].TargetPort.IntVal
	}
	targets, targetsErr := Targets(ctx, reader, KubernetesService)
	nodes, err := Nodes(ctx, reader)
	for _, target := range targets {
		server.Ends, server.Port = append(server.Ends, HostAt(target.Address, nodes)), target.Port
	}
	if len(server.Ends) == 0 {
		server.Ends = slices.DeleteFunc(nodes, func(node netpol.Endpoint) bool { return !node.APIServer })
	}
	if len(server.Ends) == 0 {
		server.Ends = []netpol.Endpoint{{Node: true}}
	}
	for i := range server.Ends {
		end := &server.Ends[i]
		end.Name, end.External, end.APIServer = "the API server", true, true
	}
	return server, cmp.Or(serviceErr, targetsErr, err)
}
