package draft

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// rolePath is a call that a workload may make to a role or, if it has a port, take from one.
type rolePath struct {
	pod      netpol.Endpoint
	from, to string
	port     contract.Port
}

// isOpen reports whether some policies let the path through with all that plays its role on a platform.
func (p rolePath) isOpen(policies netpol.Policies, on platform.Platform) bool {
	if p.port != (contract.Port{}) {
		return !slices.ContainsFunc(party.Calling(on, p.from), func(peer platform.Peer) bool {
			return peer.Place == platform.Unknown || !policies.Decide(peer.Endpoint(), p.pod, p.port.Number, p.port.Protocol).Ingress.Allowed
		})
	}
	return !slices.ContainsFunc(party.Called(on, p.to), func(peer platform.Peer) bool {
		return peer.Place == platform.Unknown || slices.ContainsFunc(party.PortsOf(peer), func(port contract.Port) bool {
			return !policies.Decide(p.pod, peer.Endpoint(), port.Number, port.Protocol).Egress.Allowed
		})
	})
}

// rolePaths lists those that a restricted workload could have, in the directions that its policies isolate.
func (d *Draft) rolePaths(ctx context.Context, reader client.Reader, r *candidate) (paths []rolePath, err error) {
	if _, isOpen := d.Unjudged[r.party+"-egress"]; !isOpen {
		paths = []rolePath{{pod: r.Endpoint, from: r.party, to: contract.APIServer}, {pod: r.Endpoint, from: r.party, to: contract.DNS}}
	}
	if _, isOpen := d.Unjudged[r.party+"-ingress"]; isOpen {
		return paths, nil
	}
	hooks, err := apihook.All(ctx, reader)
	for _, hook := range hooks {
		// A Service that the dump lacks has no ports.
		var service corev1.Service
		_ = reader.Get(ctx, hook.Service, &service)
		for _, route := range routesOf([]corev1.Service{service}, r) {
			if route.serves(hook) {
				paths = append(paths, rolePath{r.Endpoint, contract.APIServer, r.party, route.port})
			}
		}
	}
	return paths, kube.IgnoreNotCollected(err)
}

// onPlatformsThatWork returns the draft with roles, for the platforms where the policies open those and `policies` can meet it.
// Where there is none, the rules stay as they were copied. What cannot be met even so makes it incomplete.
func (d *Draft) onPlatformsThatWork(ctx context.Context, paths []rolePath, policies netpol.Policies, wanted []string, unmet Unmet) *Draft {
	problemsOf := func(version *Draft) []string {
		read, mistakes := version.parsed()
		if read == nil {
			return mistakes
		}
		for _, name := range read.RestrictedParties() {
			if problems := unmet(ctx, partOf(*read, name)); len(problems) > 0 {
				return problems
			}
		}
		return nil
	}
	paths, listed := d.openRoles(paths, policies, wanted)
	chosen := d.withRoles(paths, listed...)
	problems := problemsOf(chosen)
	if len(problems) > 0 && len(listed) > 0 {
		var kept []string
		for _, id := range listed {
			if there := problemsOf(d.withRoles(paths, append(slices.Clone(kept), id)...)); len(there) > 0 {
				d.Remarkf("NOT LISTED: %s, where no policies meet all these paths: %s.", id, there[0])
			} else {
				kept = append(kept, id)
			}
		}
		chosen = d.withRoles(paths, kept...)
		problems = problemsOf(chosen)
	}
	// With no list, a contract that names OpenShift's namespaces is for OpenShift, where no port's name is resolved.
	if implied := chosen.Platform().ID; len(problems) > 0 && implied != platform.Kubernetes {
		if plain := d.withRoles(nil, string(platform.Kubernetes)); len(problemsOf(plain)) == 0 {
			plain.Remarkf("The rules are only copied, and are for kubernetes. To list %s in its place, mend this: %s.", implied, problems[0])
			return plain
		}
	}
	for _, problem := range problems {
		chosen.Lackf("no policies meet it exactly: %s", problem)
	}
	return chosen
}

