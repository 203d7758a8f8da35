package audit

import (
	"context"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const mostLines = 20

// describeInput records what each unit lacks, and how it was taken. What several share is said once.
func (a *audit) describeInput(ctx context.Context) error {
	var ofInput, ofNetwork []string
	sharing := map[string]int{}
	for _, unit := range a.units {
		gaps, notes, err := a.describePolicies(ctx, unit)
		if err != nil {
			return err
		}
		for _, gap := range slices.Concat(unit.Gaps(), gaps) {
			a.run.Gaps = result.WithNew(a.run.Gaps, gap)
		}
		for _, note := range unit.Notes() {
			ofInput = append(ofInput, note.Text)
			sharing[note.Text]++
		}
		ofNetwork = append(ofNetwork, notes...)
		a.run.BadInput = append(a.run.BadInput, unit.Unreadable()...)
	}
	slices.SortStableFunc(ofInput, func(x, y string) int { return sharing[y] - sharing[x] })
	ofInput = prose.First(prose.Distinct(ofInput), mostLines*len(a.units), "note")
	a.run.Notes = slices.Concat(ofInput, prose.Distinct(ofNetwork), a.run.Notes)
	a.run.BadInput = prose.Distinct(a.run.BadInput)
	var platforms, plugins []string
	for _, each := range a.jobs {
		if slices.ContainsFunc(a.run.Specs, each.gave) {
			platform, plugin := each.Detected().Names()
			platforms, plugins = append(platforms, platform), append(plugins, plugin)
		}
	}
	a.run.Platform, a.run.Plugin = prose.List(prose.Distinct(platforms), "or"), prose.List(prose.Distinct(plugins), "or")
	return nil
}

// describePolicies says which of a unit's policies were not evaluated, and how the others were.
func (a *audit) describePolicies(ctx context.Context, unit dump.Unit) (gaps []result.Gap, notes []string, err error) {
	in, err := inventory.New(ctx, unit.Dump, a.Asked)
	if err != nil {
		return nil, nil, err
	}
	policies, err := in.Policies(ctx, in.Plugin(ctx))
	if err != nil {
		return nil, nil, err
	}
	var unread, others []string
	refused, isUnread := unit.UnreadPolicies(), map[string]bool{}
	for _, policy := range policies.Unread() {
		isUnread[policy.Policy.Name] = true
		// One that was refused is among the bad input.
		if !slices.Contains(refused, policy) {
			unread = append(unread, policy.String()+"; it may change what is allowed")
		}
	}
	var jobs []*ginkgorun.Job
	for _, each := range a.jobs {
		if each.Unit == unit.Name {
			jobs = append(jobs, each.Job)
		}
	}
	gaps, notes = meshGaps(ctx, in, jobs), in.Network(ctx).Notes()
	for _, message := range prose.First(unread, mostLines, "gap") {
		gaps = append(gaps, result.Gap{Message: message})
	}
	all, err := in.OtherPolicies(ctx)
	for i := range all {
		if !isUnread[all[i].GetName()] {
			others = append(others, all[i].GetKind()+" "+all[i].GetName())
		}
	}
	if len(others) > 0 {
		notes = append(notes, "traffic is computed with policies that only some plugins enforce: "+prose.Few(others, 5))
	}
	return gaps, notes, err
}
