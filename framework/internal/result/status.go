package result

import "slices"

// Exit statuses of the command.
const (
	StatusPassed       = 0
	StatusFailed       = 1
	StatusBadInput     = 2
	StatusInconclusive = 3
)

// Fails reports whether a spec has a failure that fails the run.
func (r Run) Fails(spec Spec) bool {
	return spec.Outcome == Failed && spec.Known == "" && (spec.Level != Advisory || r.Strict)
}

// HasGap reports whether the spec, whatever else it found, keeps the run from being conclusive.
func (s Spec) HasGap() bool {
	return s.Outcome == Unproved || (s.Outcome == Skipped && s.Limit == "") || slices.ContainsFunc(s.Evidence.Gaps, Gap.IsNew)
}

// FailedSteps returns the steps that ended in failure.
func (r Run) FailedSteps() []Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(step Step) bool { return step.Failure == "" })
}

// StaleKnownIssues returns the IDs that the known-issues file lists although all their specs that ran passed.
func (r Run) StaleKnownIssues() []string {
	var stale []string
	for _, spec := range r.Specs {
		stillOpen := func(other Spec) bool {
			return other.ID == spec.ID && (other.Outcome == Failed || other.Outcome == Unproved)
		}
		if spec.Known != "" && spec.Outcome == Passed && !slices.Contains(stale, spec.ID) && !slices.ContainsFunc(r.Specs, stillOpen) {
			stale = append(stale, spec.ID)
		}
	}
	return stale
}

// EnvironmentSuite shows that the cluster is fit to judge on. It judges no subject.
const EnvironmentSuite = "environment"

// GeneralSuite looks for the hazards of any operator, with no contract.
const GeneralSuite = "general"

// JudgedNothing reports whether the run would have no verdict even if nothing had gone wrong in it.
func (r Run) JudgedNothing() bool {
	judgesSubject := func(spec Spec) bool {
		return spec.Suite != EnvironmentSuite && (spec.Outcome == Passed || spec.Outcome == Failed)
	}
	notEnvironmentPass := func(spec Spec) bool { return spec.Suite != EnvironmentSuite || spec.Outcome != Passed }
	onlyEnvironment := len(r.Subjects) == 0 && len(r.Specs) > 0 && !slices.ContainsFunc(r.Specs, notEnvironmentPass)
	// All that a shard was given may be skipped. The merged run must have judged something.
	return !onlyEnvironment && r.Shard == nil && !slices.ContainsFunc(r.Specs, judgesSubject)
}

// Status is the command's exit status for this run.
func (r Run) Status() int {
	switch {
	case slices.ContainsFunc(r.Specs, r.Fails):
		return StatusFailed
	case len(r.BadInput) > 0:
		return StatusBadInput
	case r.Interrupted, len(r.Gaps) > 0, len(r.FailedSteps()) > 0, slices.ContainsFunc(r.Specs, Spec.HasGap), r.JudgedNothing():
		return StatusInconclusive
	default:
		return StatusPassed
	}
}
