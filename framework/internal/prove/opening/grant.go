// Package opening subtracts what a contract grants from what the policies open. It touches no cluster.
package opening

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Grant is traffic of one pod that has a standing other than a plain excess.
type Grant struct {
	Direction networkingv1.PolicyType
	Traffic   netpol.Traffic
	Standing  result.Standing
	// Path, Reason and Known go into the openings that it covers.
	Path, Reason, Known string
	// Policy, if set, limits the grant to what this policy opens.
	Policy contract.Name
	// Widened is that of its path.
	Widened bool
}

func (g Grant) isWithin() bool { return g.Standing == result.Granted || g.Standing == result.Tolerated }

// beyondContract returns what no grant puts within the contract, of some traffic in one direction.
func beyondContract(traffic netpol.Traffic, direction networkingv1.PolicyType, grants []Grant) netpol.Traffic {
	for _, grant := range grants {
		if grant.Direction == direction && grant.isWithin() {
			traffic = traffic.Minus(grant.Traffic)
		}
	}
	return traffic
}

// World is what gives a contract's names their meaning.
type World struct {
	Contract *contract.Contract
	// Members has every party.
	Members    party.Members
	Namespaces []corev1.Namespace
}

// Grants returns what the contract allows a pod, then what it leaves unjudged, then what it may have meant.
func (w World) Grants(pod *party.Member) (grants []Grant) {
	allowed, unjudged := plan.ResolveAll(w.Contract, w.Contract.Allow), plan.ResolveAll(w.Contract, w.Contract.Unjudged)
	for _, leg := range Legs(pod, allowed...) {
		grants = append(grants, w.Along(leg, Grant{Standing: result.Granted, Path: leg.Name}))
	}
	for _, leg := range Legs(pod, plan.Excused(w.Contract)...) {
		grants = append(grants, w.Along(leg, Grant{Standing: result.Tolerated, Path: leg.Name, Reason: leg.Reason, Widened: leg.Widened}))
	}
	for _, leg := range Legs(pod, slices.Concat(allowed, unjudged)...) {
		grants = slices.Concat(grants, w.byService(leg), w.guesses(leg))
	}
	return grants
}

// Along returns the traffic of a leg, as a grant like the given one.
func (w World) Along(leg Leg, like Grant) Grant {
	like.Direction, like.Traffic = leg.Direction, leg.With(w.withNamespaces(leg.Far))
	for _, name := range leg.Far.Parties {
		ports := leg.PortSet()
		if leg.Direction == networkingv1.PolicyTypeEgress {
			ports = ports.Union(namesFor(leg, w.Members[name]))
		}
		like.Traffic = like.Traffic.Union(netpol.Between(w.classOf(name, leg.Pod), ports))
	}
	return like
}

// Leg is a path as the policies of a pod at one of its ends see it.
type Leg struct {
	plan.Path
	Pod       *party.Member
	Direction networkingv1.PolicyType
	// Far is the path's other side.
	Far plan.Side
}

// Legs returns one for each direction in which a path names a pod.
func Legs(pod *party.Member, paths ...plan.Path) (legs []Leg) {
	for _, path := range paths {
		if path.To.Names(pod) {
			legs = append(legs, Leg{path, pod, networkingv1.PolicyTypeIngress, path.From})
		}
		if path.From.Names(pod) {
			legs = append(legs, Leg{path, pod, networkingv1.PolicyTypeEgress, path.To})
		}
	}
	return legs
}

// With returns the traffic with some peers on the leg's ports.
func (l Leg) With(peers netpol.Peers) netpol.Traffic { return netpol.Between(peers, l.PortSet()) }

// PortSet returns the leg's ports. On ingress a name is the pod's own.
func (l Leg) PortSet() (ports netpol.Ports) {
	for _, port := range l.Ports {
		ports = ports.Union(PortSet(port))
	}
	if l.Direction == networkingv1.PolicyTypeIngress {
		return ports.On(l.Pod.Endpoint)
	}
	return ports
}

// PortSet returns the ports that one entry of a contract means: a name, a number or a range.
func PortSet(port contract.Port) netpol.Ports {
	if port.Name != "" {
		return netpol.NamedPort(port.Name, port.Protocol)
	}
	return netpol.PortRange(port.Protocol, port.Number, max(port.Number, port.End))
}

// namesFor returns the names that a party's pods declare for a path's ports. A rule may call the party by those.
func namesFor(leg Leg, targets []*party.Member) (names netpol.Ports) {
	for _, target := range targets {
		for _, declared := range target.Endpoint.Ports {
			port := contract.Port{Number: declared.ContainerPort, Protocol: cmp.Or(declared.Protocol, corev1.ProtocolTCP)}
			if declared.Name != "" && leg.CoversEgress(leg.Pod, target, port) {
				names = names.Union(netpol.NamedPort(declared.Name, port.Protocol))
			}
		}
	}
	return names
}

