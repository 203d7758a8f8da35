package prove

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/yamltext"
)

// checkOpen adds to the row each part of a requirement that one reading of the policies closes.
func (f forecast) checkOpen(one requirement, policies netpol.Policies) {
	open := policies.Open(one.Pod.Endpoint, one.Direction)
	if role := one.Far.Role; role != nil && role.Place == platform.Unknown {
		if !one.withAnyone().Minus(open).Empty() {
			f.unknown(result.Problem{Path: one.describe(role.Name, one.Ports), Cause: "it is not known how a policy sees it"}, netpol.Plugin{})
		}
		return
	}
	for _, class := range one.Far.Classes {
		if class.Host != "" {
			f.checkHost(one, class.Host, policies)
		} else {
			f.checkClass(one, class, policies)
		}
	}
	closed := one.withAnyone().Minus(open)
	for _, peer := range f.peersOf(one) {
		f.checkPeer(one, peer, holes(closed, []*party.Member{peer}), policies)
	}
}

func (f forecast) checkClass(one requirement, class contract.Class, policies netpol.Policies) {
	wanted := netpol.Between(reachable(class), one.portsOrAll())
	if !f.Contract.HasRoles() {
		wanted = wanted.Intersect(f.policies.Open(one.Pod.Endpoint, one.Direction))
	}
	closed := wanted.Minus(policies.Open(one.Pod.Endpoint, one.Direction))
	if closed.Empty() {
		return
	}
	problem := result.Problem{Path: one.describe(reachable(class).String(), one.Ports), Cause: "no rule admits all of the class"}
	if closed.Err() != nil || hasUnread(policies, one.Pod) {
		problem.Cause = "its policies could not be read or compared in full"
		f.unknown(problem, policies.Plugin())
		return
	}
	problem.Known = f.accepted(one, func(accepted netpol.Traffic) bool { return closed.Minus(accepted).Empty() })
	f.broken(f.withRule(problem, one, one.Ports, peerOfClass(class)), policies.Plugin())
}

// checkPeer tries the requirement's ports, and some more that lie within its ranges.
func (f forecast) checkPeer(one requirement, peer *party.Member, more []contract.Port, policies netpol.Policies) {
	name := peer.Party
	if one.Far.Role != nil {
		name = one.Far.Role.Name
	}
	var closed []plan.Cell
	var end netpol.End
	for _, cell := range one.cells(peer, more) {
		cell = f.asCalled(cell, policies)
		decision := decide(policies, cell)
		unsure := result.Problem{Path: one.describe(name, one.Ports)}
		switch own := one.endOf(decision); {
		case one.Far.Role == nil && !f.Contract.HasRoles() && !one.endOf(decide(f.policies, cell)).Allowed:
			// It is closed here too, which is for the specs to say.
		case len(decision.Unread) > 0:
			unsure.Cause = decision.Unread[0].String()
		case own.Allowed:
			unsure.Cause = decision.Doubt
		case turnsOnAddress(cell, policies):
			unsure.Cause = "a rule opens this port to some addresses, and this peer's is not known: addresses differ between clusters"
		default:
			closed, end = append(closed, cell), own
		}
		if unsure.Cause != "" {
			f.unknown(unsure, policies.Plugin())
		}
	}
	if len(closed) == 0 {
		return
	}
	problem := result.Problem{Path: one.describe(name, one.Ports), Cause: f.whyClosed(one, closed, policies)}
	problem.Known = f.accepted(one, func(accepted netpol.Traffic) bool {
		return !slices.ContainsFunc(closed, func(cell plan.Cell) bool {
			if one.Far.Role != nil {
				return !netpol.Between(one.Far.Role.Peers(), opening.PortSet(cell.Port)).Minus(accepted).Empty()
			}
			return !accepted.Contains(peer.Over(cell.From.Endpoint.Family()).Endpoint, cell.Port.Number, cell.Port.Protocol)
		})
	})
	switch {
	case end.Rule != nil:
		problem.Cause, problem.Fix = fmt.Sprintf("%s denies it", end.Rule), fmt.Sprintf("narrow or remove %s", end.Rule)
	case one.Far.Role != nil:
		problem = f.withRule(problem, one, one.numberedPorts(peer), one.Far.Role.Narrowest()...)
	case peer.IsPod():
		problem = f.withRule(problem, one, one.numberedPorts(peer), podsOf(peer.Endpoint.Namespace, f.selectorOf(peer)))
	default:
		problem.Fix = "no standard rule names just this peer on every cluster: allow the path for everyone, in a rule with no peers"
	}
	f.broken(problem, policies.Plugin())
}

func (f forecast) whyClosed(one requirement, closed []plan.Cell, policies netpol.Policies) string {
	var ports []string
	for _, cell := range closed {
		ports = append(ports, cell.Port.String())
	}
	cause := fmt.Sprintf("no %s rule admits %s", strings.ToLower(string(one.Direction)), strings.Join(prose.Distinct(ports), " or "))
	onPort := netpol.Between(netpol.Anyone(), opening.PortSet(closed[0].Port))
	others := policies.Open(one.Pod.Endpoint, one.Direction).Intersect(onPort)
	if others.Empty() {
		return cause
	}
	peers, _ := others.Describe()
	cause += fmt.Sprintf(" with this peer, but only %s %s", netpol.Preposition(one.Direction), peers)
	if to := closed[0].To[0]; to.Part != nil && to.Endpoint.IP.IsValid() {
		cause += "; a rule sees it at " + to.Endpoint.IP.String()
	}
	return cause
}

