package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// describeInput records what the dump lacks, which of its policies were not evaluated, and how it was taken.
func describeInput(ctx context.Context, run *result.Run, objects *dump.Dump, asked inventory.Asked, jobs []*ginkgorun.Job) error {
	in, err := inventory.New(ctx, objects, asked)
	if err != nil {
		return err
	}
	policies, err := in.Policies(ctx, in.Plugin(ctx))
	if err != nil {
		return err
	}
	const mostLines = 20
	var unread, notes, others []string
	refused, isUnread := objects.UnreadPolicies(), map[string]bool{}
	for _, policy := range policies.Unread() {
		isUnread[policy.Policy.Name] = true
		// One that was refused is among the bad input.
		if !slices.Contains(refused, policy) {
			unread = append(unread, policy.String()+"; it may change what is allowed")
		}
	}
	run.Gaps = slices.Concat(run.Gaps, objects.Gaps(), meshGaps(ctx, in, jobs))
	for _, message := range prose.First(unread, mostLines, "gap") {
		run.Gaps = append(run.Gaps, result.Gap{Message: message})
	}

	for _, note := range objects.Notes() {
		notes = append(notes, note.Text)
	}
	notes = prose.First(notes, mostLines, "note")
	notes = append(notes, in.Network(ctx).Notes()...)
	all, err := in.OtherPolicies(ctx)
	for i := range all {
		if !isUnread[all[i].GetName()] {
			others = append(others, all[i].GetKind()+" "+all[i].GetName())
		}
	}
	if len(others) > 0 {
		notes = append(notes, "traffic is computed with policies that only some plugins enforce: "+prose.Few(others, 5))
	}
	run.Notes = slices.Concat(notes, whatIsMissing(run.Specs), run.Notes)
	return err
}

// whatIsMissing returns a note for each thing that is missing, with the requirements that wait for it.
func whatIsMissing(specs []result.Spec) []string {
	var notes []string
	ids := map[string][]string{}
	for _, spec := range specs {
		if spec.Outcome != result.Skipped {
			continue
		}
		reason, _, _ := strings.Cut(spec.Message, "\n")
		if ids[reason] == nil {
			notes = append(notes, reason)
		}
		ids[reason] = append(ids[reason], spec.ID)
	}
	for i, reason := range notes {
		notes[i] = reason + "\n" + strings.Join(prose.Distinct(ids[reason]), ", ")
	}
	return notes
}
