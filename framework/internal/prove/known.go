package prove

import (
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// acceptance returns the reason of the known issue that accepts a cell as it ended, if one does.
func (p Prover) acceptance(planned plan.Cell, cell result.Cell) string {
	for _, issue := range p.Known {
		accepts := issue.Accepts
		if accepts == nil || accepts.Says != "" || accepts.Inconclusive != (cell.Verdict == result.Inconclusive) || !opening.IsOf(cell.Rule, accepts.Policy) {
			continue
		}
		covers := func(path plan.Path) bool {
			return path.CoversEgress(planned.From, planned.To[0], planned.Port) || path.CoversIngress(planned.From, planned.To[0], planned.Port)
		}
		if len(accepts.To) == 0 || slices.ContainsFunc(acceptedPaths(p.Contract, accepts), covers) {
			return issue.Reason
		}
	}
	return ""
}

// acceptedGrants returns the excesses of a pod that known issues accept.
func (p Prover) acceptedGrants(world opening.World, pod *party.Member) (grants []opening.Grant) {
	for _, issue := range p.Known {
		accepts := issue.Accepts
		if accepts == nil || accepts.Says != "" || accepts.Inconclusive {
			continue
		}
		grant := opening.Grant{Standing: result.Excess, Known: issue.Reason, Policy: accepts.Policy}
		if len(accepts.To) > 0 {
			for _, leg := range opening.Legs(pod, acceptedPaths(p.Contract, accepts)...) {
				grants = append(grants, world.Along(leg, grant))
			}
			continue
		}
		for _, direction := range netpol.Directions {
			grant.Direction, grant.Traffic = direction, netpol.Between(netpol.Anyone(), netpol.AllPorts())
			grants = append(grants, grant)
		}
	}
	return grants
}

func acceptedPaths(of *contract.Contract, accepts *contract.Acceptance) []plan.Path {
	return plan.Resolve(of, "", contract.Path{From: accepts.From, To: accepts.To, Ports: accepts.Ports})
}
