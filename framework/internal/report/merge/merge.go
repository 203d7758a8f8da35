// Package merge joins the results of a run's shards into that of the whole run.
package merge

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// Part is one shard's result, and where it was read from.
type Part struct {
	File string
	result.Run
}

// Join returns the whole run, given at least one part. It refuses parts that are not of one run. A shard that is missing is a failed step.
func Join(parts []Part) (result.Run, error) {
	if err := checkOneRun(parts); err != nil {
		return result.Run{}, err
	}
	parts = slices.SortedFunc(slices.Values(parts), func(a, b Part) int { return a.Shard.Index - b.Shard.Index })
	earliest := slices.MinFunc(parts, func(a, b Part) int { return a.Started.Compare(b.Started) })
	whole := result.Run{Started: earliest.Started, Strict: earliest.Strict, Versions: map[string]string{}}
	byIndex := map[int]result.Run{}
	for _, part := range parts {
		byIndex[part.Shard.Index] = part.Run
		add(&whole, part.Run)
	}
	for index := 1; index <= earliest.Shard.Count; index++ {
		if _, there := byIndex[index]; !there {
			whole.Steps = append(whole.Steps, result.Step{Name: fmt.Sprintf("shard %d", index), Failure: "its report is missing"})
		}
	}
	for _, planned := range earliest.Shard.Plan {
		why := fmt.Sprintf("there is no result from shard %d", planned.Shard)
		whole.Specs = append(whole.Specs, planned.Spec().ResultIn(byIndex[planned.Shard].Specs, why, ""))
	}
	whole.SettlePlatforms()
	return whole, nil
}

// add takes in all of a shard's result but its subjects' specs.
func add(whole *result.Run, shard result.Run) {
	offset := shard.Started.Sub(whole.Started).Seconds()
	whole.Seconds, whole.Interrupted = max(whole.Seconds, offset+shard.Seconds), whole.Interrupted || shard.Interrupted
	maps.Copy(whole.Versions, shard.Versions)
	whole.Subjects, whole.Imitations = union(whole.Subjects, shard.Subjects), union(whole.Imitations, shard.Imitations)
	whole.Gaps = result.WithNew(whole.Gaps, shard.Gaps...)
	whole.Overrides, whole.Notes = union(whole.Overrides, shard.Overrides), union(whole.Notes, shard.Notes)
	whole.BadInput, whole.Caveats = union(whole.BadInput, shard.BadInput), union(whole.Caveats, shard.Caveats)
	whole.Platform, whole.Plugin = cmp.Or(whole.Platform, shard.Platform), cmp.Or(whole.Plugin, shard.Plugin)
	for _, row := range shard.Platforms {
		whole.Platforms = withRow(whole.Platforms, row)
	}
	whole.AddPorts(shard.Ports)
	whole.Bridge = cmp.Or(whole.Bridge, shard.Bridge)
	for _, step := range shard.Steps {
		step.Name, step.Start = fmt.Sprintf("shard %d: %s", shard.Shard.Index, step.Name), offset+step.Start
		whole.Steps = append(whole.Steps, step)
	}
	// Each shard has a cluster of its own, and all must be fit.
	for _, spec := range shard.Specs {
		if at := slices.IndexFunc(whole.Specs, spec.Same); spec.Suite == result.EnvironmentSuite && at < 0 {
			whole.Specs = append(whole.Specs, spec)
		} else if at >= 0 && whole.Specs[at].Outcome != result.Unproved && spec.Outcome != result.Passed {
			whole.Specs[at] = spec
		}
	}
}

// withRow keeps each problem that any shard has computed.
func withRow(rows []result.Platform, row result.Platform) []result.Platform {
	at := slices.IndexFunc(rows, func(other result.Platform) bool { return other.Suite == row.Suite && other.ID == row.ID })
	if at < 0 {
		return append(rows, row)
	}
	joined := func(all, more []result.Problem) []result.Problem {
		return slices.Concat(all, slices.DeleteFunc(slices.Clone(more), func(problem result.Problem) bool {
			return slices.ContainsFunc(all, func(other result.Problem) bool { return other.Path == problem.Path })
		}))
	}
	rows[at].Breaks, rows[at].Unknowns = joined(rows[at].Breaks, row.Breaks), joined(rows[at].Unknowns, row.Unknowns)
	return rows
}

func union[T comparable](all, more []T) []T {
	for _, one := range more {
		if !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

func checkOneRun(parts []Part) error {
	for i, part := range parts {
		if part.Shard == nil {
			return fmt.Errorf("%s is not the report of a shard: run with --shard I/N", part.File)
		}
		if part.Shard.Index < 1 || part.Shard.Index > part.Shard.Count || part.Shard.Count > result.MostShards {
			return fmt.Errorf("%s is damaged: it says that it is shard %d of %d", part.File, part.Shard.Index, part.Shard.Count)
		}
		for _, earlier := range parts[:i] {
			if difference := conflict(earlier.Run, part.Run); difference != "" {
				return fmt.Errorf("%s and %s are not two shards of one run: %s", earlier.File, part.File, difference)
			}
		}
	}
	return nil
}

func conflict(a, b result.Run) string {
	switch {
	case a.Shard.Count != b.Shard.Count:
		return fmt.Sprintf("one is of %d shards, and one of %d", a.Shard.Count, b.Shard.Count)
	case a.Shard.Index == b.Shard.Index:
		return fmt.Sprintf("both are shard %d", a.Shard.Index)
	case !reflect.DeepEqual(a.Shard.Plan, b.Shard.Plan):
		return "they selected or divided the specs differently; give each the same flags and the same --durations"
	case a.Strict != b.Strict:
		return "only one had --strict"
	}
	for _, name := range slices.Sorted(maps.Keys(a.Versions)) {
		if other, has := b.Versions[name]; has && other != a.Versions[name] {
			return fmt.Sprintf("%s was %s and %s", name, a.Versions[name], other)
		}
	}
	for _, subject := range a.Subjects {
		if slices.ContainsFunc(b.Subjects, func(other result.Subject) bool { return other.Suite == subject.Suite && other != subject }) {
			return "they judged different builds in the suite " + subject.Suite
		}
	}
	return ""
}
