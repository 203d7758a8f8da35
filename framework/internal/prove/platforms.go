package prove

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Platforms computes how the subject's policies would fare on each of some platforms. It sends no packet.
// The manifests are those that the subject was installed from, if they are known.
func (p Prover) Platforms(ctx context.Context, manifests kube.Objects, platforms ...platform.Platform) (rows []result.Platform) {
	subject, err := p.readSubject(ctx, manifests)
	for _, on := range platforms {
		row := result.Platform{Suite: p.Contract.Name, ID: string(on.ID), Listed: p.Contract.Lists(on.ID)}
		switch {
		case err == nil:
			p.forecastOn(on, subject, &row).compute()
		case row.Listed:
			row.Unknowns = []result.Problem{{Path: "the subject could not be read", Cause: err.Error()}}
		default:
			// Nobody asked about this platform, and there is nothing to tell.
			continue
		}
		rows = append(rows, row)
	}
	return rows
}

// forecast fills in the row of one platform.
type forecast struct {
	// Prover has the contract with its roles played by that platform.
	Prover
	installedSubject
	// isHere is set for the platform of the cluster or dump. Its addresses and labels mean nothing on any other.
	isHere bool
	row    *result.Platform
}

func (p Prover) forecastOn(on platform.Platform, subject installedSubject, row *result.Platform) forecast {
	// A cluster that is only taken for a platform cannot vouch for it with an API server of another sort.
	found := p.Contract.Platform()
	f := forecast{Prover: p, installedSubject: subject, isHere: on.ID == found.ID && on.APIServer[0].Place == found.APIServer[0].Place, row: row}
	if f.isHere {
		return f
	}
	f.Contract = p.Contract.PlayedBy(on)
	f.world.Contract, f.world.Members = f.Contract, maps.Clone(subject.world.Members)
	for name := range f.world.Members {
		if f.Contract.IsRole(name) {
			f.world.Members[name] = f.imagined(name)
		}
	}
	return f
}

func (f forecast) imagined(role string) []*party.Member {
	return party.Directory{Contract: f.Contract}.Imagined(role, f.Plugin.Site.Stack)
}

func (f forecast) compute() {
	needs := f.needs()
	if len(needs) == 0 && !f.Contract.HasRoles() {
		f.unknown(result.Problem{Path: "what the subject needs", Cause: "no path, webhook or workload shows any"}, netpol.Plugin{})
	}
	for _, plugin := range f.Contract.Platform().Plugins {
		policies := f.policies.EnforcedBy(plugin.At(f.policies.Plugin().Site))
		portable := policies
		if !f.isHere {
			portable = f.policies.EnforcedBy(plugin.At(netpol.Site{Stack: f.Plugin.Site.Stack}))
		}
		for _, one := range needs {
			f.checkOpen(one, portable)
		}
		for _, pod := range f.world.Members.Of(f.Contract.RestrictedParties()...) {
			f.checkNoExcess(pod, policies)
		}
	}
}

// checkNoExcess holds a contract without roles only to what the plugin adds: it could not allow what other platforms need.
func (f forecast) checkNoExcess(pod *party.Member, policies netpol.Policies) {
	plugin := policies.Plugin()
	if pod.Absent != "" {
		f.unknown(result.Problem{Path: pod.Party, Cause: pod.Absent}, netpol.Plugin{})
		return
	}
	openings, unread := policies.Openings(pod.Endpoint)
	for _, policy := range unread {
		f.unknown(result.Problem{Path: "what is open on " + pod.Party, Cause: policy.String()}, plugin)
	}
	if !f.Contract.HasRoles() {
		openings = policies.Beyond(f.policies, pod.Endpoint)
	}
	grants := slices.Concat(f.world.Grants(pod), f.acceptedGrants(f.world, pod), f.unseenNamespaces(pod), f.unknownPeers(pod))
	for _, part := range opening.Subtract(pod, openings, grants) {
		problem := result.Problem{
			Path:  fmt.Sprintf("%s is open on %s, %s %s", pod.Party, part.Whole.Ports, netpol.Preposition(part.Way), part.Whole.Peers),
			Cause: "no policy that is enforced there isolates its " + part.Direction, Fix: part.Fix, Known: part.Known,
		}
		if part.Rule != nil {
			problem.Cause = fmt.Sprintf("%s opens more than the contract allows", part.Rule)
		}
		switch {
		case part.Standing == result.Undecided:
			problem.Cause = part.Reason
			f.unknown(problem, plugin)
		case part.Standing == result.Excess && (part.Rule != nil || len(unread) == 0):
			f.broken(problem, plugin)
		}
	}
}

