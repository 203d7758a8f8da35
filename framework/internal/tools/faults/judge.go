package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// sentTraffic reports whether a spec failed on the wire. One of admission or authorization judges the answers to requests, and so has no cells.
func sentTraffic(spec result.Spec) bool {
	asksServer := slices.Contains(spec.Labels, "admission") || slices.Contains(spec.Labels, "authorization")
	return slices.Contains(spec.Labels, "traffic") &&
		(asksServer || slices.ContainsFunc(spec.Evidence.Cells, result.Cell.Surprising) || slices.ContainsFunc(spec.Evidence.Openings, isWitnessed))
}

// catcher returns the spec that catches a fault.
func catcher(f fault, specs []result.Spec) (result.Spec, error) {
	for _, spec := range specs {
		if spec.ID == f.CaughtBy && spec.Outcome == result.Failed && f.Says.MatchString(spec.Message) &&
			(!strings.Contains(spec.ID, "-NET-") || sentTraffic(spec)) {
			return spec, nil
		}
	}
	return result.Spec{}, fmt.Errorf("no spec of %s failed and said `%s`:\n%s", f.CaughtBy, f.Says, describe(specs))
}

// inconclusiveFor returns the spec that names a fault of the cluster, provided that the run ends as inconclusive.
func inconclusiveFor(says *regexp.Regexp, specs []result.Spec) (result.Spec, error) {
	status := result.Run{Specs: specs}.Status()
	at := slices.IndexFunc(specs, func(spec result.Spec) bool { return spec.Outcome == result.Unproved && says.MatchString(spec.Message) })
	if at < 0 || status != result.StatusInconclusive {
		return result.Spec{}, fmt.Errorf("expected status %d and the cause `%s`, got status %d:\n%s", result.StatusInconclusive, says, status, describe(specs))
	}
	return specs[at], nil
}

func allPassed(specs []result.Spec) error {
	if len(specs) == 0 || slices.ContainsFunc(specs, func(spec result.Spec) bool { return spec.Outcome != result.Passed }) {
		return fmt.Errorf("not every spec passed:\n%s", describe(specs))
	}
	return nil
}

func describe(specs []result.Spec) string {
	if len(specs) == 0 {
		return "no spec ran"
	}
	var lines []string
	for _, spec := range specs {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", spec.Outcome.Word(), spec.Name, spec.Message)))
	}
	return strings.Join(lines, "\n")
}
