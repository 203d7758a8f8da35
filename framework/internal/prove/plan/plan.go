// Package plan turns a contract into cells to probe, each with what is expected of it. It touches no cluster.
package plan

import (
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/report/result"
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
	Expected result.Expectation
	// Reason says why the cell is unjudged.
	Reason string
}

// Result returns the cell as it is reported, with no verdict yet.
func (c Cell) Result() result.Cell {
	cell := result.Cell{From: c.From.End, To: c.To[0].End, Port: c.Port.String(), Expected: c.Expected, Reason: c.Reason}
	if c.Service != nil {
		cell.Service = string(c.Service.Name)
		cell.To = result.End{Party: c.To[0].Party, Name: cell.Service}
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

// Cells returns the distinct cells of the selections, by address and through each Service.
func Cells(of *contract.Contract, members party.Members, selections ...Selection) []Cell {
	type key struct {
		from, to string
		port     contract.Port
	}
	planned := map[key]bool{}
	var cells []Cell
	for _, selection := range selections {
		for _, from := range of.Expand(selection.From...) {
			for _, to := range of.Expand(selection.To...) {
				for _, port := range selection.Ports {
					expected, reason := expect(of, selection, from, to, port)
					if planned[key{from, to, port}] || (selection.OnlyClosed && expected == result.Open) {
						continue
					}
					planned[key{from, to, port}] = true
					cells = append(cells, between(members[from], members[to], of.Parties[to].Services, Cell{Port: port, Expected: expected, Reason: reason})...)
				}
			}
		}
	}
	return cells
}

func expect(of *contract.Contract, selection Selection, from, to string, port contract.Port) (result.Expectation, string) {
	covers := func(path contract.Path) bool {
		return slices.Contains(path.Ports, port) && slices.Contains(of.Expand(path.From...), from) && slices.Contains(of.Expand(path.To...), to)
	}
	if !of.Parties[from].Restricted && !of.Parties[to].Restricted {
		return result.Open, ""
	}
	if selection.Instead != nil {
		if slices.ContainsFunc(*selection.Instead, covers) {
			return result.Open, ""
		}
		return result.Closed, ""
	}
	for _, path := range of.Allow {
		if covers(path) {
			return result.Open, ""
		}
	}
	reason := ""
	for _, path := range of.Unjudged {
		if covers(path) {
			reason = max(reason, path.Reason)
		}
	}
	if reason != "" {
		return result.Unjudged, reason
	}
	return result.Closed, ""
}

func between(sources, targets []*party.Member, services []contract.Service, template Cell) []Cell {
	var cells []Cell
	for _, source := range sources {
		for i, target := range targets {
			cell := template
			cell.From, cell.To = source, targets[i:i+1]
			if reason := beyondPolicy(source, target); reason != "" {
				cell.Expected, cell.Reason = result.Unjudged, reason
			}
			cells = append(cells, cell)
		}
		for _, service := range services {
			// A node's traffic to a Service is masqueraded, and a backend's may come back to itself.
			if service.Target == template.Port && source.IsPod() && source.Party != targets[0].Party && source.Absent+targets[0].Absent == "" {
				cell := template
				cell.From, cell.To, cell.Service = source, targets, &service
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func beyondPolicy(source, target *party.Member) string {
	switch {
	case source.Absent != "":
		return source.Absent
	case target.Absent != "":
		return target.Absent
	case source.Name == target.Name:
		return "no policy stands between a pod and itself"
	case source.Kind == party.Node && source.Node == target.Node:
		return "Kubernetes always lets a node reach its own pods"
	default:
		return ""
	}
}