// unknownPeers returns the traffic that may be that of a role of which the platform's table knows nothing.
func (f forecast) unknownPeers(pod *party.Member) (grants []opening.Grant) {
	for _, one := range f.contractsNeeds(pod) {
		if role := one.Far.Role; role != nil && role.Place == platform.Unknown {
			grants = append(grants, opening.Grant{
				Direction: one.Direction, Traffic: one.withAnyone(), Standing: result.Undecided, Reason: "it may be needed for " + role.Name,
			})
		}
	}
	return grants
}

func (f forecast) broken(problem result.Problem, plugin netpol.Plugin) {
	f.row.Breaks = withProblem(f.row.Breaks, problem, plugin)
}

func (f forecast) unknown(problem result.Problem, plugin netpol.Plugin) {
	f.row.Unknowns = withProblem(f.row.Unknowns, problem, plugin)
}

// withProblem says once what several replicas or plugins have.
func withProblem(all []result.Problem, problem result.Problem, plugin netpol.Plugin) []result.Problem {
	at := slices.IndexFunc(all, func(other result.Problem) bool {
		return other.Path == problem.Path && other.Fix == problem.Fix && other.Known == problem.Known
	})
	if at < 0 {
		at, all = len(all), append(all, problem)
	}
	if plugin.Name != "" && !slices.Contains(all[at].Plugins, plugin.Name) {
		all[at].Plugins = append(all[at].Plugins, plugin.Name)
	}
	return all
}

// peersOf returns the members at a need's far end, as the platform would have them.
func (f forecast) peersOf(one requirement) (peers []*party.Member) {
	if one.Far.Role != nil {
		for _, member := range f.playing(one.Far) {
			peers = append(peers, member.AtKnownAddresses()...)
		}
		return peers
	}
	for _, member := range f.world.Members.Of(one.Far.Parties...) {
		_, untried := plan.WhyNotTried(one.ends(member))
		// In a contract without roles, the nodes stand for the API server, which is among the evident needs.
		if untried != "" || member.OnlyDenials || member.IsOfAnotherInstance(one.Pod) ||
			member.Part != nil || member.Kind == party.Node && !f.Contract.HasRoles() {
			continue
		}
		if !f.isHere && member.Kind != party.OutsideHost {
			member = withAddresses(member)
		}
		peers = append(peers, member)
	}
	return peers
}

func (f forecast) playing(side plan.Side) []*party.Member {
	role := side.Parties[0]
	isOther := func(member *party.Member) bool { return !side.Names(member) || member.Absent != "" }
	if found := slices.DeleteFunc(slices.Clone(f.world.Members[role]), isOther); len(found) > 0 {
		return found
	}
	members := slices.DeleteFunc(f.imagined(role), isOther)
	if !f.isHere || len(members) == 0 {
		return members
	}
	member := members[0]
	for _, namespace := range f.world.Namespaces {
		if namespace.Name == member.Endpoint.Namespace {
			member.Endpoint.NamespaceLabels = namespace.Labels
		}
	}
	if role == contract.APIServer && member.Endpoint.APIServer && len(f.apiServers) > 0 {
		return []*party.Member{withAddresses(member, f.apiServers[0].Address.String())}
	}
	return members
}

// withAddresses returns a member with just the given addresses.
func withAddresses(member *party.Member, addresses ...string) *party.Member {
	moved := *member
	moved.Endpoint.Assumed = member.Endpoint.Stack()
	moved.Endpoint.IP, moved.Endpoint.OtherIP = netip.Addr{}, netip.Addr{}
	moved.Endpoint = moved.Endpoint.WithAddresses(addresses...)
	return &moved
}
