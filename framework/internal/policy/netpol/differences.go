package netpol

import (
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Differences lists, one to a line, how got departs from want in meaning.
// Order, grouping, repetition and spelled-out defaults make no difference.
func Differences(want, got networkingv1.NetworkPolicySpec) []string {
	var lines []string
	wantPods, gotPods := Pods(nil, &want.PodSelector), Pods(nil, &got.PodSelector)
	if !wantPods.Minus(gotPods).Empty() || !gotPods.Minus(wantPods).Empty() {
		lines = append(lines, fmt.Sprintf("selects %s, want %s", gotPods, wantPods))
	}
	for _, direction := range Directions {
		switch wanted, has := Isolates(&want, direction), Isolates(&got, direction); {
		case wanted && !has:
			lines = append(lines, fmt.Sprintf("lacks the policy type %s", direction))
		case has && !wanted:
			lines = append(lines, fmt.Sprintf("has the extra policy type %s", direction))
		}
	}
	compare := func(verb string, these, others []Rule) {
		for _, rule := range these {
			if beyond := rule.beyond(others); !beyond.Empty() {
				peers, ports := beyond.Describe()
				if allPeers, allPorts := rule.traffic().Describe(); len(allPeers+allPorts) < len(peers+ports) {
					peers, ports = allPeers, allPorts
				}
				lines = append(lines, fmt.Sprintf("%s %s %s %s on %s", verb, lower(rule.Direction), Preposition(rule.Direction), peers, ports))
			}
		}
	}
	compare("does not allow", Rules(&want), Rules(&got))
	compare("also allows", Rules(&got), Rules(&want))
	return prose.Distinct(lines)
}

// Within reports whether the rules of r's direction among others, taken together, allow all that r does.
// All must be of one namespace.
func (r Rule) Within(others []Rule) bool { return r.beyond(others).Empty() }

func (r Rule) beyond(others []Rule) Traffic {
	var allowed Traffic
	for _, other := range others {
		// A rule with no ports also admits other protocols, so only another such rule covers it.
		if other.Direction == r.Direction && (len(r.Ports) > 0 || len(other.Ports) == 0) {
			allowed = allowed.Union(other.traffic())
		}
	}
	return r.traffic().Minus(allowed)
}

// traffic takes a port's name for an unknown number, whichever end declares it.
func (r Rule) traffic() (all Traffic) {
	var peers Peers
	for _, peer := range r.Peers {
		// No list of blocks is the same as anywhere, since not every plugin matches a block to a node.
		peers = peers.Union(Plugin{BlocksOnlyOutside: true}.peerOf(peer, []term{{key{of: ownNamespace}, present}}).peers)
	}
	if len(r.Peers) == 0 {
		peers = Anyone()
	}
	if len(r.Ports) == 0 {
		return Between(peers, AllPorts())
	}
	for _, port := range r.Ports {
		name, named := PortName(port)
		if !named {
			all = all.Union(Between(peers, PortsOf(port)))
			continue
		}
		for _, onAny := range Between(peers, Ports{numbers: everyPort(Protocol(port))}).set.regions {
			all.set.regions = append(all.set.regions, region{box: onAny.narrowed(key{portName, name}, present)})
		}
	}
	return all
}
