// Package derive writes the fewest, narrowest policies that meet a contract. It touches no cluster.
package derive

import (
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
)

const (
	ingress = networkingv1.PolicyTypeIngress
	egress  = networkingv1.PolicyTypeEgress
)

// Set is the policies of one contract.
type Set struct {
	Contract string
	Plugin   netpol.Plugin
	// Platforms are those that it is written for. A contract from before version 3 has none.
	Platforms []platform.ID
	Policies  []Policy
	// Gaps says where they open more than the contract grants, or less than it allows, since no policy can do better.
	Gaps []string

	sites []site
	// leftOpen says which directions no policy isolates.
	leftOpen []string
}

// Policy is a party's NetworkPolicy, which isolates it, or its CiliumNetworkPolicy, which only adds to that.
type Policy struct {
	Party, Name string
	// Namespace is empty for a policy that belongs wherever an instance is made.
	Namespace string
	Cilium    bool
	Selector  *metav1.LabelSelector
	// Rules has those of ingress first.
	Rules []Rule
	// types are the directions in which a NetworkPolicy isolates its party.
	types []networkingv1.PolicyType
	// why explains a form that is not the obvious one.
	why string
	// where says in which namespaces a policy of pods by selector belongs.
	where string
}

// Rule opens each of its ports to each of its peers.
type Rule struct {
	Direction networkingv1.PolicyType
	// Paths are the allowances that it serves.
	Paths []string
	// NeededOn are the platforms on which one of those would be closed without it.
	NeededOn []platform.ID

	// shapedBy are the platforms that ask for these very peers. Any other that needs the rule could do with fewer.
	shapedBy []platform.ID
	peers    []peer
	ports    []contract.Port
	// hosts are those that it opens the way to.
	hosts []string
}

// Policies writes the policies of a contract's restricted parties, for all its platforms at once. For Kubernetes as documented,
// they use nothing on which plugins differ where there is a choice.
func Policies(world opening.World, plugin netpol.Plugin) (Set, error) {
	set := Set{Contract: world.Contract.Name, Plugin: plugin, sites: sitesOf(world, plugin)}
	for _, one := range set.sites {
		if one.id != "" {
			set.Platforms = append(set.Platforms, one.id)
		}
	}
	w := writerFor(set.sites, plugin)
	for _, name := range world.Contract.RestrictedParties() {
		var isolated []networkingv1.PolicyType
		for _, direction := range netpol.Directions {
			if w.isAllUnjudged(name, direction) {
				set.leftOpen = append(set.leftOpen, "the "+strings.ToLower(string(direction))+" of "+name)
			} else {
				isolated = append(isolated, direction)
			}
		}
		if len(isolated) == 0 {
			continue
		}
		policies, err := w.policiesOf(name, isolated)
		if err != nil {
			return set, err
		}
		set.Policies = append(set.Policies, policies...)
	}
	if slices.ContainsFunc(set.sites, site.mixesDirections) {
		set.Policies = byDirection(set.Policies)
	}
	set.Gaps = set.onEachSite(gaps)
	return set, nil
}

type writer struct {
	opening.World
	sites  []site
	plugin netpol.Plugin
	// namesFailOn is a plugin of some site on which a port's name may open every port.
	namesFailOn string
}

// isAllUnjudged reports whether a contract has nothing to say of one direction of a party. To isolate it would cut off all that it uses.
func (w writer) isAllUnjudged(name string, direction networkingv1.PolicyType) bool {
	judged := netpol.Between(netpol.Anyone(), netpol.AllPorts())
	for _, leg := range opening.Legs(w.Members[name][0], plan.ResolveAll(w.Contract, w.Contract.Unjudged)...) {
		if leg.Direction == direction {
			judged = judged.Minus(leg.With(leg.Far.Peers))
		}
	}
	return judged.Empty()
}

func (w writer) policiesOf(name string, isolated []networkingv1.PolicyType) ([]Policy, error) {
	pods := w.Members[name]
	if pods[0].Absent != "" {
		return nil, fmt.Errorf("parties.%s", pods[0].Absent)
	} else if slices.ContainsFunc(pods, (*party.Member).Unrestrictable) {
		return nil, fmt.Errorf("parties.%s: its pods use the host's network, where no policy applies", name)
	}
	standard := Policy{Party: name, Namespace: pods[0].Endpoint.Namespace, Name: w.Contract.Name + "-" + name, types: isolated}
	if name == w.Contract.Name {
		standard.Name = name
	}
	within := named(standard.Namespace)
	if pods[0].Anywhere {
		// An instance may be made beside any other party.
		within = nil
	}
	standard.Selector = w.narrow(within, w.selectorOf(name), pods, func(other *party.Member) bool { return other.Party == name })
	if standard.where = w.whereOf(name); pods[0].Anywhere {
		standard.Namespace = ""
	}
	cilium := standard
	cilium.Cilium, cilium.Name = true, standard.Name+"-nodes"
	// A Cilium with no DNS proxy rejects this one whole, which must not cost the way to the API server.
	hosts := cilium
	hosts.Name = standard.Name + "-hosts"
	for _, direction := range isolated {
		var needs []need
		for _, on := range w.sites {
			there, err := w.needsOf(on, name, direction)
			if err != nil {
				return nil, err
			}
			needs = append(needs, there...)
		}
		watchLookups(needs)
		for _, rule := range rulesFor(direction, needs) {
			switch peer := rule.peers[0]; {
			case peer.isForHosts():
				hosts.Rules = append(hosts.Rules, rule)
			case peer.entities != nil:
				cilium.Rules = append(cilium.Rules, rule)
			default:
				standard.Rules = append(standard.Rules, rule)
			}
		}
	}
	// Applied in this order, the party is never isolated without its way to the API server.
	return slices.DeleteFunc([]Policy{cilium, hosts, standard}, func(policy Policy) bool { return policy.Cilium && len(policy.Rules) == 0 }), nil
}

// Without returns the set less one rule of one policy. A CiliumNetworkPolicy goes with its last rule, since it must have one.
func (s Set) Without(policy, rule int) Set {
	s.Policies = slices.Clone(s.Policies)
	changed := &s.Policies[policy]
	if changed.Rules = slices.Delete(slices.Clone(changed.Rules), rule, rule+1); changed.Cilium && len(changed.Rules) == 0 {
		s.Policies = slices.Delete(s.Policies, policy, policy+1)
	}
	return s
}

// Place names one of a policy's rules, as in "egress rule 0 of shop-web".
func (p Policy) Place(rule int) string {
	direction := p.Rules[rule].Direction
	first := slices.IndexFunc(p.Rules, func(other Rule) bool { return other.Direction == direction })
	return fmt.Sprintf("%s of %s", netpol.Rule{Direction: direction, Index: rule - first}, p.Name)
}
