package draft

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/text/yamltext"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// peer is an end of a connection as a contract can name it: a party that it has, or one that it may be given, or a class.
type peer struct {
	name, source string
	// what is the name of a class of pods, less its namespace.
	what  string
	party *contract.Party
	class *contract.Class
}

type use struct {
	from, to peer
	flows.Connection
}

func (p peer) key() string { return yamltext.Inline([]any{p.name, p.party, p.class}) }

// AddSeen allows the connections of the restricted parties, and finishes the draft.
func (s *Survey) AddSeen(connections []flows.Connection) {
	var uses []use
	for _, connection := range connections {
		if s.isRestricted(connection.From) || s.isRestricted(connection.To) {
			uses = append(uses, s.usesOf(connection)...)
		}
	}
	// Names are given in an order that owes nothing to those of pods.
	slices.SortFunc(uses, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.from.key(), b.from.key()), cmp.Compare(a.to.key(), b.to.key()), a.Port.Compare(b.Port))
	})
	for _, use := range uses {
		switch {
		case use.Dropped:
			s.Remarkf("Left out, since a policy dropped it: %s to %s on %s.", use.from.name, use.to.name, use.Port)
		case use.From.Unknown():
			s.Lackf("%s was called on %s by a pod that could not be identified", use.to.name, use.Port)
		case use.To.Unknown():
			s.Remarkf("Left out: %s called %s of an address in the cluster that led to no known pod.", use.from.name, use.Port)
		default:
			s.allow(s.named(use.from), s.named(use.to), use.Port, "seen.")
			s.noteOutside(s.named(use.from), use.Connection)
		}
	}
	s.remarkOnUncalled()
	s.remarkOnOperands()
}

func (s *Survey) candidateOf(pod *corev1.Pod) *candidate {
	if at := slices.IndexFunc(s.candidates, func(r *candidate) bool { return pod != nil && r.runs(pod) }); at >= 0 {
		return s.candidates[at]
	}
	return nil
}

func (s *Survey) isRestricted(end flows.End) bool {
	r := s.candidateOf(end.Pod)
	return r != nil && r.party != ""
}

func (s *Survey) named(p peer) string {
	switch {
	case p.party != nil:
		return s.party(p.name, *p.party, "%s", p.source)
	case p.class != nil:
		return s.class(p.name, *p.class, "%s", p.source)
	default:
		return p.name
	}
}

func (s *Survey) callerOf(call flows.Connection) peer {
	if call.FromAPIServer() && !s.isRestricted(call.From) {
		return peer{name: contract.APIServer}
	}
	return s.peerOf(call.From)
}

func (s *Survey) targetOf(call flows.Connection) peer {
	switch {
	case call.ToDNS() && !s.isRestricted(call.To):
		return peer{name: contract.DNS}
	case call.To.APIServer && call.Port == s.apiServerPort:
		return peer{name: contract.APIServer}
	default:
		return s.peerOf(call.To)
	}
}

func (s *Survey) peerOf(end flows.End) peer {
	switch r := s.candidateOf(end.Pod); {
	case end.Unknown():
		return peer{name: "an address in the cluster"}
	case end.Node && end.APIServer:
		return peer{name: "control-plane", party: &contract.Party{Nodes: contract.ControlPlane}, source: "Seen: a control-plane node, or a pod on its network."}
	case end.Node:
		return peer{name: "workers", party: &contract.Party{Nodes: contract.Workers}, source: "Seen: a node, or a pod on its network."}
	case end.Host != "":
		return hostPeer(end.Host)
	case end.External:
		return peer{
			name: "host-" + end.IP.String(), class: &contract.Class{CIDR: netip.PrefixFrom(end.IP, end.IP.BitLen()).String()},
			source: "Seen: an address outside the cluster. Widen it if that host may have others.",
		}
	case r == nil, r.party == "" && s.groupOf(end.Pod) != nil:
		return s.classOf(end.Pod)
	case r.party != "":
		return peer{name: r.party}
	default:
		return peer{name: r.Name, class: &contract.Class{Namespace: r.Namespace, Pods: r.Selector}, source: "Seen: the pods of the " + r.Title() + "."}
	}
}

const isWide = "No label says what they are, so this is wide: narrow it."

// classOf describes a pod that no lasting workload runs by what the next one like it will have too.
func (s *Survey) classOf(pod *corev1.Pod) peer {
	if group := s.groupOf(pod); group != nil {
		class := &contract.Class{Namespace: group.Namespace, Pods: group.Selector}
		return peer{name: group.Name() + "-pods", class: class, source: "Seen: operands that are not restricted. " + isWide}
	}
	class := contract.Class{Namespace: pod.Namespace, Pods: &metav1.LabelSelector{}}
	name, sources := "pods", []string{"Seen: pods that no workload from before the command runs."}
	for _, key := range slices.Backward(operand.SayingWhat) {
		if value, has := pod.Labels[key]; has && value != pod.Name {
			name, class.Pods = cmp.Or(Name(value), name), metav1.AddLabelToSelector(class.Pods, key, value)
		}
	}
	if len(class.Pods.MatchLabels) == 0 {
		for _, key := range slices.Sorted(maps.Keys(workload.Lasting(pod.Labels))) {
			class.Pods.MatchExpressions = append(class.Pods.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpExists})
		}
		sources = append(sources, isWide)
	}
	if s.index.Objects[pod.Namespace] == nil {
		class.Namespace, sources = "", append(sources, "The command made their namespace, so any will do.")
	} else if s.footprint.Has(pod.Namespace) {
		s.Remarkf("Some pods beside the operator are NOT RESTRICTED, since no owner shows that they are its own.")
	}
	return peer{name: name + "-in-" + cmp.Or(class.Namespace, "any-namespace"), what: name, class: &class, source: strings.Join(sources, " ")}
}

func (s *Survey) remarkOnUncalled() {
	for _, route := range s.routes {
		opensPort := func(path contract.Path) bool {
			return path.To[0] == route.to.party && slices.Contains(path.Ports, route.port)
		}
		if !slices.ContainsFunc(slices.Collect(maps.Values(s.Allow)), opensPort) {
			s.Remarkf("Nobody called %s of %s, so it is closed, though the Service %s leads there.", route.port, route.to.party, route.service.Name)
		}
	}
}
