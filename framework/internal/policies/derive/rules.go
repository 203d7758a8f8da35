package derive

import (
	"cmp"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/yamltext"
)

// rulesFor meets all the needs of one direction, with rules of which none, and no peer or port of which, could go.
func rulesFor(direction networkingv1.PolicyType, needs []need) []Rule {
	kept := essential(needs)
	for i, one := range kept {
		kept[i].shared = platformsOf(needs, func(n need) bool { return n.port == one.port && n.peer.key() == one.peer.key() })
	}
	rules := gather(kept, func(n need) string { return n.peer.key() }, func(n need) string { return n.port.String() })
	if byPort := gather(kept, func(n need) string { return n.port.String() }, func(n need) string { return n.peer.key() }); len(byPort) < len(rules) {
		rules = byPort
	}
	for i := range rules {
		rule := &rules[i]
		for _, n := range needs {
			if !n.wanted().Intersect(rule.opened()).Empty() {
				rule.Paths, rule.hosts = prose.Distinct(append(rule.Paths, n.path)), prose.Distinct(append(rule.hosts, n.peer.host))
			}
		}
		others := unionOf(slices.Concat(rules[:i], rules[i+1:]), Rule.opened)
		rule.NeededOn = platformsOf(needs, func(n need) bool { return !n.wanted().Minus(others).Empty() })
		rule.Direction = direction
	}
	slices.SortStableFunc(rules, func(a, b Rule) int { return cmp.Or(slices.Compare(a.Paths, b.Paths), a.ports[0].Compare(b.ports[0])) })
	return rules
}

// essential leaves out each need that the others meet.
func essential(needs []need) []need {
	wanted := unionOf(needs, need.wanted)
	kept := slices.Clone(needs)
	for i := len(kept) - 1; i >= 0; i-- {
		// A wider rule would let a lookup through unseen.
		others := unionOf(slices.DeleteFunc(slices.Concat(kept[:i], kept[i+1:]), func(n need) bool {
			return kept[i].peer.watched && !n.peer.watched
		}), need.opened)
		if kept[i].opened().Intersect(wanted).Minus(others).Empty() {
			kept = slices.Delete(kept, i, i+1)
		}
	}
	return kept
}

func unionOf[T any](parts []T, traffic func(T) netpol.Traffic) (all netpol.Traffic) {
	for _, part := range parts {
		all = all.Union(traffic(part))
	}
	return all
}

// gather makes one rule of the rows that have the same columns, where one is the peers and the other the ports.
// Entities and a rule that names no peer share with no other peer, nor do the needs of different platforms.
func gather(needs []need, row, column func(need) string) (rules []Rule) {
	rows := map[string][]need{}
	for _, n := range needs {
		rows[n.groupKey()+row(n)] = append(rows[n.groupKey()+row(n)], n)
	}
	alike := map[string][]need{}
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		columns := []string{rows[key][0].groupKey()}
		for _, n := range rows[key] {
			columns = append(columns, column(n))
		}
		slices.Sort(columns)
		alike[yamltext.Inline(columns)] = append(alike[yamltext.Inline(columns)], rows[key]...)
	}
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		rule := Rule{shapedBy: alike[key][0].shared}
		for _, n := range alike[key] {
			rule.peers, rule.ports = append(rule.peers, n.peer), append(rule.ports, n.port)
		}
		slices.SortStableFunc(rule.peers, func(a, b peer) int { return cmp.Compare(a.key(), b.key()) })
		slices.SortFunc(rule.ports, contract.Port.Compare)
		rule.peers, rule.ports = slices.CompactFunc(rule.peers, func(a, b peer) bool { return a.key() == b.key() }), slices.Compact(rule.ports)
		rules = append(rules, rule)
	}
	return rules
}

func (n need) groupKey() string {
	if n.peer.standard != nil && !n.peer.watched {
		return platform.InWords(n.shared)
	}
	return platform.InWords(n.shared) + n.peer.key()
}

func (r Rule) opened() (all netpol.Traffic) {
	for _, peer := range r.peers {
		for _, port := range r.ports {
			all = all.Union(need{peer: peer, port: port}.opened())
		}
	}
	return all
}
