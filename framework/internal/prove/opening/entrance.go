package opening

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Entrance is a way to a pod's port through a node: a node port, a load balancer's or an external address, or a host port.
// The pod's policies may see another address than the caller's.
type Entrance struct {
	// Name reads like "the node port 30090 of the Service shop/web", and Field is where that is declared.
	Name  string
	Field result.Rule
	// Service is nil for a host port.
	Service *corev1.Service
	// Port is what a caller dials, or zero if it is yet to be chosen. Target is the pod's own.
	Port   int32
	Target contract.Port
	// Addresses are where it is. With OnNodes it is at every node's.
	Addresses []netip.Addr
	OnNodes   bool
	// Local is set where only the pod's own node forwards, and keeps the address that the packet came with.
	// Otherwise any node does, and rewrites it.
	Local bool
	// Callers are all who may dial it.
	Callers netpol.Peers
}

// HostPorts returns the entrances that a pod declares itself.
func HostPorts(pod *party.Member) (found []Entrance) {
	for _, declared := range pod.Endpoint.Ports {
		address, _ := netip.ParseAddr(declared.HostIP)
		if declared.HostPort == 0 || address.IsLoopback() {
			continue
		}
		object := result.Object{Kind: "Pod", Namespace: pod.Endpoint.Namespace, Name: pod.Endpoint.Name}
		found = append(found, Entrance{
			Name:      fmt.Sprintf("the host port %d", declared.HostPort),
			Field:     result.Rule{Policy: object, Place: "hostPort"},
			Port:      declared.HostPort,
			Target:    contract.Port{Number: declared.ContainerPort, Protocol: workload.OrTCP(declared.Protocol)},
			Addresses: []netip.Addr{address},
			OnNodes:   !address.IsValid() || address.IsUnspecified(),
			Local:     true,
			Callers:   netpol.Anyone(),
		})
	}
	return found
}

// OfService returns the entrances of a Service's port that leads to a pod's.
func OfService(service *corev1.Service, exposed corev1.ServicePort, target contract.Port) (found []Entrance) {
	spec := &service.Spec
	add := func(what, field string, e Entrance) {
		e.Name = fmt.Sprintf("%s of the Service %s/%s", what, service.Namespace, service.Name)
		object := result.Object{Kind: "Service", Namespace: service.Namespace, Name: service.Name}
		e.Field = result.Rule{Policy: object, Place: field, Field: "spec." + field}
		e.Service, e.Target, e.Local = service, target, spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
		found = append(found, e)
	}
	isBalanced := spec.Type == corev1.ServiceTypeLoadBalancer
	switch onNodes := (Entrance{Port: exposed.NodePort, OnNodes: true, Callers: netpol.Anyone()}); {
	case spec.Type != corev1.ServiceTypeNodePort && !isBalanced:
	case exposed.NodePort != 0:
		add(fmt.Sprintf("the node port %d", exposed.NodePort), "type", onNodes)
	case !isBalanced || ptr.Deref(spec.AllocateLoadBalancerNodePorts, true):
		add(fmt.Sprintf("the node port for port %d", exposed.Port), "type", onNodes)
	}
	// With the policy Local, these addresses lead to the pod with nothing rewritten, which the pod's other openings cover.
	if spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		return found
	}
	if len(spec.ExternalIPs) > 0 {
		add(fmt.Sprintf("port %d at the external address %s", exposed.Port, strings.Join(spec.ExternalIPs, " or ")), "externalIPs",
			Entrance{Port: exposed.Port, Addresses: parseAddresses(spec.ExternalIPs), Callers: netpol.Anyone()})
	}
	if isBalanced {
		var addresses []string
		for _, ingress := range service.Status.LoadBalancer.Ingress {
			addresses = append(addresses, ingress.IP)
		}
		add(fmt.Sprintf("port %d at the load balancer", exposed.Port), "type",
			Entrance{Port: exposed.Port, Addresses: parseAddresses(addresses), Callers: within(spec.LoadBalancerSourceRanges)})
	}
	return found
}

