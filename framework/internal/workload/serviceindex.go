package workload

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

func outerAddresses(service *corev1.Service) (addresses []netip.Addr) {
	texts := slices.Clone(service.Spec.ExternalIPs)
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		texts = append(texts, ingress.IP)
	}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
		texts = append(texts, service.Spec.LoadBalancerIP)
	}
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// serviceIndex has the Services of every namespace, each under all that it is looked up by.
type serviceIndex map[any][]*corev1.Service

type (
	serviceName string
	clusterIP   string
	nodePort    int32
	anyService  struct{}
)

func (x *Index) servicesUnder(ctx context.Context, key any) ([]*corev1.Service, error) {
	index, err := x.indexServices(ctx)
	return index[key], err
}

func (x *Index) indexServices(ctx context.Context) (serviceIndex, error) {
	return x.everyService.Get("", func() (serviceIndex, error) {
		index := serviceIndex{}
		for _, namespace := range x.Namespaces {
			services, err := x.Services(ctx, namespace)
			if err := kube.IgnoreNotCollected(err); err != nil {
				return nil, err
			}
			for i := range services {
				index.add(&services[i])
			}
		}
		return index, nil
	})
}

func (index serviceIndex) add(service *corev1.Service) {
	keys := []any{anyService{}, serviceName(service.Name)}
	for key, value := range service.Labels {
		keys = append(keys, label{key, value})
	}
	for _, address := range append(slices.Clone(service.Spec.ClusterIPs), service.Spec.ClusterIP) {
		keys = append(keys, clusterIP(address))
	}
	for _, address := range outerAddresses(service) {
		keys = append(keys, address)
	}
	for _, exposed := range service.Spec.Ports {
		keys = append(keys, nodePort(exposed.NodePort))
	}
	for _, key := range keys {
		if under := index[key]; len(under) == 0 || under[len(under)-1] != service {
			index[key] = append(under, service)
		}
	}
}

// ServicesNamed returns those of any namespace that have a name.
func (x *Index) ServicesNamed(ctx context.Context, name string) ([]*corev1.Service, error) {
	return x.servicesUnder(ctx, serviceName(name))
}

// ServiceAt returns the Service that has a cluster address, or nil.
func (x *Index) ServiceAt(ctx context.Context, address netip.Addr) (*corev1.Service, error) {
	services, err := x.servicesUnder(ctx, clusterIP(address.String()))
	if len(services) == 0 {
		return nil, err
	}
	return services[0], nil
}

// ServicesOf returns those that select any of a workload's pods.
func (x *Index) ServicesOf(ctx context.Context, w *Workload) (found []*corev1.Service, err error) {
	services, err := x.Services(ctx, w.Namespace)
	index, _ := x.bySelector.Get(w.Namespace, func() (netpol.Index, error) {
		selected := make([]netpol.Peers, len(services))
		for i := range services {
			selected[i] = netpol.Pods(nil, &metav1.LabelSelector{MatchLabels: services[i].Spec.Selector})
		}
		return netpol.NewIndex(selected), nil
	})
	for _, place := range index.MayHold(w.Pods()...) {
		if w.Behind(&services[place]) {
			found = append(found, &services[place])
		}
	}
	return found, err
}

// ServicesOutsideAt returns those that have an address among their externalIPs, or as their load balancer's. Several may share one.
func (x *Index) ServicesOutsideAt(ctx context.Context, address netip.Addr) ([]*corev1.Service, error) {
	return x.servicesUnder(ctx, address)
}

// ServicesOnNodePort returns those that have a port on every node.
func (x *Index) ServicesOnNodePort(ctx context.Context, number int32) ([]*corev1.Service, error) {
	return x.servicesUnder(ctx, nodePort(number))
}

// ServicesLabelled returns those of any namespace whose own labels a selector matches.
func (x *Index) ServicesLabelled(ctx context.Context, selector *metav1.LabelSelector) ([]*corev1.Service, error) {
	index, err := x.indexServices(ctx)
	candidates := withRarestLabel(selector, index[anyService{}], func(l label) []*corev1.Service { return index[l] })
	return slices.DeleteFunc(slices.Clone(candidates), func(service *corev1.Service) bool { return !netpol.Selects(selector, service.Labels) }), err
}