// withNamespaces returns a side's classes. A rule may name a namespace that a class selects by its labels.
func (w World) withNamespaces(side plan.Side) netpol.Peers {
	peers := side.Peers
	for _, class := range side.Classes {
		if class.Namespaces != nil {
			peers = peers.Union(w.byName(class.Namespaces, class.Pods))
		}
	}
	return peers
}

func (w World) byName(namespaces, pods *metav1.LabelSelector) netpol.Peers {
	named := metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn}
	for _, namespace := range w.Namespaces {
		if netpol.SelectsNamespace(namespaces, namespace.Name, namespace.Labels) {
			named.Values = append(named.Values, namespace.Name)
		}
	}
	if len(named.Values) == 0 {
		return netpol.Peers{}
	}
	return netpol.Pods(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{named}}, pods)
}

// classOf returns all the peers that a party stands for, in the policies of a pod.
func (w World) classOf(name string, pod *party.Member) (peers netpol.Peers) {
	switch of := w.Contract.Parties[name]; {
	case of.Outside:
		return netpol.Outside()
	case of.StandIn != nil:
		return w.classOfStandIn(*of.StandIn)
	case of.Pods != nil && of.Namespace == "" && pod.Anywhere:
		return plan.PodsOf(pod.Endpoint.Namespace, of.Pods)
	case of.Pods != nil:
		return plan.PeersOf(of.PodSet())
	case of.Job != "":
		peers = plan.PodsOf(of.Job.Key().Namespace, party.JobName(of.Job)).
			Union(plan.PodsOf(of.Job.Key().Namespace, &metav1.LabelSelector{MatchLabels: map[string]string{"job-name": of.Job.Key().Name}}))
	case of.Nodes != "":
		peers = netpol.Nodes(of.Nodes == contract.ControlPlane)
	}
	for _, member := range w.Members[name] {
		if member.Kind == party.Node {
			peers = peers.Union(netpol.InBlocks(member.Endpoint.Blocks()...))
		}
		if member.Selector != nil {
			peers = peers.Union(plan.PodsOf(member.Endpoint.Namespace, member.Selector))
		}
	}
	return peers
}

// classOfStandIn is the pods with its labels, in its namespace or in any that has the labels which it gives its own.
func (w World) classOfStandIn(standIn contract.StandIn) netpol.Peers {
	pods := &metav1.LabelSelector{MatchLabels: standIn.Labels}
	peers := plan.PodsOf(standIn.Namespace, pods)
	if len(standIn.NamespaceLabels) > 0 {
		namespaces := &metav1.LabelSelector{MatchLabels: standIn.NamespaceLabels}
		peers = peers.Union(netpol.Pods(namespaces, pods)).Union(w.byName(namespaces, pods))
	}
	if len(standIn.RealLabels) > 0 {
		peers = peers.Union(plan.PodsOf(standIn.Namespace, &metav1.LabelSelector{MatchLabels: standIn.RealLabels}))
	}
	return peers
}

// byService returns the traffic to the Service of a role's pods, on a platform where a block for its address names them.
func (w World) byService(leg Leg) []Grant {
	role := leg.Far.Role
	if role == nil || role.Place != platform.InPods || leg.Direction != networkingv1.PolicyTypeEgress || !w.Contract.Platform().SeesServiceAddresses {
		return nil
	}
	grant := Grant{Direction: leg.Direction, Standing: result.Granted, Path: leg.Name}
	blocks := netpol.Endpoint{IP: role.Service}.Blocks()
	if !role.Service.IsValid() {
		blocks = netpol.PrivateBlocks()
		grant.Standing, grant.Reason = result.Undecided, "this may be the Service of "+role.Name+", whose address is not known"
	}
	var peers netpol.Peers
	for _, block := range blocks {
		peers = peers.Union(netpol.Block(block))
	}
	grant.Traffic = leg.With(peers)
	return []Grant{grant}
}

// guesses returns the traffic that a path may mean by a party whose labels or addresses are not known.
func (w World) guesses(leg Leg) (grants []Grant) {
	for _, member := range w.Members.Of(leg.Far.Parties...) {
		guess, of := Grant{Direction: leg.Direction, Standing: result.Undecided, Path: leg.Name}, w.Contract.Parties[member.Party]
		var peers netpol.Peers
		switch workload := of.Workload(); {
		case workload != "" && member.Absent != "":
			peers, guess.Reason = plan.PodsOf(workload.Key().Namespace, nil), "these may be the pods of "+member.Absent
		case of.Nodes != "" && slices.ContainsFunc(member.InEachFamily(), func(seen *party.Member) bool { return !seen.Endpoint.IP.IsValid() }):
			guess.Reason = "these may be the addresses of " + member.Party + ", which are not known: add the Nodes to a dump, or give the block a class"
			for _, block := range netpol.PrivateBlocks() {
				if !member.Endpoint.Over(netpol.FamilyOf(block.Addr())).IP.IsValid() {
					peers = peers.Union(netpol.Block(block))
				}
			}
		default:
			continue
		}
		guess.Traffic = leg.With(peers)
		grants = append(grants, guess)
	}
	return grants
}