func parseAddresses(texts []string) (addresses []netip.Addr) {
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// within takes no range, or one that cannot be read, to keep nobody out.
func within(ranges []string) (peers netpol.Peers) {
	for _, text := range ranges {
		block, err := netip.ParsePrefix(strings.TrimSpace(text))
		if err != nil || block.Bits() == 0 {
			return netpol.Anyone()
		}
		peers = peers.Union(netpol.Block(block))
	}
	if len(ranges) == 0 {
		return netpol.Anyone()
	}
	return peers
}

// Families are those of a pod's over which the entrance leads to it.
func (e Entrance) Families(pod *party.Member) []corev1.IPFamily {
	own := pod.Endpoint.Stack().Families()
	switch {
	case e.Service == nil:
		return own
	case len(e.Service.Spec.IPFamilies) > 0:
		return slices.DeleteFunc(own, func(family corev1.IPFamily) bool { return !slices.Contains(e.Service.Spec.IPFamilies, family) })
	case ptr.Deref(e.Service.Spec.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack) == corev1.IPFamilyPolicySingleStack:
		return own[:1]
	default:
		return own
	}
}

// IsAt reports whether a node is one through which the entrance leads to a pod, at that node's own address.
func (e Entrance) IsAt(node netpol.Endpoint, pod *party.Member) bool {
	return (e.OnNodes || slices.Contains(e.Addresses, node.IP)) && (!e.Local || node.Name == pod.Node)
}

// Admission is why a pod accepts what comes through an entrance, whoever sent it.
type Admission int

// The kinds of admission.
const (
	NotAdmitted Admission = iota
	// ByRule is a rule that admits the rewritten address.
	ByRule
	// AsOwnNode needs none: the pod's own node may give the packet its address, and a node can always reach its pods.
	AsOwnNode
)

// admission tries each address that the pod may see in the caller's place. With no rule, it returns the entrance's own field.
func (e Entrance) admission(policies netpol.Policies, pod *party.Member, nodes []netpol.Endpoint) (Admission, result.Rule) {
	asOutside := !e.Local && policies.Plugin().ForwardedIsOutside
	seen := orAnyNode(nodes)
	if asOutside {
		seen = []netpol.Endpoint{{External: true}}
	}
	for _, source := range seen {
		if e.Local && source.Name == pod.Node {
			continue
		}
		end := policies.Decide(source.Over(pod.Endpoint.Family()), pod.Endpoint, e.Target.Number, e.Target.Protocol).Ingress
		if end.Allowed {
			return ByRule, *cmp.Or(end.Rule, &e.Field)
		}
	}
	if e.Local || asOutside || policies.Plugin().FiltersBeforeRewriting {
		return NotAdmitted, e.Field
	}
	return AsOwnNode, e.Field
}

// orAnyNode has a node of each role for an input that has none.
func orAnyNode(nodes []netpol.Endpoint) []netpol.Endpoint {
	if len(nodes) > 0 {
		return nodes
	}
	return []netpol.Endpoint{{Name: "a worker", Node: true}, {Name: "the control plane", Node: true, APIServer: true}}
}

// Through sets all who could come through an entrance against a pod's grants, as if they were admitted, and says whether they are.
func (w World) Through(e Entrance, policies netpol.Policies, pod *party.Member, nodes []netpol.Endpoint, grants []Grant) ([]Part, Admission) {
	admission, rule := e.admission(policies, pod, nodes)
	callers := e.Callers
	if e.Local && admission == ByRule {
		// Only a pod's packet is rewritten: it takes its own node's address on the way to another node.
		callers = netpol.Pods(nil, nil)
	}
	if pod.Endpoint.Stack() == netpol.DualStack {
		callers = callers.Over(pod.Endpoint.Family())
	}
	port := PortSet(e.Target)
	whole := netpol.Opening{Direction: networkingv1.PolicyTypeIngress, Rule: &rule, Traffic: netpol.Between(callers, port)}
	var parts []Part
	if isPublic(pod, port, grants) {
		// Only a party that the contract names, and keeps out, is told apart from the hosts outside.
		named := netpol.Between(w.podsThatCanCall(e, policies, pod, nodes), port)
		public := Grant{Standing: result.Tolerated, Reason: "the contract opens this port to the outside"}
		parts = append(parts, partOf(pod, whole, whole.Traffic.Minus(named), public))
		whole.Traffic = whole.Traffic.Intersect(named)
	}
	parts = append(parts, Subtract(pod, []netpol.Opening{whole}, grants)...)
	for i := range parts {
		part := &parts[i]
		part.Peers += " by way of " + e.Name
		part.Whole.Peers += " by way of " + e.Name
		if part.PeersAnywhere != "" {
			part.PeersAnywhere += " by way of " + e.Name
		}
		if part.Standing == result.Excess {
			part.Fix = e.fix(admission, rule)
		}
	}
	return parts, admission
}

// isPublic reports whether a port is meant for every address outside the cluster.
func isPublic(pod *party.Member, port netpol.Ports, grants []Grant) bool {
	outside := netpol.Between(netpol.Outside().Over(pod.Endpoint.Family()), port)
	return beyondContract(outside, networkingv1.PolicyTypeIngress, grants).Empty()
}

// podsThatCanCall returns the other parties of pods whose own policies let them call an entrance.
func (w World) podsThatCanCall(e Entrance, policies netpol.Policies, pod *party.Member, nodes []netpol.Endpoint) (peers netpol.Peers) {
	canCall := func(caller *party.Member) bool {
		return e.mayBeCalledBy(caller.Over(pod.Endpoint.Family()), policies, nodes)
	}
	for _, name := range w.Contract.Expand(contract.Everyone) {
		if name != pod.Party && slices.ContainsFunc(w.Members[name], canCall) {
			peers = peers.Union(w.classOf(name, pod))
		}
	}
	return peers
}

// firstNodePort stands for one that is yet to be chosen.
const firstNodePort = 30000

func (e Entrance) mayBeCalledBy(caller *party.Member, policies netpol.Policies, nodes []netpol.Endpoint) bool {
	if !caller.IsPod() || caller.Absent != "" {
		return false
	}
	return slices.ContainsFunc(orAnyNode(nodes), func(node netpol.Endpoint) bool {
		return policies.Decide(caller.Endpoint, node.Over(caller.Endpoint.Family()), cmp.Or(e.Port, firstNodePort), e.Target.Protocol).Egress.Allowed
	})
}

func (e Entrance) fix(admission Admission, rule result.Rule) string {
	fix := "a node rewrites the caller's address: set externalTrafficPolicy to Local, or stop exposing the Service outside the cluster"
	if e.Local {
		fix = "a pod's call to another node has its own node's address: remove " + e.Name
	}
	if admission == ByRule {
		fix += ", or narrow " + rule.String()
	}
	return fix + "; if the traffic is meant, add it to the contract"
}
