package judge

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// locateInstalled points a run's evidence to the manifests that wireproof installed.
func (s *Selection) locateInstalled(specs []result.Spec) {
	installed := map[string]*dump.Dump{}
	for _, suite := range s.Subjects() {
		if suite.Installed != nil && !suite.IsReference() {
			// A report that has no lines is still right.
			installed[suite.Name()], _ = dump.Input{Path: suite.Name(), Rendered: suite.Installed.Rendered()}.Read()
		}
	}
	s.Locate(specs, func(spec result.Spec) *dump.Dump { return installed[spec.Suite] })
}

// Locate gives a file and a line to each object and rule in the evidence, and the contract to a failed spec that has neither.
// A spec whose objects are nil is left as it is.
func (s *Selection) Locate(specs []result.Spec, objectsOf func(result.Spec) *dump.Dump) {
	for i := range specs {
		spec, objects, located := &specs[i], objectsOf(specs[i]), false
		if objects == nil {
			continue
		}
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
		suite := s.Named(spec.Suite)
		switch {
		case suite == nil || spec.Outcome != result.Failed || spec.Location.File != "":
		case suite.File == "":
			spec.Location = locateSurprise(objects, suite.Contract, spec.Evidence)
		case !located:
			spec.Location.File = filepath.ToSlash(suite.File)
		}
	}
}

// locateSurprise is for a built-in contract, which is no file of the user's. Where a rule or a policy is missing, it points to the workload.
func locateSurprise(objects *dump.Dump, of *contract.Contract, evidence result.Evidence) (found result.Location) {
	var parties []string
	for _, opening := range evidence.Openings {
		if opening.Standing == result.Excess {
			parties = append(parties, opening.Party)
		}
	}
	for _, cell := range evidence.Cells {
		if cell.Surprising() {
			parties = append(parties, cell.To.Party, cell.From.Party)
		}
	}
	for _, name := range prose.Distinct(parties) {
		if party := of.Parties[name]; party.Restricted {
			key := party.Deployment.Key()
			found = cmp.Or(found, objects.Locate(result.Object{Kind: "Deployment", Namespace: key.Namespace, Name: key.Name}, ""))
		}
	}
	return found
}
