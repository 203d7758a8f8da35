package page

import (
	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// advice is an advisory's probe of traffic that it objects to. The probe is a sample: it stands for all that the same rule
// lets through on that port, and that the contract leaves unjudged.
type advice struct {
	Spec *overview.Spec
	cell result.Cell
}

type advices []advice

func advicesOf(specs overview.Specs) (all advices) {
	for _, spec := range specs {
		for _, cell := range spec.Evidence.Cells {
			if spec.Level == result.Advisory && cell.Surprising() && cell.Verdict == result.Allowed && cell.Rule != nil {
				all = append(all, advice{spec, cell})
			}
		}
	}
	return all
}

func (a advice) tone() overview.Tone { return toneOf(a.Spec, a.cell) }

// on finds the advice against a rule, on a port if one is given.
func (all advices) on(rule *result.Rule, port string) (advice, bool) {
	for _, one := range all {
		if sameRule(one.cell.Rule, rule) && (port == "" || port == one.cell.Port) {
			return one, true
		}
	}
	return advice{}, false
}

func sameRule(a, b *result.Rule) bool {
	return a != nil && b != nil && a.Policy.Kind == b.Policy.Kind && a.Policy.Namespace == b.Policy.Namespace && a.String() == b.String()
}
