package dump

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Unit is one thing that the input installs, with all else of the input that would be installed beside it.
type Unit struct {
	*Dump
	// Name is that of its chart, kustomization, bundle or file, or that of its folder with a slash at the end.
	Name string
	// members are the names of all its parts.
	members []string
}

func namesOf(units []Unit) (names []string) {
	for _, unit := range units {
		names = append(names, unit.Name)
	}
	return names
}

// compose gives each part a unit in which all its objects count. Every unit also gets what d holds.
func (d *Dump) compose(parts []*part) (units []Unit) {
	if len(parts) == 0 {
		return []Unit{{Dump: d, Name: d.input.Path}}
	}
	if len(parts) > 1 {
		tie(parts)
		d.findUnplacedPolicies(parts)
	}
	counted, made := sets.New[*part](), sets.New[string]()
	for _, lead := range slices.SortedStableFunc(slices.Values(parts), leadsFirst) {
		if counted.Has(lead) && !lead.hasRivals() {
			continue
		}
		members := membersWith(lead, parts)
		var names, beside []string
		for _, member := range members {
			names = append(names, member.name)
			if member != lead && member.holds(affectsVerdicts) {
				beside = append(beside, member.name)
			}
		}
		key := strings.Join(slices.Sorted(slices.Values(names)), "\n")
		if counted.Has(lead) && made.Has(key) {
			continue
		}
		made.Insert(key)
		unit := Unit{d.newDump(), lead.name, names}
		unit.absorb(d, unit.keep)
		for _, member := range members {
			if unit.underlay(member.Dump) || member.hasAssets() && !member.holds(affectsVerdicts) {
				counted.Insert(member)
			}
		}
		unit.dropUnwiredAssets()
		unit.findPoliciesApart(lead, parts)
		if len(beside) > 0 && slices.ContainsFunc(members, func(p *part) bool { return p.isPackage || p.hasRivals() }) {
			unit.note(wholeInput, "%s was judged together with %s", lead.name, prose.Few(beside, 5))
		}
		units = append(units, unit)
	}
	slices.SortStableFunc(units, func(a, b Unit) int { return cmp.Compare(a.Name, b.Name) })
	return units
}

// findPoliciesApart makes a gap of a part that would guard a party's pods, and is kept from them only by another workload that both repeat.
func (u Unit) findPoliciesApart(lead *part, parts []*part) {
	selects := func(s selection) bool { return s.selectsAny(lead.pods[s.by.namespace]) }
	for _, p := range parts {
		if lead.hasParty && !p.hasParty && p.hasPods() && lead.rivals.Has(p) && slices.ContainsFunc(p.subjects, selects) {
			u.gap(p.name+" has policies for pods of "+lead.name+", and was not judged with it, since both have the same workload",
				"Keep that workload in one of them, or leave one out with --exclude.")
		}
	}
}

// leadsFirst has variants choose what goes with them, before the other workloads do.
func leadsFirst(a, b *part) int {
	rank := func(p *part) int {
		return slices.Index([]bool{p.hasPods() && p.hasRivals(), p.hasPods(), true}, true)
	}
	return rank(a) - rank(b)
}

// underlay adds a part's objects, but for the manifests that d has another version of. It reports whether there is none such.
func (d *Dump) underlay(other *Dump) (isWhole bool) {
	isWhole = true
	d.absorb(other, func(ref reference, o *object) {
		if first := d.kinds[ref.GroupKind][ref.namespace][ref.name]; first == nil || first.stored && o.stored {
			d.keep(ref, o)
		} else if differ(ref, first, o) {
			isWhole = false
		}
	})
	return isWhole
}

// membersWith returns the lead, and then the parts that are installed with it. Of rivals it takes the nearest.
func membersWith(lead *part, parts []*part) []*part {
	candidates := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return p == lead || lead.rivals.Has(p) })
	slices.SortStableFunc(candidates, func(a, b *part) int { return nearness(lead, b) - nearness(lead, a) })
	members, variants := []*part{lead}, []*part{lead}
	for i := 0; i < len(members); i++ {
		member := members[i]
		candidates = slices.DeleteFunc(candidates, func(candidate *part) bool {
			if !goesWith(lead, member, candidate) {
				return false
			}
			if !slices.ContainsFunc(variants, func(variant *part) bool { return variant.excludes(candidate) }) {
				members = append(members, candidate)
				if candidate.hasRivals() {
					variants = append(variants, candidate)
				}
			}
			return true
		})
	}
	return members
}

// goesWith reports whether a member of a unit brings another part into it.
func goesWith(lead, member, other *part) bool {
	switch {
	// Plain manifests are one unit, as far as they do not repeat each other.
	case !lead.isPackage && !other.isPackage && (!other.hasPods() || !lead.hasRivals() && !other.hasRivals()):
		return true
	// A policy for all pods goes with each of several charts, and does not join them.
	case member.bearsOn(other) && (member.hasPods() || member == lead):
		return true
	default:
		return other.bearsOn(member) || member.needs(other) || other.needs(member) || member.hasParty && other.hasParty
	}
}

// excludes reports whether another part is a rival, or belongs to one: prod/policies is not for dev/app if there is a prod/app.
func (p *part) excludes(other *part) bool {
	for rival := range p.rivals {
		if rival == other || rival.hasPods() && nearness(rival, other) > nearness(p, other) && !rival.rivals.Has(other) {
			return true
		}
	}
	return false
}

// nearness counts the names that two parts' paths share.
func nearness(a, b *part) (shared int) {
	for name := range strings.SplitSeq(a.name, "/") {
		if name != "" && strings.Contains("/"+b.name+"/", "/"+name+"/") {
			shared++
		}
	}
	return shared
}

// canCoexist reports whether all parts may be taken for one cluster's.
func canCoexist(parts []*part) bool {
	inAssumed := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return p.input.Namespace != "" || p.pods[p.namespace] == nil })
	return !slices.ContainsFunc(parts, (*part).hasRivals) &&
		(len(inAssumed) < 2 || !slices.ContainsFunc(inAssumed, func(p *part) bool { return p.isPackage && p.assumesNamespace }))
}

// findUnplacedPolicies makes a gap of a policy that protects no pod, but would if a namespace had been assumed otherwise.
func (d *Dump) findUnplacedPolicies(parts []*part) {
	if d.input.Namespace != "" {
		return
	}
	for _, p := range parts {
		for _, subject := range p.subjects {
			if !slices.Contains(p.unmet, subject) ||
				slices.ContainsFunc(parts, func(other *part) bool { return subject.selectsAny(other.pods[subject.by.namespace]) }) {
				continue
			}
			for _, other := range parts {
				pods := slices.Concat(slices.Collect(maps.Values(other.pods))...)
				if (p.isPackage || other.isPackage) && p.assumesNamespace != other.assumesNamespace && !p.rivals.Has(other) && subject.selectsAny(pods) {
					d.gap(fmt.Sprintf("%s, of %s, would select pods of %s if both were in one namespace", subject.by, p.name, other.name),
						"Say with --namespace where they are installed.")
					break
				}
			}
		}
	}
}
