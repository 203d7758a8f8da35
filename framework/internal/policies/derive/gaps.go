package derive

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// onEachSite gathers what a check finds on each platform, under each of its plugins, and says where.
func (s Set) onEachSite(check func(opening.World, netpol.Policies) []string) (found []string) {
	where := map[string][]platform.ID{}
	for _, on := range s.sites {
		for _, plugin := range on.plugins {
			for _, text := range check(on.World, s.As(plugin)) {
				where[text] = slices.Compact(append(where[text], on.id))
			}
		}
	}
	for _, text := range slices.Sorted(maps.Keys(where)) {
		if len(s.Platforms) > 0 {
			text = "on " + platform.InWords(where[text]) + ", " + text
		}
		found = append(found, text)
	}
	return found
}

// Closed computes which allowed connections between the contract's parties the policies stop, and on which platforms.
func (s Set) Closed() []string {
	return s.onEachSite(func(world opening.World, policies netpol.Policies) []string {
		return surprises(world, policies, result.Open)
	})
}

// gaps holds written policies to their contract, as an audit would.
func gaps(world opening.World, policies netpol.Policies) (found []string) {
	for _, pod := range world.Members.Of(world.Contract.RestrictedParties()...) {
		openings, unread := policies.Openings(pod.Endpoint)
		for _, policy := range unread {
			found = append(found, policy.String())
		}
		found = slices.Concat(found, remainders(world, pod, openings), closedClasses(world, pod, policies))
	}
	if len(found) == 0 {
		for _, text := range surprises(world, policies, result.Open, result.Closed) {
			found = append(found, text+", since no selector tells the parties apart as the contract does")
		}
	}
	return found
}

func remainders(world opening.World, pod *party.Member, openings []netpol.Opening) (found []string) {
	for _, part := range opening.Subtract(pod, openings, world.Grants(pod)) {
		if part.Standing != result.Granted && part.Standing != result.Tolerated {
			found = append(found, fmt.Sprintf("%s is also open on %s, %s %s, since no narrower rule carries its paths; if that will do, list it under unjudged",
				pod.Party, part.Ports, netpol.Preposition(part.Way), part.Peers))
		}
	}
	return found
}

// closedClasses finds what a plugin cannot select, such as pods by a label that it does not see.
func closedClasses(world opening.World, pod *party.Member, policies netpol.Policies) (found []string) {
	for _, leg := range opening.Legs(pod, plan.ResolveAll(world.Contract, world.Contract.Allow)...) {
		rest := leg.Far.Peers.Minus(netpol.AllNodes())
		for _, class := range leg.Far.Classes {
			if class.Host == "" {
				continue
			}
			rest = rest.Minus(netpol.Host(class.Host))
			if short := world.ToHost(leg, class.Host, policies); short.Cause != "" {
				found = append(found, fmt.Sprintf("allow.%s stays closed to the host %s: %s", leg.Name, class.Host, short.Cause))
			}
		}
		closed := leg.With(rest).Minus(policies.Open(pod.Endpoint, leg.Direction))
		peers, ports := closed.Describe()
		if !closed.Empty() {
			found = append(found,
				fmt.Sprintf("allow.%s stays closed on %s, %s %s, since the plugin cannot select that",
					leg.Name, ports, netpol.Preposition(leg.Direction), peers))
		}
	}
	return found
}

// surprises finds, for each pair of parties, a connection that has one of some expectations and goes against it.
func surprises(world opening.World, policies netpol.Policies, among ...result.Expectation) (found []string) {
	everyone := []string{contract.Everyone}
	all := plan.Selection{From: everyone, To: everyone, Ports: []contract.Port{contract.TCP(1)}}
	for _, path := range plan.ResolveAll(world.Contract, world.Contract.Allow) {
		all.Ports = append(all.Ports, path.Ports...)
	}
	slices.SortFunc(all.Ports, contract.Port.Compare)
	told := map[[2]string]bool{}
	for _, cell := range plan.Cells(world.Contract, world.Members, all) {
		from, to := cell.From, cell.To[0]
		if pair := [2]string{from.Party, to.Party}; slices.Contains(among, cell.Expected) && !told[pair] {
			decision := policies.Decide(from.Endpoint, to.Endpoint, cell.Port.Number, cell.Port.Protocol)
			if told[pair] = decision.Allowed != (cell.Expected == result.Open); told[pair] {
				found = append(found, fmt.Sprintf("%s -> %s %s is %s", from.Party, to.Party, cell.Port, decision))
			}
		}
	}
	return found
}
