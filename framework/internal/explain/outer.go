package explain

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// outerEntrance returns the Service that a destination stands for, with its own port, if that is its load balancer's address,
// an external IP or a node port. It returns any other as it is: on other ports the address may be a host's.
func (x *explainer) outerEntrance(ctx context.Context, from, to *end, asked port) (*end, port, error) {
	if to.Kind != "" || to.isAPIServer || len(to.members) != 1 || to.members[0].role != nil {
		return to, asked, nil
	}
	host := to.members[0].Endpoint
	services, err := x.ServicesOutsideAt(ctx, host.IP)
	for _, service := range services {
		hasPort := slices.ContainsFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return asked.matches(p.Name, p.Port, p.Protocol) })
		switch e := serviceEnd(service); {
		case !hasPort && (!asked.every() || host.Node || len(services) > 1):
			x.note("%s is also the outer address of Service %s, but only on that Service's ports", host.IP, e)
		case workload.IsProxied(service) && !from.isOutside():
			x.note("%s is the load balancer of Service %s, which is a proxy: this is the way to it, and not on to the pods", host.IP, e)
		default:
			x.note("%s is the outer address of Service %s, which is usually translated before a policy sees it", host.IP, e)
			return e, asked, x.enter(ctx, e, host.IP)
		}
	}
	if !host.Node || asked.number == 0 || err != nil {
		return to, asked, err
	}
	services, err = x.ServicesOnNodePort(ctx, asked.number)
	for _, service := range services {
		for _, exposed := range service.Spec.Ports {
			if protocol := workload.OrTCP(exposed.Protocol); exposed.NodePort == asked.number && protocol == workload.OrTCP(asked.protocol) {
				e := serviceEnd(service)
				x.note("%s is a node port of Service %s, which is usually translated before a policy sees it", asked, e)
				return e, port{number: exposed.Port, protocol: protocol}, x.enter(ctx, e, host.IP)
			}
		}
	}
	return to, asked, err
}

func (x *explainer) enter(ctx context.Context, e *end, address netip.Addr) error {
	e.outerAddress = address
	err := x.fill(ctx, e)
	if address.IsValid() {
		e.only(netpol.FamilyOf(address))
	}
	return cmp.Or(err, x.notePolicies(ctx, e))
}

// isOutside is true of an address that is no pod's, no node's and not the API server's.
func (e *end) isOutside() bool {
	m := e.members[0]
	return e.Kind == "" && m.External && !m.Node && !m.APIServer && m.role == nil
}

// viaEntrance answers for a connection that enters a Service from outside, which may not arrive with its source's address.
func (x *explainer) viaEntrance(ctx context.Context, from, to *end, asked port) (Answer, error) {
	if to.service == nil || !workload.IsExternal(to.service) {
		return x.connection(ctx, from, to, asked)
	}
	const hides = "Service %s has externalTrafficPolicy Cluster, so the policy usually sees a node's address and not %s"
	keepsSource := to.service.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
	if !from.isOutside() {
		if to.outerAddress.IsValid() && !keepsSource {
			x.note(hides+" on ingress; the answer is for a plugin that keeps a pod's address", to, from)
		}
		return x.connection(ctx, from, to, asked)
	}
	source := from.members[0].IP
	if ranges := to.service.Spec.LoadBalancerSourceRanges; len(ranges) > 0 && !slices.ContainsFunc(ranges, holds(source)) {
		x.note("whatever the policies say, the load balancer refuses %s, which is not in its loadBalancerSourceRanges", source)
	}
	if keepsSource {
		x.noteProxy(ctx, to)
		return x.connection(ctx, from, to, asked)
	}
	// What is noted of the other case must not stand beside this answer.
	aside := *x
	aside.notes = slices.Clone(x.notes)
	kept, err := aside.connection(ctx, from, to, asked)
	if err != nil {
		return kept, err
	}
	x.note(hides, to, source)
	nodes, err := x.nodesFor(ctx, source)
	if err != nil {
		return kept, err
	}
	answer, err := x.connection(ctx, nodes, to, asked)
	if kept.Verdict != answer.Verdict || asked.every() && kept.Reason != answer.Reason {
		x.note("where the address is kept, as with externalTrafficPolicy Local, it is %s %s", kept.Verdict, kept.Reason)
	}
	if answer.Verdict == result.Denied && !nodes.members[0].IP.IsValid() && x.admitsPrivateBlocks(to, asked, netpol.FamilyOf(source)) {
		x.gaps = result.WithNew(x.gaps, result.Gap{
			Message: "a rule admits some private addresses, and those of the nodes are not known",
			Fix:     "Add the Nodes to the input.",
		})
	}
	return answer, err
}

func holds(address netip.Addr) func(string) bool {
	return func(text string) bool {
		block, err := netip.ParsePrefix(strings.TrimSpace(text))
		return err == nil && block.Contains(address)
	}
}

// noteProxy leaves a gap where a load balancer calls from an address of its own, and some policy looks at that.
func (x *explainer) noteProxy(ctx context.Context, to *end) {
	if workload.IsProxied(to.service) && len(x.Isolating(ctx, to.members[0].Endpoint, networkingv1.PolicyTypeIngress)) > 0 {
		message := fmt.Sprintf("the load balancer of Service %s is a proxy, so the policy sees an address of its own, which is not known", to)
		x.gaps = result.WithNew(x.gaps, result.Gap{Message: dump.Printable(message)})
	}
}

// nodesFor returns the nodes by which a client may enter, each at one address of its family: the first, which is the inner one.
func (x *explainer) nodesFor(ctx context.Context, client netip.Addr) (*end, error) {
	all, err := workload.Nodes(ctx, x.Reader)
	e := &end{Object: result.Object{Name: "a node"}}
	for _, node := range all {
		isNew := len(e.members) == 0 || e.members[len(e.members)-1].Name != node.Name
		_, isExcluded := node.Labels[corev1.LabelNodeExcludeBalancers]
		if isNew && !isExcluded && node.IP.IsValid() && node.Family() == netpol.FamilyOf(client) && len(e.members) < mostMembers {
			e.members = append(e.members, member{Endpoint: node})
		}
	}
	if len(e.members) == 0 {
		e.members = []member{{Endpoint: netpol.Endpoint{Name: e.Name, External: true, Node: true}}}
		e.only(netpol.FamilyOf(client))
	}
	return e, err
}

// admitsPrivateBlocks reports whether the pods of a Service would take a node at some address where nodes are likely to be.
func (x *explainer) admitsPrivateBlocks(to *end, asked port, family corev1.IPFamily) bool {
	nodes := netpol.InBlocks(netpol.PrivateBlocks()...).Intersect(netpol.AllNodes()).Over(family)
	destinations, _ := x.destinations(to, asked)
	return slices.ContainsFunc(destinations, func(m member) bool {
		ports := netpol.AllPorts()
		if !m.port.every() {
			ports = netpol.PortRange(m.port.protocol, m.port.number, m.port.number)
		}
		return !x.policies.Open(m.Endpoint, networkingv1.PolicyTypeIngress).Intersect(netpol.Between(nodes, ports)).Empty()
	})
}
