package derive

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/text/yamltext"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// peer is how a rule names a party or a class: by a NetworkPolicy's peer, by Cilium's entities or, with neither, not at all.
type peer struct {
	standard *networkingv1.NetworkPolicyPeer
	entities []string
	// host is the name that it is there for, and byName is set if a toFQDNs holds that. watched sends lookups through Cilium's DNS proxy.
	host            string
	byName, watched bool
	// wanted is whom it is there for, and matched whom it can be trusted to let through.
	wanted, matched netpol.Peers
	// members are those of the party of pods that it names.
	members []*party.Member
	// why explains a form that is not the obvious one.
	why string
}

func (p peer) key() string {
	if p.isForHosts() {
		field, items := p.inCilium()
		return field + yamltext.Inline(items)
	}
	return yamltext.Inline([]any{p.entities, p.standard})
}

// peersOf names one side of a path, in a policy of the namespace home.
func (w writer) peersOf(side plan.Side, direction networkingv1.PolicyType, home string) (peers []peer, err error) {
	if side.Role != nil {
		return w.role(side, direction, home)
	}
	if netpol.Anyone().Minus(side.Peers).Empty() {
		return []peer{{wanted: netpol.Anyone(), matched: netpol.Anyone()}}, nil
	}
	for _, class := range side.Classes {
		switch {
		case class.Host != "":
			peers = append(peers, w.host(class.Host)...)
		case class.CIDR != "":
			peers = append(peers, block(class))
		case class.Namespace != "":
			peers = append(peers, pods(home, named(class.Namespace), class.Pods))
		default:
			peers = append(peers, pods(home, class.Namespaces, class.Pods))
		}
	}
	for _, name := range w.Contract.Expand(contract.Everyone) {
		of, members := w.Contract.Parties[name], w.Members[name]
		switch isNamed := slices.Contains(side.Parties, name); {
		case of.Nodes != "" && (isNamed || (w.plugin.BlocksOnlyOutside && slices.ContainsFunc(members, side.Holds))):
			peers = append(peers, w.nodes(of.Nodes, members, direction)...)
		case !isNamed:
		case of.Outside:
			peers = append(peers, block(contract.Class{CIDR: "0.0.0.0/0"}), block(contract.Class{CIDR: "::/0"}))
		case members[0].Absent != "":
			return nil, fmt.Errorf("parties.%s", members[0].Absent)
		default:
			peers = append(peers, w.podsOf(name, side, home)...)
		}
	}
	return peers, nil
}

func block(class contract.Class) peer {
	outside := plan.PeersOf(class).Intersect(netpol.Outside())
	return peer{
		standard: &networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: class.CIDR, Except: class.Except}},
		wanted:   outside,
		matched:  outside,
	}
}

func addressBlock(address netip.Addr) contract.Class {
	return contract.Class{CIDR: netip.PrefixFrom(address, address.BitLen()).String()}
}

func named(namespace string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}
}

// pods always writes a podSelector, since on OVN-Kubernetes a peer with none may match the nodes too.
func pods(home string, namespaces, selector *metav1.LabelSelector) peer {
	set, all := netpol.Pods(namespaces, selector), &metav1.LabelSelector{}
	written := &networkingv1.NetworkPolicyPeer{NamespaceSelector: cmp.Or(namespaces, all), PodSelector: cmp.Or(selector, all)}
	if equality.Semantic.DeepEqual(namespaces, named(home)) {
		written.NamespaceSelector = nil
	}
	return peer{standard: written, wanted: set, matched: set}
}

// podsOf names the pods that a party stands for, less those of the parties that are not on its side of the path.
func (w writer) podsOf(name string, side plan.Side, home string) []peer {
	members, standIn := w.Members[name], w.Contract.Parties[name].StandIn
	own := named(members[0].Endpoint.Namespace)
	namespaces := own
	if standIn != nil && len(standIn.NamespaceLabels) > 0 {
		namespaces = &metav1.LabelSelector{MatchLabels: standIn.NamespaceLabels}
	}
	if members[0].Anywhere && home != anyInstance {
		namespaces = nil
	}
	peers := []peer{pods(home, namespaces, w.narrow(namespaces, w.selectorOf(name), members, side.Holds))}
	if w.Contract.Parties[name].Pods != nil && w.Contract.Parties[name].Restricted {
		peers[0].why = whoElse(peers[0])
	}
	if standIn != nil && len(standIn.RealLabels) > 0 {
		peers = append(peers, pods(home, own, &metav1.LabelSelector{MatchLabels: standIn.RealLabels}))
	}
	for i := range peers {
		peers[i].members = members
	}
	return peers
}

func (w writer) selectorOf(name string) *metav1.LabelSelector {
	if standIn := w.Contract.Parties[name].StandIn; standIn != nil {
		return &metav1.LabelSelector{MatchLabels: standIn.Labels}
	}
	return w.Members[name][0].Selector
}

// narrow tightens a selector until it matches its own pods and no other party's but those that it may, as far as labels tell them apart.
func (w writer) narrow(namespaces, selector *metav1.LabelSelector, own []*party.Member, may func(*party.Member) bool) *metav1.LabelSelector {
	selector = selector.DeepCopy()
	ownTerms := terms(own[0], metav1.LabelSelectorOpIn)
	if w.Contract.Parties[own[0].Party].Pods != nil {
		// Its pod is only one example of what its selector matches.
		ownTerms = nil
	}
	for _, other := range w.Members.Of(w.Contract.Expand(contract.Everyone)...) {
		if other.Absent != "" || may(other) || !netpol.Pods(namespaces, selector).Contains(other.Endpoint) {
			continue
		}
		for _, term := range slices.Concat(ownTerms, terms(other, metav1.LabelSelectorOpNotIn)) {
			alone := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{term}}
			loses := func(pod *party.Member) bool { return !netpol.Selects(alone, pod.Endpoint.Labels) }
			if loses(other) && !slices.ContainsFunc(own, loses) {
				selector.MatchExpressions = append(selector.MatchExpressions, term)
				break
			}
		}
	}
	return selector
}

func terms(pod *party.Member, operator metav1.LabelSelectorOperator) (all []metav1.LabelSelectorRequirement) {
	for _, key := range slices.Sorted(maps.Keys(workload.Lasting(pod.Endpoint.Labels))) {
		all = append(all, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{pod.Endpoint.Labels[key]}})
	}
	return all
}