// partOf leaves out the other restricted parties, since to try every pair takes minutes on a large dump.
// No path of a draft joins two, and noteOverlaps has compared their pods. The platforms and the roles stay those of the whole.
func partOf(whole contract.Contract, name string) *contract.Contract {
	part := whole
	part.Parties, part.Allow, part.Unjudged = maps.Clone(whole.Parties), maps.Clone(whole.Allow), maps.Clone(whole.Unjudged)
	maps.DeleteFunc(part.Parties, func(other string, party contract.Party) bool { return party.Restricted && other != name })
	isOfAnotherParty := func(_ string, path contract.Path) bool { return path.From[0] != name && path.To[0] != name }
	maps.DeleteFunc(part.Allow, isOfAnotherParty)
	maps.DeleteFunc(part.Unjudged, isOfAnotherParty)
	part.Groups = map[string][]string{"the roles": slices.DeleteFunc(whole.Expand(contract.Everyone), func(one string) bool { return !whole.IsRole(one) })}
	if len(whole.Platforms) == 0 {
		part.Platforms = []string{string(whole.Platform().ID)}
	}
	return &part
}

// openRoles returns the paths that the policies open on some platform, and the wanted platforms on which they open them all, or else any others.
func (d *Draft) openRoles(paths []rolePath, policies netpol.Policies, wanted []string) (open []rolePath, listed []string) {
	paths = slices.DeleteFunc(paths, func(path rolePath) bool {
		return !slices.ContainsFunc(platform.All(), func(on platform.Platform) bool { return path.isOpen(policies, on) })
	})
	var holding []string
	for _, on := range platform.All() {
		at := slices.IndexFunc(paths, func(path rolePath) bool { return !path.isOpen(policies, on) })
		if at < 0 {
			holding = append(holding, string(on.ID))
		} else if slices.Contains(wanted, string(on.ID)) {
			d.Remarkf("NOT LISTED: %s, where the policies do not let %s call %s.", on.ID, paths[at].from, paths[at].to)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	if listed = slices.DeleteFunc(slices.Clone(wanted), func(id string) bool { return !slices.Contains(holding, id) }); len(listed) == 0 {
		return paths, holding
	}
	return paths, listed
}

// withRoles returns a copy that lists some platforms, and has the paths. With no platform, it returns the draft itself.
func (d *Draft) withRoles(paths []rolePath, platforms ...string) *Draft {
	if len(platforms) == 0 {
		return d
	}
	copied := *d
	copied.Platforms, copied.Allow, copied.Classes, copied.sources = platforms, maps.Clone(d.Allow), maps.Clone(d.Classes), maps.Clone(d.sources)
	for _, path := range paths {
		copied.allow(path.from, path.to, path.port, "the policies open it on each listed platform. That it is needed is not checked.")
	}
	copied.dropWhatRolesSay()
	return &copied
}

// dropWhatRolesSay removes each copied port that is open only to a role's own pods, and the classes that only it used.
// One that is open to more stays, since nothing shows that the role is all that it is for.
func (d *Draft) dropWhatRolesSay() {
	tolerated := plan.Tolerated(&d.Contract)
	exact := slices.DeleteFunc(slices.Clone(tolerated), func(path plan.Path) bool { return cmp.Or(path.From.Role, path.To.Role).Place != platform.InPods })
	for name, path := range d.Allow {
		if ends := slices.Concat(path.From, path.To); !slices.ContainsFunc(ends, d.IsRole) {
			copied := plan.Resolve(&d.Contract, name, path)[0]
			path.Ports = slices.DeleteFunc(slices.Clone(path.Ports), func(port contract.Port) bool { return isWithin(copied, port, exact) })
			for _, port := range path.Ports {
				if isWithin(copied, port, tolerated) {
					d.source("allow."+name, "Remove %s if it is only for the API server or DNS, which have their own paths.", port)
				}
			}
			d.Allow[name] = path
			if len(path.Ports) == 0 {
				delete(d.Allow, name)
			}
		}
	}
	var used []string
	for _, path := range slices.AppendSeq(slices.Collect(maps.Values(d.Allow)), maps.Values(d.Unjudged)) {
		used = append(used, slices.Concat(path.From, path.To)...)
	}
	maps.DeleteFunc(d.Classes, func(name string, _ contract.Class) bool { return !slices.Contains(used, name) })
}

// isWithin compares paths that have one party at one end, and only a set of peers at the other.
func isWithin(path plan.Path, port contract.Port, others []plan.Path) bool {
	rest := netpol.Between(path.From.Peers.Union(path.To.Peers), opening.PortSet(port))
	for _, other := range others {
		if slices.Equal(other.From.Parties, path.From.Parties) && slices.Equal(other.To.Parties, path.To.Parties) {
			for _, port := range other.Ports {
				rest = rest.Minus(netpol.Between(other.From.Peers.Union(other.To.Peers), opening.PortSet(port)))
			}
		}
	}
	return rest.Empty()
}
