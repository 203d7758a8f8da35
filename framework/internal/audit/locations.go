package audit

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// locate gives a file and a line to each object and rule in the evidence, and the contract to a failed spec that has neither.
func (a *audit) locate() {
	for i := range a.run.Specs {
		spec, located := &a.run.Specs[i], false
		objects := a.units[slices.IndexFunc(a.units, func(unit dump.Unit) bool { return unit.Name == spec.Unit })]
		place := func(object *result.Object, field string) {
			object.Location = cmp.Or(object.Location, objects.Locate(*object, field))
		}
		rule := func(rule *result.Rule, blamed bool) {
			if rule != nil {
				place(&rule.Policy, rule.Field)
				located = located || blamed && rule.Policy.Location.File != ""
			}
		}
		for _, finding := range slices.Concat(spec.Evidence.Failures, spec.Evidence.Findings) {
			for j := range finding.Objects {
				place(&finding.Objects[j], "")
				located = located || finding.Objects[j].Location.File != ""
			}
		}
		for j := range spec.Evidence.Cells {
			rule(spec.Evidence.Cells[j].Rule, spec.Evidence.Cells[j].Surprising())
		}
		for _, opening := range spec.Evidence.Openings {
			rule(opening.Rule, opening.Standing == result.Excess)
			if opening.Witness != nil {
				rule(opening.Witness.Rule, false)
			}
		}
		if suite := a.Named(spec.Suite); suite != nil && spec.Outcome == result.Failed && !located && spec.Location.File == "" {
			spec.Location.File = filepath.ToSlash(suite.File)
		}
	}
}
