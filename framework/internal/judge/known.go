package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

func (s *Selection) addKnownIssues() error {
	if s.KnownIssues == "" {
		return nil
	}
	content, err := contract.ReadFile(s.KnownIssues)
	if err != nil {
		return err
	}
	if s.Known, err = contract.ParseKnownIssues(s.KnownIssues, content); err != nil {
		return err
	}
	var names []string
	for _, suite := range s.Subjects() {
		names = append(names, suite.Name())
	}
	for i, override := range s.Known.Overrides {
		if !slices.Contains(names, override.Contract) {
			return spelling.Reread(s.KnownIssues).Errorf(fmt.Sprintf("overrides[%d].contract", i), "there is no contract %q to override%s",
				override.Contract, spelling.Hint(override.Contract, names))
		}
	}
	for _, suite := range s.Suites {
		if suite.Contract, err = s.Known.Apply(suite.Contract); err != nil {
			return err
		}
	}
	return nil
}

// CheckKnownIDs refuses a known issue that is no requirement of a subject, since a typing error would excuse nothing.
func (s *Selection) CheckKnownIDs(all []result.Spec) error {
	all = slices.DeleteFunc(slices.Clone(all), func(spec result.Spec) bool { return spec.Suite == result.EnvironmentSuite })
	var ids []string
	for _, spec := range all {
		ids = append(ids, spec.ID)
	}
	for i, issue := range s.Known.Known {
		at := slices.Index(ids, issue.ID)
		if at < 0 {
			return spelling.Reread(s.KnownIssues).Errorf(fmt.Sprintf("known[%d].id", i), "there is no requirement %q%s",
				issue.ID, cmp.Or(spelling.Hint(issue.ID, ids), "; `wireproof list` shows them"))
		}
		if suite := s.Named(all[at].Suite); suite != nil {
			if err := issue.CheckAgainst(suite.Contract); err != nil {
				for _, mistake := range spelling.Mistakes(err) {
					mistake.Place = fmt.Sprintf("known[%d].%s", i, mistake.Place)
				}
				return spelling.Reread(s.KnownIssues).Locate(err)
			}
		}
	}
	return nil
}

// Annotate adds to a result what only the request knows, and to each spec that did not hold the command that repeats it.
func (s *Selection) Annotate(run *result.Run, again func(result.Spec) string) {
	run.Strict = s.Strict
	if s.Filter.Labels != "" || len(s.Filter.Focus) > 0 {
		run.Caveats = append(run.Caveats, "only some checks were selected, and the others were not run")
	}
	for i, spec := range run.Specs {
		if spec.Outcome == result.Failed || spec.Outcome == result.Unproved {
			run.Specs[i].Again = again(spec)
		}
	}
	for _, suite := range s.Suites {
		if suite.FixedPolicies {
			run.Notes = append(run.Notes, "the "+suite.Name()+" suite is held to the fixed set of policies, and not to the specified one")
		}
	}
	for i, issue := range s.Known.Known {
		if issue.Accepts != nil {
			continue
		}
		name := issue.ID
		for i, spec := range slices.Backward(run.Specs) {
			if issue.ID == spec.ID {
				run.Specs[i].Known, name = issue.Reason, spec.Name
			}
		}
		run.Notes = append(run.Notes,
			fmt.Sprintf(`warning: %s: known[%d] accepts every failure of %q, new ones too; with "version: 2" it names what it accepts`,
				s.KnownIssues, i, name))
	}
	for _, spec := range run.Specs {
		run.Notes = append(run.Notes, spec.Evidence.Warnings...)
	}
	run.Notes = prose.Distinct(run.Notes)
	run.SettlePlatforms()
	run.GatherPorts()
	for _, override := range s.Known.Overrides {
		if s.Named(override.Contract) != nil {
			run.Overrides = append(run.Overrides, result.Override{Suite: override.Contract, Path: override.Entry, Reason: override.Reason})
		}
	}
}
