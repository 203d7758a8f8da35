// Package party finds the pods, nodes and hosts behind a contract's parties, and runs its stand-ins.
package party

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Kind says what a member is.
type Kind int

// The kinds of member. A real pod runs its own program, with the agent beside it.
// A template is the pod that a workload would give. It does not run, so its verdicts are computed.
const (
	RealPod Kind = iota
	StandInPod
	Node
	OutsideHost
	Template
)

// Member is one pod, node or host of a party.
type Member struct {
	result.End
	Kind Kind
	// Endpoint is the member as a policy sees it.
	Endpoint netpol.Endpoint
	// Reserved lists the ports that belong to the member's own program.
	Reserved []contract.Port
	// Pod is where the member's agent runs. The outside host has none, nor has anything in a dump.
	// An API server outside the cluster has a node's, which dials it as the control.
	Pod *corev1.Pod
	// Selector is that of the workload that the member is a replica of.
	Selector *metav1.LabelSelector
	// Of is the workload that it comes from, and Origin says how. Neither is set for a replica of a party's own workload.
	Of     workload.Ref
	Origin string
	// Anywhere is set for a pod of a party that is wherever an instance is made.
	Anywhere bool
	// Fleeting is set for a real pod that runs to completion.
	Fleeting bool
	// OnlyDenials is set for a pod that must be as closed as its party, and need not carry the party's paths.
	OnlyDenials bool
	// Part is set for a member of a built-in party.
	Part *Part
	// Absent says why this cluster has no such member, and Excused whether that is a stated limit.
	Absent  string
	Excused bool
}

// MemberOf makes any pod a place to probe from, whether or not it is a party's.
func MemberOf(pod *corev1.Pod) *Member {
	end := result.End{Name: pod.Namespace + "/" + pod.Name, Node: pod.Spec.NodeName}
	return &Member{End: end, Kind: RealPod, Endpoint: netpol.PodEndpoint(pod, nil), Pod: pod}
}

// IsPod reports whether policies see the member as a pod.
func (m *Member) IsPod() bool { return m.Kind != Node && m.Kind != OutsideHost }

// IsOfAnotherInstance reports whether two members are of parties that are wherever an instance is made, and not in one namespace.
// A path between such parties keeps to each namespace.
func (m *Member) IsOfAnotherInstance(other *Member) bool {
	return m.Anywhere && other.Anywhere && m.Endpoint.Namespace != other.Endpoint.Namespace
}

// MayBeBehind reports whether a Service of the member's party may lead to it. None leads to a template, or to a pod that is made from one.
func (m *Member) MayBeBehind(service contract.Name) bool {
	return m.Origin == "" || m.Kind == RealPod && !m.OnlyDenials && !m.Fleeting && m.Endpoint.Namespace == service.Key().Namespace
}

// Stays is false of a template, and of a pod that may end before a witness has started.
func (m *Member) Stays() bool { return m.Kind != Template && !m.Fleeting }

// Note says what the member is, where that does not go without saying.
func (m *Member) Note() string {
	if m.Origin == "" {
		return ""
	}
	return m.Party + ": " + m.Name + " is " + m.Origin
}

// MayCall reports whether a connection between two members is one that their roles, if they have any, could make.
// A cache on a node answers only that node's pods.
func (m *Member) MayCall(target *Member) bool {
	switch {
	case m.Part != nil && !m.Part.Calls, target.Part != nil && !target.Part.IsCalled:
		return false
	case target.Plays(platform.OnOwnNode) && target.Pod != nil:
		return m.IsPod() && (m.Absent != "" || m.Node == target.Node)
	default:
		return true
	}
}

// Plays reports whether the member plays a role from some place.
func (m *Member) Plays(place platform.Place) bool { return m.Part != nil && m.Part.Place == place }

// CanSend is false for a template, and for an API server outside the cluster: no agent runs there.
func (m *Member) CanSend() bool {
	return m.Kind != Template && (m.Part == nil || m.Kind != OutsideHost)
}

// MayBeDialledOn keeps probes to the role's own ports where the address is not ours to open canaries on.
func (m *Member) MayBeDialledOn(port contract.Port) bool {
	return m.Owns(port) || m.CanSend() && !m.Plays(platform.OnOwnNode)
}

// Unrestrictable reports whether the member is a pod that no policy applies to.
func (m *Member) Unrestrictable() bool { return m.IsPod() && m.Endpoint.HostNetwork }

// Over returns the member as a connection of one family sees it.
func (m *Member) Over(family corev1.IPFamily) *Member {
	if m.Endpoint.Family() == family {
		return m
	}
	seen := *m
	seen.Endpoint = m.Endpoint.Over(family)
	return &seen
}

// InEachFamily returns the member as each family of its stack sees it.
func (m *Member) InEachFamily() (seen []*Member) {
	for _, family := range m.Endpoint.Stack().Families() {
		seen = append(seen, m.Over(family))
	}
	return seen
}

// Over returns all the members as connections of one family see them.
func (m Members) Over(family corev1.IPFamily) Members {
	seen := Members{}
	for name, members := range m {
		for _, member := range members {
			seen[name] = append(seen[name], member.Over(family))
		}
	}
	return seen
}

// At returns a port of the member's address.
func (m *Member) At(port contract.Port) netip.AddrPort {
	return netip.AddrPortFrom(m.Endpoint.IP, uint16(port.Number))
}

// Question asks a DNS server, or with none the member's own, for a name's addresses in the member's families.
func (m *Member) Question(server agentapi.Socket, name string) *agentapi.Resolve {
	network := map[netpol.Stack]string{netpol.IPv6Only: "ip6", netpol.DualStack: "ip"}[m.Endpoint.Stack()]
	return &agentapi.Resolve{Server: server, Name: name, Network: network}
}

// Owns reports whether a port belongs to the member's own program.
func (m *Member) Owns(port contract.Port) bool {
	return m.Endpoint.Host != "" || slices.Contains(m.Reserved, port)
}

// declaredPorts returns the ports that a pod declares or that the kubelet probes.
func declaredPorts(pod *corev1.Pod) []contract.Port {
	var ports []contract.Port
	for _, container := range append(slices.Clone(pod.Spec.InitContainers), pod.Spec.Containers...) {
		ports = slices.Concat(ports, numbersOf(container.Ports), ProbedPorts(container))
	}
	return ports
}

// ProbedPorts returns those that the kubelet probes.
func ProbedPorts(container corev1.Container) (ports []contract.Port) {
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe, container.StartupProbe} {
		var port intstr.IntOrString
		switch {
		case probe == nil:
		case probe.HTTPGet != nil:
			port = probe.HTTPGet.Port
		case probe.TCPSocket != nil:
			port = probe.TCPSocket.Port
		case probe.GRPC != nil:
			port.IntVal = probe.GRPC.Port
		}
		for _, declared := range container.Ports {
			if port.StrVal != "" && declared.Name == port.StrVal {
				port.IntVal = declared.ContainerPort
			}
		}
		if port.IntVal != 0 {
			ports = append(ports, contract.TCP(port.IntVal))
		}
	}
	return ports
}

func numbersOf(declared []corev1.ContainerPort) (ports []contract.Port) {
	for _, port := range declared {
		if port.Protocol != corev1.ProtocolSCTP {
			ports = append(ports, contract.Port{Number: port.ContainerPort, Protocol: workload.OrTCP(port.Protocol)})
		}
	}
	return ports
}
