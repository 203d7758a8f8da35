package policies

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// hostsUsed is what the restricted pods asked of hosts outside. A standard rule lets a call to any name through, so drops would not show it.
type hostsUsed struct {
	contract *contract.Contract
	policies derive.Set
	lookups  []names.Lookup
	calls    []flows.Connection
	// callsUnseen is set where there is no Hubble.
	callsUnseen bool
}

// judge fails on a call that the contract lacks. It returns the names that were only looked up, and that the contract lacks too.
func (u hostsUsed) judge(spec *result.Spec, missing error) (uncalled []string, failure error) {
	var lacking, called []string
	added := additionsTo(u.contract, u.policies)
	for _, call := range u.calls {
		party := u.policies.PartyOf(call.From.Pod)
		if party != "" && call.To.Host != "" && !u.mayCall(party, call.To.Endpoint, opening.PortSet(call.Port)) {
			lacking, called = append(lacking, fmt.Sprintf("%s -> %s %s", party, call.To.Host, call.Port)), append(called, call.To.Host)
			added.allow(call)
		}
	}
	for _, lookup := range u.lookups {
		asker, host := u.policies.PartyOf(lookup.Pod), netpol.Endpoint{External: true, Host: lookup.Name}
		if lookup.Pod == nil && !slices.Contains(u.contract.Hosts(), lookup.Name) {
			asker = "a pod that could not be identified"
		}
		line := fmt.Sprintf("%s looked up %s, to which the contract has no path", asker, lookup.Name)
		switch {
		case asker == "" || slices.Contains(called, lookup.Name) || u.mayCall(asker, host, netpol.AllPorts()):
		case u.callsUnseen:
			addGap(spec, line+", and without Hubble it is not known whether it called it")
		default:
			spec.Evidence.Warnings, uncalled = prose.Distinct(append(spec.Evidence.Warnings, line)), append(uncalled, lookup.Name)
		}
	}
	if missing != nil {
		addGap(spec, "lookups or calls may have been missed: "+missing.Error())
	}
	if len(lacking) > 0 {
		failure = added.failure("the contract has no path for these calls:\n" + strings.Join(prose.Distinct(lacking), "\n"))
	}
	return prose.Distinct(uncalled), failure
}

// mayCall reports whether the contract allows a party a host on any of some ports, or leaves that unjudged.
func (u hostsUsed) mayCall(party string, host netpol.Endpoint, ports netpol.Ports) bool {
	isOutside := func(name string) bool { return u.contract.Parties[name].Outside }
	paths := slices.Concat(plan.ResolveAll(u.contract, u.contract.Allow), plan.ResolveAll(u.contract, u.contract.Unjudged))
	return slices.ContainsFunc(paths, func(path plan.Path) bool {
		listed := opening.Leg{Path: path}.With(netpol.Outside())
		return slices.Contains(path.From.Parties, party) && (path.To.Peers.Contains(host) || slices.ContainsFunc(path.To.Parties, isOutside)) &&
			!listed.Intersect(netpol.Between(netpol.Outside(), ports)).Empty()
	})
}