// accepted returns the reason of the known issue whose traffic covers what is closed.
func (f forecast) accepted(one requirement, covers func(netpol.Traffic) bool) string {
	for _, grant := range f.acceptedGrants(f.world, one.Pod) {
		if grant.Policy == "" && grant.Direction == one.Direction && covers(grant.Traffic) {
			return grant.Known
		}
	}
	return ""
}

func (r requirement) endOf(decision netpol.Decision) netpol.End {
	if r.Direction == networkingv1.PolicyTypeEgress {
		return decision.Egress
	}
	return decision.Ingress
}

// numberedPorts resolves the names among the ports, since plugins read those in different ways.
func (r requirement) numberedPorts(peer *party.Member) (ports []contract.Port) {
	_, target := r.ends(peer)
	for _, port := range r.Ports {
		if port.Name == "" {
			ports = append(ports, port)
		} else {
			ports = append(ports, plan.Declared(target, port)...)
		}
	}
	return ports
}

func (r requirement) cells(peer *party.Member, more []contract.Port) (cells []plan.Cell) {
	from, to := r.ends(peer)
	for _, family := range netpol.SharedFamilies(from.Endpoint, to.Endpoint) {
		for _, listed := range slices.Concat(r.Ports, more) {
			for _, port := range plan.Samples(to, listed) {
				cells = append(cells, plan.Cell{From: from.Over(family), To: []*party.Member{to.Over(family)}, Port: port})
			}
		}
	}
	return cells
}

// describe reads like "lookups (web -> the kube-dns pods, 53/UDP and 53/TCP)".
func (r requirement) describe(peer string, ports []contract.Port) string {
	from, to := r.Pod.Party, peer
	if r.Direction == networkingv1.PolicyTypeIngress {
		from, to = to, from
	}
	var names []string
	for _, port := range ports {
		names = append(names, port.String())
	}
	return fmt.Sprintf("%s (%s -> %s%s)", r.Name, from, to, prose.Prefixed(", ", strings.Join(names, " and ")))
}

func (f forecast) selectorOf(pod *party.Member) *metav1.LabelSelector {
	if standIn := f.Contract.Parties[pod.Party].StandIn; standIn != nil {
		return &metav1.LabelSelector{MatchLabels: standIn.Labels}
	}
	return cmp.Or(pod.Selector, &metav1.LabelSelector{MatchLabels: pod.Endpoint.Labels})
}

func podsOf(namespace string, pods *metav1.LabelSelector) networkingv1.NetworkPolicyPeer {
	named := &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}
	return networkingv1.NetworkPolicyPeer{NamespaceSelector: named, PodSelector: pods}
}

func peerOfClass(class contract.Class) networkingv1.NetworkPolicyPeer {
	switch {
	case class.CIDR != "":
		return networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: class.CIDR, Except: class.Except}}
	case class.Namespace != "":
		return podsOf(class.Namespace, class.Pods)
	default:
		return networkingv1.NetworkPolicyPeer{NamespaceSelector: cmp.Or(class.Namespaces, &metav1.LabelSelector{}), PodSelector: class.Pods}
	}
}

// withRule gives a problem a whole policy, which works whatever kind of policy isolates the pod.
func (f forecast) withRule(problem result.Problem, one requirement, ports []contract.Port, peers ...networkingv1.NetworkPolicyPeer) result.Problem {
	var listed []networkingv1.NetworkPolicyPort
	for _, port := range ports {
		entry := networkingv1.NetworkPolicyPort{Protocol: &port.Protocol, Port: new(intstr.FromInt32(port.Number))}
		if port.Name != "" {
			entry.Port = new(intstr.FromString(port.Name))
		} else if port.End != 0 {
			entry.EndPort = &port.End
		}
		listed = append(listed, entry)
	}
	rule := map[string]any{"ports": listed}
	if len(peers) > 0 {
		rule[netpol.Preposition(one.Direction)] = peers
	}
	direction := strings.ToLower(string(one.Direction))
	spec := fmt.Sprintf("spec:\n  podSelector: %s\n  policyTypes: [%s]\n  %s:\n  - %s",
		yamltext.Inline(f.selectorOf(one.Pod)), one.Direction, direction, yamltext.Inline(rule))
	hash := sha256.Sum256([]byte(spec))
	metadata := map[string]string{"namespace": one.Pod.Endpoint.Namespace, "name": fmt.Sprintf("allow-%s-%x", direction, hash[:3])}
	problem.Add = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: " + yamltext.Inline(metadata) + "\n" + spec
	problem.Fix = "add this policy, or its rule to one of yours:"
	if f.Contract.HasRoles() && !f.row.Listed {
		problem.Fix = "list " + f.row.ID + " under platforms, and " + problem.Fix
	}
	return problem
}
