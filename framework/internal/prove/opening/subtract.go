package opening

import (
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
)

const longestDescription = 100

// Part is the traffic of one opening that has one standing.
type Part struct {
	result.Opening
	Pod     *party.Member
	Way     networkingv1.PolicyType
	Traffic netpol.Traffic
}

// Subtract sets each of a pod's openings against the grants, in their order. What no grant covers is an excess.
func Subtract(pod *party.Member, openings []netpol.Opening, grants []Grant) (parts []Part) {
	for _, opening := range openings {
		parts = append(parts, divide(pod, opening, slices.DeleteFunc(slices.Clone(grants), func(grant Grant) bool {
			return grant.Direction != opening.Direction || !IsOf(opening.Rule, grant.Policy) || grant.Widened && opening.Traffic.IsByName()
		}))...)
	}
	return parts
}

// divide keeps an opening whole if it is within the contract, and otherwise returns just the parts that are not.
func divide(pod *party.Member, opening netpol.Opening, grants []Grant) (beyond []Part) {
	if at := slices.IndexFunc(grants, func(grant Grant) bool { return grant.isWithin() && opening.Traffic.Minus(grant.Traffic).Empty() }); at >= 0 {
		return []Part{partOf(pod, opening, opening.Traffic, grants[at])}
	}
	rest, last := opening.Traffic, Grant{}
	for _, grant := range grants {
		// A rule that goes beyond all that a party may be is an excess as a whole.
		if grant.Standing == result.Undecided && !rest.Minus(guessed(grants)).Empty() {
			continue
		}
		covered := rest.Intersect(grant.Traffic)
		if covered.Empty() {
			continue
		}
		rest, last = rest.Minus(grant.Traffic), grant
		if !grant.isWithin() {
			beyond = append(beyond, partOf(pod, opening, covered, grant))
		}
	}
	if !rest.Empty() {
		return append(beyond, partOf(pod, opening, rest, Grant{Standing: result.Excess}))
	}
	if len(beyond) == 0 && last.Standing != "" {
		return []Part{partOf(pod, opening, opening.Traffic, last)}
	}
	return beyond
}

// Allowed returns the parts of an opening that the contract wants open.
func Allowed(pod *party.Member, opening netpol.Opening, grants []Grant) (parts []Part) {
	for _, grant := range grants {
		if grant.Standing != result.Granted || grant.Direction != opening.Direction {
			continue
		}
		if wanted := opening.Traffic.Intersect(grant.Traffic); !wanted.Empty() {
			parts = append(parts, partOf(pod, opening, wanted, grant))
		}
	}
	return parts
}

func guessed(grants []Grant) (all netpol.Traffic) {
	for _, grant := range grants {
		if grant.Standing == result.Undecided {
			all = all.Union(grant.Traffic)
		}
	}
	return all
}

// IsOf reports whether a rule is of the named policy. No name stands for any.
func IsOf(rule *result.Rule, policy contract.Name) bool {
	key := policy.Key()
	return policy == "" || (rule != nil && rule.Policy.Name == key.Name && (key.Namespace == "" || rule.Policy.Namespace == key.Namespace))
}

func partOf(pod *party.Member, whole netpol.Opening, traffic netpol.Traffic, grant Grant) Part {
	part := Part{Pod: pod, Way: whole.Direction, Traffic: traffic, Opening: result.Opening{
		Party: pod.Party, Direction: strings.ToLower(string(whole.Direction)), Rule: whole.Rule, Proof: result.Computed,
		Standing: grant.Standing, Path: grant.Path, Reason: grant.Reason, Known: grant.Known,
	}}
	if err := traffic.Err(); err != nil {
		part.Standing, part.Reason, part.Known, traffic = result.Undecided, err.Error(), "", whole.Traffic
	}
	part.Whole.Peers, part.Whole.Ports = whole.Traffic.Describe()
	if anywhere := whole.Traffic.PeersAnywhere(pod.Endpoint); anywhere != part.Whole.Peers {
		part.PeersAnywhere = anywhere
	}
	// A wide rule less many allowances is best called by the rule's own words.
	if part.Peers, part.Ports = traffic.Describe(); len(part.Peers)+len(part.Ports) > longestDescription {
		part.Peers, part.Ports = part.Whole.Peers, part.Whole.Ports
	}
	if pod.Endpoint.Stack() == netpol.DualStack {
		part.Family = string(traffic.OnlyFamily())
	}
	if part.Standing == result.Excess {
		part.Fix = fixFor(part)
	}
	return part
}

func fixFor(part Part) string {
	switch {
	case part.Pod.Unrestrictable():
		return fmt.Sprintf("take hostNetwork out of the pods of %s: no policy applies to them", part.Party)
	case part.Rule == nil:
		return fmt.Sprintf("add a NetworkPolicy that selects the pods of %s and has the policy type %s", part.Party, part.Way)
	default:
		return fmt.Sprintf("narrow or remove %s; if the traffic is meant, add it to the contract", part.Rule)
	}
}
