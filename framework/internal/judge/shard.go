package judge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/manifests"
)

// The seconds that are assumed of a spec whose requirement has not been timed.
const (
	untimed           = 1
	untimedDisruptive = 20
)

// keepShare narrows the selection to the shard that was asked for.
func (s *Selection) keepShare() error {
	if s.Shard == "" {
		if s.Durations != "" {
			return errors.New("--durations is for --shard")
		}
		return nil
	}
	first, second, _ := strings.Cut(s.Shard, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 1 || index > count || count > result.MostShards {
		return fmt.Errorf("--shard: %q is not I/N, with I from 1 to N and N up to %d", s.Shard, result.MostShards)
	}
	seconds, err := readDurations(s.Durations)
	if err != nil {
		return fmt.Errorf("--durations: %w", err)
	}
	s.Share = &result.Shard{Index: index, Count: count, Plan: divide(s.Specs, count, seconds)}
	s.Specs = slices.DeleteFunc(s.Specs, func(spec result.Spec) bool {
		return slices.ContainsFunc(s.Share.Plan, func(planned result.Planned) bool { return planned.Shard != index && spec.Same(planned.Spec()) })
	})
	return nil
}

// readDurations returns the seconds of each requirement: in a report, or else as measured with the reference operators.
func readDurations(file string) (map[string]float64, error) {
	seconds := map[string]float64{}
	if file == "" {
		return seconds, json.Unmarshal(manifests.Durations, &seconds)
	}
	earlier, err := report.Read(file)
	for _, spec := range earlier.Specs {
		if spec.Seconds > 0 {
			seconds[spec.ID] += spec.Seconds
		}
	}
	return seconds, err
}

// divide gives each requirement, the longest first, to the shard that has least to do. Every shard must come to the same plan.
// A requirement stays whole, so that one shard can tell whether its known issue is stale.
func divide(specs []result.Spec, count int, measured map[string]float64) (plan []result.Planned) {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec result.Spec) bool { return spec.Suite == result.EnvironmentSuite })
	seconds := map[string]float64{}
	for _, spec := range specs {
		switch took, timed := measured[spec.ID]; {
		case timed:
			seconds[spec.ID] = took
		case spec.ChangesSubject():
			seconds[spec.ID] += untimedDisruptive
		default:
			seconds[spec.ID] += untimed
		}
	}
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(seconds[b], seconds[a]), cmp.Compare(a, b)) }
	loads, shardOf := make([]float64, count), map[string]int{}
	for _, id := range slices.SortedFunc(maps.Keys(seconds), longestFirst) {
		least := slices.Index(loads, slices.Min(loads))
		loads[least] += seconds[id]
		shardOf[id] = least + 1
	}
	for _, spec := range specs {
		plan = append(plan, result.Planned{Shard: shardOf[spec.ID], Suite: spec.Suite, ID: spec.ID, Name: spec.Name, Level: spec.Level, Labels: spec.Labels})
	}
	return plan
}
