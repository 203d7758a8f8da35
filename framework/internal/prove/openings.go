package prove

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Openings sets the openings of every restricted pod against the contract, and tries each excess with a packet.
func (p Prover) Openings(ctx context.Context) (Result, error) {
	return p.openings(ctx, p.Contract.RestrictedParties(), netpol.Directions, func(world opening.World, pod *party.Member, _ netpol.Plugin) []opening.Grant {
		return world.Grants(pod)
	})
}

// EgressOpenings is Openings for the egress of one party, where some rules take the place of the contract's paths.
func (p Prover) EgressOpenings(ctx context.Context, name string, rules []networkingv1.NetworkPolicyEgressRule) (Result, error) {
	egress := []networkingv1.PolicyType{networkingv1.PolicyTypeEgress}
	return p.openings(ctx, []string{name}, egress, func(_ opening.World, pod *party.Member, plugin netpol.Plugin) []opening.Grant {
		wanted := netpol.Of(plugin, &networkingv1.NetworkPolicy{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Endpoint.Namespace, Name: "wanted"},
			Spec:       networkingv1.NetworkPolicySpec{PolicyTypes: egress, Egress: rules},
		})
		onPodNetwork := pod.Endpoint
		onPodNetwork.HostNetwork = false
		return []opening.Grant{{Direction: egress[0], Standing: result.Granted, Traffic: wanted.Open(onPodNetwork, egress[0])}}
	})
}

func (p Prover) openings(ctx context.Context, parties []string, directions []networkingv1.PolicyType, grants granter) (judged Result, err error) {
	world, policies, err := p.survey(ctx)
	if err != nil {
		return judged, err
	}
	judged.Surveyed = true
	var parts []opening.Part
	for _, pod := range world.Members.Of(parties...) {
		if pod.Absent != "" {
			judged.Gaps = append(judged.Gaps, pod.Absent)
			continue
		}
		judged.describe(pod)
		openings, unread := policies.Openings(pod.Endpoint)
		for _, policy := range unread {
			judged.addGap(policy.String())
		}
		if slices.Contains(directions, networkingv1.PolicyTypeIngress) &&
			!slices.ContainsFunc(judged.Openings, func(one result.Opening) bool { return one.Party == pod.Party }) {
			judged.Openings = append(judged.Openings, fromItsOwnNode(pod))
		}
		openings = slices.DeleteFunc(openings, func(one netpol.Opening) bool { return !slices.Contains(directions, one.Direction) })
		granted := slices.Concat(grants(world, pod, policies.Plugin()), p.acceptedGrants(world, pod), p.unseenNamespaces(pod))
		for _, one := range openings {
			judged.addGap(world.MayOpenNodes(pod, one, granted))
		}
		for _, part := range opening.Subtract(pod, openings, granted) {
			parts = withPart(parts, part)
		}
	}
	err = p.confirm(ctx, world, policies, parts)
	for _, part := range parts {
		if part.Pod.Origin != "" {
			part.Opening.Pod = part.Pod.Name + ", " + part.Pod.Origin
		}
		judged.Openings = append(judged.Openings, part.Opening)
	}
	if err != nil {
		return judged, err
	}
	if slices.Contains(directions, networkingv1.PolicyTypeIngress) {
		throughNodes, err := p.entrances(ctx, world, policies)
		judged = judged.And(throughNodes)
		if err != nil {
			return judged, err
		}
	}
	var departures []departure
	for _, other := range policies.Elsewhere() {
		departures = append(departures, p.departureOf(other, policies, world, world.Members.Of(parties...), directions, grants))
	}
	err = p.elsewhere(ctx, &judged, world, departures)
	return judged, err
}

// withPart adds a part that is new. Replicas mostly have the same openings, but a label can set one apart.
func withPart(parts []opening.Part, part opening.Part) []opening.Part {
	if hasPart(parts, part) {
		return parts
	}
	return append(parts, part)
}

func hasPart(parts []opening.Part, part opening.Part) bool {
	return slices.ContainsFunc(parts, func(other opening.Part) bool { return reflect.DeepEqual(part.Opening, other.Opening) })
}

func fromItsOwnNode(pod *party.Member) result.Opening {
	return result.Opening{
		Party: pod.Party, Direction: "ingress", Peers: "its own node", Ports: "every port", Standing: result.Tolerated, Proof: result.Computed,
		Reason: "Kubernetes always lets a node reach its own pods",
	}
}

func hasUnread(policies netpol.Policies, pod *party.Member) bool {
	_, unread := policies.Openings(pod.Endpoint)
	return len(unread) > 0
}

// confirm tries each excess that no known issue accepts. A witness that is denied never clears it.
func (p Prover) confirm(ctx context.Context, world opening.World, policies netpol.Policies, parts []opening.Part) error {
	var claims []*claim
	var excesses []*opening.Part
	for i, part := range parts {
		if part.Standing == result.Excess && part.Known == "" {
			claims, excesses = append(claims, &claim{pod: part.Pod, direction: part.Way, traffic: part.Traffic}), append(excesses, &parts[i])
		}
	}
	err := p.try(ctx, world, policies, claims)
	for i, part := range excesses {
		switch witness := claims[i].seen; {
		case witness == nil && part.Rule == nil && hasUnread(policies, part.Pod):
			part.Standing, part.Reason = result.Undecided, "a policy that could not be read may isolate it"
		case witness == nil:
			part.Reason = claims[i].whyNoPacket
		case witness.Verdict == result.Allowed:
			witness.Expected, witness.Rule = result.Closed, part.Rule
			part.Proof, part.Witness = witness.Proof, witness
		default:
			part.Standing, part.Witness = result.Undecided, witness
			part.Reason = fmt.Sprintf("by the policies it is open, and its witness %s -> %s %s was %s %s",
				witness.From.Name, witness.To.Name, witness.PortAndFamily(), witness.Verdict, witness.Reason)
		}
	}
	return err
}
