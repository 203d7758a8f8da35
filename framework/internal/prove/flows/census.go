package flows

import (
	"context"
	"errors"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// census remembers every pod, since a test's pods are gone before it ends.
type census struct {
	pods sync.Map
	stop context.CancelFunc
}

// takeCensus goes on until stop. A pod that it does not see is an unknown end.
func takeCensus(ctx context.Context, cluster *kube.Cluster) (*census, error) {
	ctx, stop := context.WithCancelCause(ctx)
	c := &census{stop: func() { stop(nil) }}
	err := kube.Follow(ctx, stop, cluster, &corev1.PodList{}, func(pod *corev1.Pod) {
		if !pod.Spec.HostNetwork && pod.Status.PodIP != "" {
			c.pods.Store(pod.UID, pod)
		} else if !pod.Spec.HostNetwork {
			c.pods.LoadOrStore(pod.UID, pod)
		}
	})
	if err != nil {
		stop(err)
	}
	return c, err
}

// places reads whose each address is.
func (c *census) places(ctx context.Context, reader client.Reader) (places, error) {
	p := places{
		byName:     map[types.NamespacedName]*corev1.Pod{},
		byAddress:  map[netip.Addr][]*corev1.Pod{},
		nodes:      map[string]netpol.Endpoint{},
		namespaces: map[string]map[string]string{},
	}
	for _, stored := range c.pods.Range {
		p.addPod(stored.(*corev1.Pod))
	}
	var nodes corev1.NodeList
	var namespaces corev1.NamespaceList
	var ranges networkingv1.ServiceCIDRList
	apiServers, err := workload.Targets(ctx, reader, workload.KubernetesService)
	ciliumNodes := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "cilium.io/v2", "kind": "CiliumNodeList"}}
	err = errors.Join(err, reader.List(ctx, &nodes), reader.List(ctx, &namespaces), kube.IgnoreAbsent(reader.List(ctx, &ranges)), reader.List(ctx, ciliumNodes))
	for _, namespace := range namespaces.Items {
		p.namespaces[namespace.Name] = namespace.Labels
	}
	for _, server := range apiServers {
		// One that runs on a node becomes that node below.
		p.nodes[server.Address.String()] = netpol.Endpoint{Name: "the API server", External: true, APIServer: true}
	}
	for _, node := range nodes.Items {
		end := netpol.Endpoint{Name: node.Name, APIServer: workload.RoleOf(&node) == contract.ControlPlane}
		p.addNode(end, node.Name)
		for _, address := range node.Status.Addresses {
			p.addNode(end, address.Address)
		}
		p.addRanges(node.Spec.PodCIDRs)
	}
	for _, object := range ciliumNodes.Items {
		var node ciliumNode
		err = errors.Join(err, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &node))
		for _, address := range node.Spec.Addresses {
			p.addNode(p.nodes[object.GetName()], address.IP)
		}
		p.addRanges(node.Spec.IPAM.PodCIDRs)
	}
	for _, services := range ranges.Items {
		p.addRanges(services.Spec.CIDRs)
	}
	return p, err
}

// ciliumNode has the address from which a node calls pods through the tunnel.
type ciliumNode struct {
	Spec struct {
		Addresses []struct {
			IP string `json:"ip"`
		} `json:"addresses"`
		IPAM struct {
			PodCIDRs []string `json:"podCIDRs"`
		} `json:"ipam"`
	} `json:"spec"`
}
