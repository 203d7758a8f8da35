// Package plan turns a contract into cells to probe, each with what is expected of it. It touches no cluster.
package plan

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Selection picks cells.
type Selection struct {
	From, To []string
	Ports    []contract.Port
	// OnlyClosed leaves out what is expected to be open.
	OnlyClosed bool
	// Instead, when set, replaces the contract's allowances and unjudged paths.
	Instead *[]contract.Path
}

// Cell is one connection to try.
type Cell struct {
	From *party.Member
	// To has one member or, for a Service, all those that it may pick.
	To       []*party.Member
	Port     contract.Port
	Service  *contract.Service
	Via      *Via
	Expected result.Expectation
	// Reason says why the cell is unjudged, and Limit whether that is so by a stated limit and not by the contract.
	Reason string
	Limit  result.Limit
	// Allowance names the contract's path that wants the cell open, even if it cannot be tried.
	Allowance string
	// Guarded is the direction in which the subject's policies decide, where only one end is restricted.
	Guarded string
}

// Via is a node's port that is dialled in place of the target's address.
type Via struct {
	Node    string
	Address netip.AddrPort
}

// Between returns a cell with no expectation yet.
func Between(of *contract.Contract, from, to *party.Member, port contract.Port) Cell {
	cell := Cell{From: from, To: []*party.Member{to}, Port: port}
	switch egress, ingress := of.Parties[from.Party].Restricted, of.Parties[to.Party].Restricted; {
	case egress && !ingress:
		cell.Guarded = "egress"
	case ingress && !egress:
		cell.Guarded = "ingress"
	}
	return cell
}

// CanBeSent reports whether a packet can try the cell. The agent speaks no SCTP, and a pod on the host network has its node's ports.
func (c Cell) CanBeSent() bool {
	from, to := c.From, c.To[0]
	return c.Port.Single() && !from.Unrestrictable() && !to.Unrestrictable() && !c.OfTemplate() &&
		from.CanSend() && from.MayCall(to) && to.MayBeDialledOn(c.Port)
}

// OfTemplate reports whether an end is a pod that does not run.
func (c Cell) OfTemplate() bool {
	return c.From.Kind == party.Template || c.To[0].Kind == party.Template
}

// Result returns the cell as it is reported, with no verdict yet.
func (c Cell) Result() result.Cell {
	cell := result.Cell{From: c.From.End, To: c.To[0].End, Port: c.Port.String(), Expected: c.Expected, Reason: c.Reason, Limit: c.Limit}
	cell.Family = string(netpol.NameOfFamily(c.From.Endpoint, c.To[0].Endpoint))
	if c.Service != nil {
		cell.Service = string(c.Service.Name)
		cell.To = result.End{Party: c.To[0].Party, Name: cell.Service}
	}
	if c.Via != nil {
		cell.To = result.End{Party: c.To[0].Party, Name: fmt.Sprintf("%s:%d", c.Via.Node, c.Via.Address.Port()), Node: c.Via.Node}
	}
	return cell
}

// Parties returns the parties that selections involve.
func Parties(of *contract.Contract, selections ...Selection) []string {
	var names []string
	for _, selection := range selections {
		names = append(append(names, selection.From...), selection.To...)
	}
	return of.Expand(names...)
}

// Cells returns the distinct cells of the selections, by address and through each Service, over each family that both ends have.
func Cells(of *contract.Contract, members party.Members, selections ...Selection) []Cell {
	return append(cellsOver(corev1.IPv4Protocol, of, members, selections), cellsOver(corev1.IPv6Protocol, of, members, selections)...)
}

// talkOver puts two members that share no family under IPv4, so that their cells are listed as inconclusive.
func talkOver(family corev1.IPFamily, from, to *party.Member) bool {
	shared := netpol.SharedFamilies(from.Endpoint, to.Endpoint)
	return slices.Contains(shared, family) || len(shared) == 0 && family == corev1.IPv4Protocol
}

func cellsOver(family corev1.IPFamily, of *contract.Contract, members party.Members, selections []Selection) []Cell {
	members = members.Over(family)
	type key struct {
		from, to *party.Member
		port     contract.Port
	}
	planned := map[key]bool{}
	var cells []Cell
	for _, selection := range selections {
		expect := expectationsOf(of, selection)
		for _, from := range members.Of(of.Expand(selection.From...)...) {
			for _, to := range members.Of(of.Expand(selection.To...)...) {
				if !talkOver(family, from, to) || !from.MayCall(to) {
					continue
				}
				for _, port := range Samples(to, selection.Ports...) {
					cell := expect.of(Between(of, from, to, port))
					isWanted := cell.Expected == result.Open
					onlyClosed := selection.OnlyClosed || from.OnlyDenials || to.OnlyDenials
					if planned[key{from, to, port}] || (onlyClosed && isWanted) || (!isWanted && !to.MayBeDialledOn(port)) {
						continue
					}
					planned[key{from, to, port}] = true
					cells = append(cells, withinPolicy(cell))
					cells = append(cells, throughServices(cell, members[to.Party], of.Parties[to.Party].Services)...)
				}
			}
		}
	}
	return cells
}

// throughServices returns the cells that go with the direct one to a Service's last backend.
func throughServices(direct Cell, members []*party.Member, services []contract.Service) (cells []Cell) {
	source, target := direct.From, direct.To[0]
	for _, service := range services {
		backends := slices.DeleteFunc(slices.Clone(members), func(member *party.Member) bool { return !member.MayBeBehind(service.Name) })
		if len(backends) == 0 || target != backends[len(backends)-1] || direct.OfTemplate() {
			continue
		}
		// A node's traffic to a Service is masqueraded, and a backend's may come back to itself.
		if service.Target == direct.Port && source.IsPod() && source.Party != target.Party && source.Absent+target.Absent == "" {
			cell := direct
			cell.To, cell.Service = backends, &service
			cells = append(cells, cell)
		}
	}
	return cells
}

func withinPolicy(cell Cell) Cell {
	if limit, reason := WhyNotTried(cell.From, cell.To[0]); reason != "" {
		cell.Expected, cell.Limit, cell.Reason = result.Unjudged, limit, reason
	}
	return cell
}

// WhyNotTried says why no probe between two members could show anything of a policy. Where there is a reason and no limit,
// the cell is inconclusive.
func WhyNotTried(source, target *party.Member) (result.Limit, string) {
	for _, end := range []*party.Member{source, target} {
		if end.Absent != "" && !end.Excused {
			return "", end.Absent
		}
	}
	switch {
	case source.Absent+target.Absent != "":
		return result.AbsentParty, cmp.Or(source.Absent, target.Absent)
	case source.Name == target.Name:
		return result.BeyondPolicy, "no policy stands between a pod and itself"
	case source.Kind == party.Node && source.Node == target.Node:
		return result.BeyondPolicy, "Kubernetes always lets a node reach its own pods"
	case len(netpol.SharedFamilies(source.Endpoint, target.Endpoint)) == 0:
		return "", source.Name + " and " + target.Name + " have no IP family in common"
	default:
		return "", ""
	}
}
