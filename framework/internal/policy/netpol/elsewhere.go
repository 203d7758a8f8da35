package netpol

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// Plugin is the one whose reading this is.
func (p Policies) Plugin() Plugin { return p.plugin }

// Elsewhere returns the same policies as each other plugin would read them in the same cluster.
func (p Policies) Elsewhere() (readings []Policies) {
	for _, other := range Plugins() {
		if other.ID != p.plugin.ID {
			readings = append(readings, reading(other.At(p.plugin.Site), p.objects, p.unlisted))
		}
	}
	return readings
}

// Beyond returns the openings of a pod, less all that another reading opens on it too.
func (p Policies) Beyond(other Policies, pod Endpoint) (beyond []Opening) {
	theirs, _ := other.Openings(pod)
	open := map[networkingv1.PolicyType]Traffic{ingress: Through(theirs, ingress), egress: Through(theirs, egress)}
	byRule := map[result.Rule]Traffic{}
	for _, opening := range theirs {
		if opening.Rule != nil {
			byRule[*opening.Rule] = opening.Traffic
		}
	}
	own, _ := p.Openings(pod)
	for _, opening := range own {
		// Most rules read the same in both, and need not be held against all the others.
		if opening.Rule != nil && opening.Traffic.Minus(byRule[*opening.Rule]).Empty() {
			continue
		}
		if opening.Traffic = opening.Traffic.Minus(open[opening.Direction]); !opening.Traffic.Empty() {
			beyond = append(beyond, opening)
		}
	}
	return beyond
}

// EnforcedBy returns the policies as a plugin would read them, less the kinds that it does not enforce. Cilium's need Cilium.
func (p Policies) EnforcedBy(plugin Plugin) Policies {
	isIgnored := func(kind string) bool {
		_, unenforced := plugin.Unenforced[kind]
		return unenforced || plugin.ID == AsDocumented.ID && (kind == ciliumKind || kind == ciliumClusterwideKind)
	}
	objects := slices.DeleteFunc(slices.Clone(p.objects), func(object client.Object) bool {
		kind, _ := LookUpKind(object.GetObjectKind().GroupVersionKind().GroupKind())
		return kind.Evaluated && isIgnored(kind.Kind)
	})
	unlisted := slices.DeleteFunc(slices.Clone(p.unlisted), func(m *model) bool { return isIgnored(m.object.Kind) })
	return reading(plugin, objects, unlisted)
}
