package ginkgorun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Spec is the spec that is running. Ginkgo runs one at a time in a process.
type Spec struct {
	*Job
	Evidence result.Evidence

	// Matched is what a matcher of ours has just refused.
	Matched error

	began bool
	// sharing is set while the spec takes a step that others share.
	sharing *Sharing
	// limit is why the spec was skipped.
	limit result.Limit
	// ended is set if the spec failed with typed causes, and not by an assertion.
	ended  bool
	causes []cause
	// gaps are the causes that it went on past.
	gaps []cause
	// requests are those that failed through no fault of the subject's.
	requests      []kube.FailedRequest
	apiServerDown error
}

const cleanUps = types.NodeTypeCleanupAfterEach | types.NodeTypeCleanupAfterAll

var current *Spec

// Current returns the running spec. While specs are being declared, it has only its job.
func Current() *Spec { return current }

func describe(report types.SpecReport) result.Spec {
	id, _, _ := strings.Cut(report.LeafNodeText, " ")
	spec := result.Spec{Suite: report.ContainerHierarchyTexts[0], ID: id, Name: report.LeafNodeText, Labels: report.Labels()}
	for _, level := range []result.Level{result.Required, result.Expected, result.Advisory} {
		if slices.Contains(spec.Labels, string(level)) {
			spec.Level = level
		}
	}
	return spec
}

func (s *Spec) result(report types.SpecReport) result.Spec {
	s.recordEnding(report)
	spec := describe(report)
	spec.Unit, spec.Seconds, spec.Evidence = s.Unit, report.RunTime.Seconds(), s.Evidence
	spec.LeftChanged = len(report.AdditionalFailures) > 0 || report.Failure.FailureNodeType.Is(cleanUps)
	spec.Message = result.Describe(slices.Concat(s.Evidence.Failures, s.Evidence.Findings, s.Evidence.Gaps))
	switch {
	case len(s.Evidence.Failures)+len(s.Evidence.Findings) > 0:
		spec.Outcome = result.Failed
	case len(s.Evidence.Gaps) > 0 || report.Failed():
		spec.Outcome = result.Unproved
	case report.State == types.SpecStateSkipped:
		spec.Outcome, spec.Limit, spec.Message = result.Skipped, s.limit, strings.TrimSpace(report.Failure.Message)
	default:
		spec.Outcome = result.Passed
	}
	if spec.Outcome != result.Passed {
		spec.Timeline = timeline(report)
	}
	return accept(spec, s.knownOf(spec.ID))
}

// recordEnding adds to the evidence how Ginkgo saw the spec end.
func (s *Spec) recordEnding(report types.SpecReport) {
	gap := func(format string, args ...any) {
		s.Evidence.Gaps = append(s.Evidence.Gaps, result.Gap{Message: strings.TrimSpace(fmt.Sprintf(format, args...))})
	}
	switch failure := report.Failure; {
	case report.State == types.SpecStatePassed, report.State == types.SpecStateSkipped && s.limit != "":
	case report.State == types.SpecStateSkipped:
		gap("the spec skipped itself, and not for a stated limit: %s", failure.Message)
	case report.State != types.SpecStateFailed:
		gap("the spec was %s: %s %s", report.State, failure.Message, failure.ForwardedPanic)
	case failure.FailureNodeType.Is(cleanUps):
		gap("the spec ended, but could not put things back: %s", failure.Message)
	default:
		s.placeBlame(report)
	}
	for _, later := range report.AdditionalFailures {
		gap("then it could not put things back: %s", later.Failure.Message)
	}
}

func timeline(report types.SpecReport) string {
	var text strings.Builder
	for _, event := range report.SpecEvents.WithType(types.SpecEventByStart) {
		fmt.Fprintf(&text, "%6.1f s  %s\n", event.TimelineLocation.Time.Sub(report.StartTime).Seconds(), event.Message)
	}
	return text.String() + report.CapturedGinkgoWriterOutput
}
