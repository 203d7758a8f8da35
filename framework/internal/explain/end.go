package explain

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// end is what the user named as one end of a connection.
type end struct {
	result.Object
	service *corev1.Service
	// workloads are what it stands for, and members the pods, nodes or hosts that policies see.
	workloads   []*workload.Workload
	members     []member
	isAPIServer bool
	// outerAddress is set for a Service that was called at an address of its load balancer or of a node.
	outerAddress netip.Addr
}

type member struct {
	netpol.Endpoint
	// role is set for one that plays a built-in party.
	role *inventory.Peer
	// of is nil for a node or a host.
	of *workload.Workload
	// target is set if a Service lists it by address.
	target *workload.Target
	// port is the one that it is called on. Until the question's is known, only a role has one.
	port port
}

func (e *end) String() string { return prose.Join("/", e.Namespace, e.Name) }

// underOwnName gives a pod the name of the workload that was asked about.
func (e *end) underOwnName(m member) member {
	if e.service == nil && m.of != nil {
		m.Name = e.Name
	}
	return m
}

func serviceEnd(service *corev1.Service) *end {
	return &end{Object: result.Object{Kind: serviceKind, Namespace: service.Namespace, Name: service.Name}, service: service}
}

func hostEnd(host netpol.Endpoint) *end {
	return &end{Object: result.Object{Name: host.String()}, members: []member{{Endpoint: host}}}
}

// mostMembers bounds the pairs of pods that one question can stand for.
const mostMembers = 200

// fill follows a Service to its pods, and a workload to those of its pods that the input has.
func (x *explainer) fill(ctx context.Context, e *end) (err error) {
	if e.service != nil {
		err = x.fillService(ctx, e)
	} else if len(e.workloads) == 1 && e.workloads[0].Kind != "Pod" {
		all, _ := x.Workloads(ctx, e.Namespace)
		if pods := all.PodsOf(e.workloads[0].Ref()); len(pods) > 0 {
			e.workloads = pods
		}
	}
	for _, w := range e.workloads {
		for _, pod := range w.Pods() {
			if e.service == nil || workload.Selects(e.service, pod) {
				e.members = append(e.members, member{Endpoint: x.assume(pod), of: w})
			}
		}
	}
	if e.service != nil && len(e.service.Spec.IPFamilies) == 1 && e.service.Spec.ClusterIP != corev1.ClusterIPNone {
		e.only(e.service.Spec.IPFamilies[0])
	}
	if len(e.members) > mostMembers {
		x.note("only the first %d of the %d pods of %s were judged", mostMembers, len(e.members), e)
		e.members = e.members[:mostMembers]
	}
	return err
}

func (x *explainer) fillService(ctx context.Context, e *end) (err error) {
	key := client.ObjectKeyFromObject(e.service)
	switch spec := &e.service.Spec; {
	case spec.Type == corev1.ServiceTypeExternalName:
		return fmt.Errorf("the Service %s is another name for %s, which is not looked up: give its address", e, spec.ExternalName)
	case len(spec.Selector) > 0:
		all, err := x.Workloads(ctx, key.Namespace)
		if e.workloads = all.Behind(e.service); err == nil && len(e.workloads) == 0 {
			return fmt.Errorf("the Service %s leads nowhere: its selector matches no pod or workload of the input", e)
		}
		return err
	case key == workload.KubernetesService:
		api, err := x.APIServer(ctx)
		e.isAPIServer = true
		e.add(api, corev1.ProtocolTCP)
		return err
	}
	targets, err := workload.Targets(ctx, x.Reader, key)
	for i := 0; i < len(targets) && err == nil; i++ {
		var found *end
		if found, err = x.holderOf(ctx, targets[i].Address); err == nil {
			found.members[0].target = &targets[i]
			e.members = append(e.members, found.members[0])
		}
	}
	if err == nil && len(targets) == 0 {
		return fmt.Errorf("the Service %s has no selector, and the input has no endpoints for it", e)
	}
	return err
}

func (x *explainer) nodeNamed(ctx context.Context, name string) ([]*end, error) {
	nodes, err := workload.Nodes(ctx, x.Reader)
	if nodes = slices.DeleteFunc(nodes, func(node netpol.Endpoint) bool { return node.Name != name }); len(nodes) == 0 {
		return nil, err
	}
	var addresses []string
	for _, node := range nodes {
		addresses = append(addresses, node.IP.String())
	}
	return []*end{hostEnd(x.assume(nodes[0].WithAddresses(addresses...)))}, nil
}

// at finds the Service, pod or node that has an address.
func (x *explainer) at(ctx context.Context, address netip.Addr) (*end, error) {
	if cache, err := x.cacheAt(ctx, address); cache != nil || err != nil {
		return cache, err
	}
	service, err := x.ServiceAt(ctx, address)
	if err != nil {
		return nil, err
	}
	if service == nil {
		return x.holderOf(ctx, address)
	}
	e := serviceEnd(service)
	x.note("%s is the address of Service %s", address, e)
	err = x.fill(ctx, e)
	e.only(netpol.FamilyOf(address))
	return e, err
}

// holderOf returns an end with one member.
func (x *explainer) holderOf(ctx context.Context, address netip.Addr) (*end, error) {
	api, err := x.APIServer(ctx)
	if err != nil {
		return nil, err
	}
	nodes, _ := workload.Nodes(ctx, x.Reader)
	for _, node := range slices.Concat(api.Ends, nodes) {
		if node.IP == address && address.IsValid() {
			if node.Node {
				x.note("%s is the address of a node: %s", address, node)
			} else {
				x.note("%s is the address of %s, which is outside the cluster", address, node)
			}
			return hostEnd(node), nil
		}
	}
	for _, namespace := range x.Namespaces {
		all, err := x.Workloads(ctx, namespace)
		if err := kube.IgnoreNotCollected(err); err != nil {
			return nil, err
		}
		for _, w := range all.All {
			if !slices.Contains(w.Addresses, address.String()) {
				continue
			}
			if w.HostNetwork {
				x.note("%s is the address of a node: that of %s, which is on the host network", address, w.Title())
				return hostEnd(netpol.Endpoint{IP: address, External: true, Node: true}), nil
			}
			x.note("%s is the address of %s", address, w.Title())
			pod := member{Endpoint: w.WithAddresses(address.String()), of: w}
			return &end{Object: w.Object(), workloads: []*workload.Workload{w}, members: []member{pod}}, nil
		}
	}
	if outer, _ := x.ServicesOutsideAt(ctx, address); len(outer) == 0 {
		x.note("assuming that %s is outside the cluster: no pod, Service or node of the input has it", address)
	}
	return hostEnd(netpol.Endpoint{IP: address, External: true}), nil
}
