package opening

import (
	"fmt"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// Part is the traffic of one opening that has one standing.
type Part struct {
	result.Opening
	Pod     *party.Member
	Way     networkingv1.PolicyType
	Traffic netpol.Traffic
}

// Subtract divides a pod's openings among the grants, in their order. What no grant covers is an excess.
func Subtract(pod *party.Member, openings []netpol.Opening, grants []Grant) (parts []Part) {
	for _, opening := range openings {
		rest := opening.Traffic
		for _, grant := range grants {
			if grant.Direction != opening.Direction || !IsOf(opening.Rule, grant.Policy) {
				continue
			}
			// A rule that goes beyond all that a party may be is an excess as a whole.
			if grant.Standing == result.Undecided && !rest.Minus(guessed(grants, opening.Direction)).Empty() {
				continue
			}
			if covered := rest.Intersect(grant.Traffic); !covered.Empty() {
				parts = append(parts, partOf(pod, opening, covered, grant))
				rest = rest.Minus(grant.Traffic)
			}
		}
		if !rest.Empty() {
			parts = append(parts, partOf(pod, opening, rest, Grant{Standing: result.Excess}))
		}
	}
	return parts
}

func guessed(grants []Grant, direction networkingv1.PolicyType) (all netpol.Traffic) {
	for _, grant := range grants {
		if grant.Standing == result.Undecided && grant.Direction == direction {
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
	part.Peers, part.Ports = traffic.Describe()
	part.Whole.Peers, part.Whole.Ports = whole.Traffic.Describe()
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
