package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// job is one suite on one unit.
type job struct {
	*ginkgorun.Job
	// isForeign is set if the unit is another operator's, and awaitsOperator if it is this one's, before it has run.
	isForeign, awaitsOperator bool
}

func (j job) gave(spec result.Spec) bool { return spec.Suite == j.Name() && spec.Unit == j.Unit }

// plan looks for the general hazards in every unit, and holds to a suite the units that have its subject.
func (a *audit) plan(ctx context.Context) error {
	for _, unit := range a.units {
		a.add(ctx, unit, job{Job: &ginkgorun.Job{Contract: &contract.Contract{Name: judge.GeneralSuite}, Specs: a.catalogue.General}})
	}
	for _, suite := range a.Subjects() {
		if a.Suite != "" && a.Suite != suite.Name() {
			continue
		}
		for _, unit := range a.unitsFor(ctx, suite) {
			planned := job{Job: &ginkgorun.Job{
				Contract: suite.Contract, Shipped: suite.Objects(), Specs: a.catalogue.SpecsOf(suite.Name()), UsersOwn: suite.File != "",
			}}
			if !planned.UsersOwn {
				// A built-in suite judges what the operator makes of its assets.
				unit.Dump = unit.WithoutAssets()
			}
			planned.isForeign = isOtherOperatorsDump(ctx, unit.Dump, suite.Contract)
			if reason := whatTheOperatorMakes(ctx, unit.Dump, suite); reason != "" {
				unit.Dump, planned.awaitsOperator = unit.BeforeItsOperatorRuns(reason), true
			}
			switch err := checkPartiesIn(ctx, unit.Dump, suite, planned.awaitsOperator); {
			case err == nil:
				a.add(ctx, unit, planned)
			case len(a.units) == 1:
				return err
			default:
				a.run.BadInput = append(a.run.BadInput, result.InUnit(err.Error(), unit.Name))
			}
		}
	}
	return nil
}

func (a *audit) add(ctx context.Context, unit dump.Unit, planned job) {
	planned.Dump, planned.Unit, planned.Known = unit.Dump, unit.Name, a.Known.Known
	planned.Strict, planned.Asked = a.Strict, a.Asked
	planned.Contract = planned.Contract.On(planned.Detected().Platform.ID)
	if !planned.Detected().IsAnother {
		planned.Contract = planned.Contract.PlayedBy(inventory.AsFound(ctx, unit.Dump, planned.Contract.Platform()))
	}
	a.jobs = append(a.jobs, planned)
}

// unitsFor returns the units that have the most of a suite's subject. If none has any, its specs say what is missing.
func (a *audit) unitsFor(ctx context.Context, suite *subject.Suite) []dump.Unit {
	lacksParties := func(unit dump.Unit) bool {
		return suite.File == "" || !hasAny(ctx, unit.Dump, suite.Contract, suite.Contract.RestrictedParties())
	}
	isForeign := func(unit dump.Unit) bool { return isOtherOperatorsDump(ctx, unit.Dump, suite.Contract) }
	for _, lacks := range []func(dump.Unit) bool{lacksParties, isForeign} {
		var having []dump.Unit
		var others []string
		for _, unit := range a.units {
			if lacks(unit) {
				others = append(others, unit.Name)
			} else {
				having = append(having, unit)
			}
		}
		if len(having) == 0 {
			continue
		}
		if len(others) > 0 && a.Suite != "" {
			a.run.Notes = append(a.run.Notes, fmt.Sprintf("the %s suite does not judge %s, where its subject is not", a.Suite, prose.Few(others, 10)))
		}
		return having
	}
	if a.Suite == "" && len(a.Filter.Focus) == 0 && a.Filter.Labels == "" {
		return a.units[:1]
	}
	return a.units
}

// accountForSuites deals with each suite that judged nothing. One that was asked for makes the run inconclusive, and any other is left out,
// as is one whose operator the unit is foreign to.
func (a *audit) accountForSuites(ctx context.Context) {
	var selected, kept, judged []string
	for _, each := range a.jobs {
		name := each.Name()
		if !slices.ContainsFunc(a.run.Specs, each.gave) {
			continue
		}
		selected = append(selected, name)
		hasVerdict := name == judge.GeneralSuite ||
			slices.ContainsFunc(a.run.Specs, func(spec result.Spec) bool { return each.gave(spec) && spec.Outcome != result.Skipped })
		if !a.isAskedFor(name) && (each.isForeign || !hasVerdict && !each.awaitsOperator) {
			a.run.Specs = slices.DeleteFunc(a.run.Specs, each.gave)
			continue
		}
		kept = append(kept, name)
		if hasVerdict {
			judged = append(judged, name)
		}
		if name != judge.GeneralSuite && (hasVerdict || !each.awaitsOperator) {
			a.run.Platforms = append(a.run.Platforms, each.Platforms(ctx, false)...)
		}
	}
	var idle []string
	for _, name := range prose.Distinct(selected) {
		if !slices.Contains(kept, name) {
			idle = append(idle, name)
			continue
		}
		a.run.Subjects = append(a.run.Subjects, result.Subject{Suite: name, Name: "dump"})
		if a.isAskedFor(name) && !slices.Contains(judged, name) {
			a.run.Steps = append(a.run.Steps, result.Step{
				Name:    "judge " + name,
				Failure: "it was asked for, and none of its specs could be judged from this input",
			})
		}
	}
	if len(idle) > 0 {
		a.run.Notes = append(a.run.Notes,
			fmt.Sprintf("the dump holds nothing for the %s suite; --suite %s lists what is missing", strings.Join(idle, " or the "), idle[0]))
	}
}

// leaveOutIdleUnits keeps those in which nothing could be judged, such as a folder of CRDs, from filling the reports.
func (a *audit) leaveOutIdleUnits() {
	var busy, idle []string
	for _, unit := range a.units {
		if slices.ContainsFunc(a.run.Specs, func(spec result.Spec) bool { return spec.Unit == unit.Name && spec.Outcome != result.Skipped }) {
			busy = append(busy, unit.Name)
		} else {
			idle = append(idle, unit.Name)
		}
	}
	if len(busy) > 0 && len(idle) > 0 {
		a.run.Specs = slices.DeleteFunc(a.run.Specs, func(spec result.Spec) bool { return slices.Contains(idle, spec.Unit) })
		a.run.Notes = append(a.run.Notes, "there is nothing to judge in "+prose.Few(idle, 20))
	}
	for _, spec := range a.run.Specs {
		a.run.Units = append(a.run.Units, spec.Unit)
	}
	a.run.Units = prose.Distinct(a.run.Units)
}

// isAskedFor takes a suite of which a spec is selected.
func (a *audit) isAskedFor(suite string) bool {
	return a.Suite == suite || len(a.Filter.Focus) > 0 || strings.Contains(a.Filter.Labels, suite)
}
