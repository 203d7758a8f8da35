package prove

import (
	"context"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// granter returns what a pod is granted, where policies are read for a plugin.
type granter func(opening.World, *party.Member, netpol.Plugin) []opening.Grant

// departure is how the same policies would fare against the contract on another plugin.
type departure struct {
	policies netpol.Policies
	// opens is what would be an excess there and is closed here. closes is what is allowed and open here, and closed there.
	opens, closes []opening.Part
}

func (p Prover) departureOf(
	other, own netpol.Policies, world opening.World, pods []*party.Member, directions []networkingv1.PolicyType, grants granter,
) departure {
	d := departure{policies: other}
	beyond := func(a, b netpol.Policies, pod *party.Member) []netpol.Opening {
		return slices.DeleteFunc(a.Beyond(b, pod.Endpoint), func(one netpol.Opening) bool { return !slices.Contains(directions, one.Direction) })
	}
	for _, pod := range party.Present(pods) {
		granted := grants(world, pod, other.Plugin())
		for _, part := range opening.Subtract(pod, beyond(other, own, pod), slices.Concat(granted, p.acceptedGrants(world, pod))) {
			if part.Standing == result.Excess && part.Known == "" {
				d.opens = withPart(d.opens, part)
			}
		}
		for _, lost := range beyond(own, other, pod) {
			for _, part := range opening.Allowed(pod, lost, granted) {
				d.closes = withPart(d.closes, part)
			}
		}
	}
	return d
}

// lines describes each difference.
func (d departure) lines() (lines []string) {
	say := func(parts []opening.Part, how string) {
		for _, part := range parts {
			by := "no policy would isolate it"
			if part.Rule != nil {
				by = part.Rule.String()
			}
			lines = append(lines, fmt.Sprintf("on %s, %s would %s on %s, %s %s (%s)",
				d.policies.Plugin().Name, part.Party, how, part.PortsAndFamily(), netpol.Preposition(part.Way), part.Peers, by))
		}
	}
	say(d.opens, "also be open")
	say(d.closes, "not be open")
	return lines
}

// elsewhere adds to a result where it would differ on another plugin. If the cluster's own is unknown, it may be that one.
func (p Prover) elsewhere(ctx context.Context, judged *Result, world opening.World, departures []departure) error {
	var said departure
	for _, d := range departures {
		if d.policies.Plugin().Variant {
			d.opens, d.closes = without(d.opens, said.opens), without(d.closes, said.closes)
		}
		said.opens, said.closes = append(said.opens, d.opens...), append(said.closes, d.closes...)
		if p.Plugin.Unknown && p.Observer.WhyNoPackets() == "" {
			found, err := p.ruleOut(ctx, world, d)
			judged.Openings = append(judged.Openings, found...)
			if err != nil {
				return err
			}
		}
		judged.Notes = append(judged.Notes, d.lines()...)
	}
	return nil
}

func without(parts, others []opening.Part) []opening.Part {
	return slices.DeleteFunc(parts, func(part opening.Part) bool { return hasPart(others, part) })
}

// ruleOut sends a witness through each excess that another plugin would have. One that gets through is a failure. If none does
// and one is denied, this is not that plugin. Otherwise the rest are inconclusive, but for a variant's, which are only noted.
func (p Prover) ruleOut(ctx context.Context, world opening.World, d departure) (found []result.Opening, err error) {
	parts := slices.Clone(d.opens)
	err = p.confirm(ctx, world, d.policies, parts)
	was := func(verdict result.Verdict) func(opening.Part) bool {
		return func(part opening.Part) bool { return part.Witness != nil && part.Witness.Verdict == verdict }
	}
	ruledOut := slices.ContainsFunc(parts, was(result.Denied)) && !slices.ContainsFunc(parts, was(result.Allowed))
	for _, part := range parts {
		if ruledOut || was(result.Denied)(part) || d.policies.Plugin().Variant && !was(result.Allowed)(part) {
			continue
		}
		if !was(result.Allowed)(part) {
			part.Standing, part.Fix = result.Undecided, ""
			part.Reason = fmt.Sprintf("it is open on %s, which this cluster may run: name its plugin with --plugin (%s)", d.policies.Plugin().Name, part.Reason)
		}
		found = append(found, part.Opening)
	}
	return found, err
}
