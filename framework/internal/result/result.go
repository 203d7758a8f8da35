// Package result is the one typed account of a run. Every report is rendered from it, and report.json stores it.
package result

import (
	"slices"
	"time"

	"github.com/wireproof/wireproof/framework/internal/progress"
)

// FormatVersion is the version of report.json that this build writes.
const FormatVersion = 3

// Run is everything that one run or audit found.
type Run struct {
	Version int       `json:"version"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Ready is how many seconds passed until every subject was ready.
	Ready float64 `json:"ready,omitempty"`
	// Shard is set if this is one part of a run.
	Shard *Shard `json:"shard,omitempty"`
	// Dump is the audited path. It is empty when a cluster was judged.
	Dump string `json:"dump,omitempty"`
	// Units are the charts, overlays and other parts of it that were each judged alone, if there are several.
	Units []string `json:"units,omitempty"`
	// Platform and Plugin are what the cluster or dump was taken to be. Each is empty if nothing showed it.
	Platform string `json:"platform,omitempty"`
	Plugin   string `json:"plugin,omitempty"`
	// Strict makes advisory findings fail the run.
	Strict bool `json:"strict,omitempty"`
	// Interrupted is set when a signal ended the run before all specs had run.
	Interrupted bool `json:"interrupted,omitempty"`
	// Versions are those of wireproof, Kubernetes, Cilium and the like.
	Versions map[string]string `json:"versions,omitempty"`
	Subjects []Subject         `json:"subjects,omitempty"`
	// Imitations describes each part of the cluster that only imitates the real thing.
	Imitations []string `json:"standIns,omitempty"`
	// Bridge describes the API server bridge, when one is installed.
	Bridge string `json:"bridge,omitempty"`
	// Overrides lists each part of a contract that the user replaced.
	Overrides []Override `json:"overrides,omitempty"`
	// Gaps are those that belong to no one spec.
	Gaps []Gap `json:"gaps,omitempty"`
	// GapsUnrecorded is set on reading a report from before version 3, whose gaps were at most notes.
	GapsUnrecorded bool `json:"-"`
	// Caveats say what the run was not asked or not allowed to look at. They cannot change the verdict.
	Caveats []string `json:"caveats,omitempty"`
	// Notes holds what belongs to no one spec, and cannot change the verdict.
	Notes []string `json:"notes,omitempty"`
	// BadInput names each part of a dump that could not be read, or a mistake in a contract, with the cause.
	BadInput []string `json:"badInput,omitempty"`
	// Platforms has a row for each platform, for each subject.
	Platforms []Platform `json:"platforms,omitempty"`
	// Ports has what each port of each subject speaks, before any spec disrupts it.
	Ports []Port `json:"ports,omitempty"`
	Steps []Step `json:"steps,omitempty"`
	Specs []Spec `json:"specs"`
}

// Subject is an operator under test.
type Subject struct {
	// Suite is the suite that judges it, such as "kueue".
	Suite string `json:"suite"`
	// Name is "reference", "installed", "dump", or the base name of the user's image.
	Name          string `json:"name"`
	Image         string `json:"image,omitempty"`
	Digest        string `json:"digest,omitempty"`
	OperandImage  string `json:"operandImage,omitempty"`
	OperandDigest string `json:"operandDigest,omitempty"`
}

// Override is one allowance, expected policy or name that replaced the contract's own.
type Override struct {
	Suite string `json:"suite"`
	// Path is where it sits in the contract, such as "allow.api-server".
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Step is work outside the specs: set-up, a suite's process, or clean-up.
type Step = progress.Step

// Level says what a failure costs.
type Level string

// The levels of a requirement.
const (
	Required Level = "required"
	Expected Level = "expected"
	Advisory Level = "advisory"
)

// Outcome is how a spec ended.
type Outcome string

// The outcomes of a spec. A failed advisory is a finding: it fails only a strict run.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "missed"
	Unproved Outcome = "inconclusive"
	Skipped  Outcome = "skipped"
)

// Word is what people read. The value of Failed is older than its name.
func (o Outcome) Word() string {
	if o == Failed {
		return "failed"
	}
	return string(o)
}

// Spec is the result of one spec. A requirement may have several.
type Spec struct {
	Suite string `json:"suite"`
	ID    string `json:"id"`
	// Unit is the chart, overlay or other part of an audit's input that it judged, if there are several. Name ends with it.
	Unit string `json:"unit,omitempty"`
	// Name starts with the ID, and is the same in every run.
	Name    string   `json:"name"`
	Level   Level    `json:"level"`
	Labels  []string `json:"labels,omitempty"`
	Outcome Outcome  `json:"outcome"`
	// Message explains any outcome but a pass. It may have several lines.
	Message string `json:"message,omitempty"`
	// Limit says why a skipped spec does not count against the run.
	Limit Limit `json:"limit,omitempty"`
	// LeftChanged is set when the spec could not put things back.
	LeftChanged bool `json:"leftChanged,omitempty"`
	// Location is the line of a user's file to look at, where the evidence gives no better one.
	Location Location `json:"location,omitzero"`
	// Known is the reason of the known issue that accepts the whole failure. On a pass, that issue is stale.
	Known string `json:"known,omitempty"`
	// Again is the command that repeats this spec.
	Again   string  `json:"again,omitempty"`
	Seconds float64 `json:"seconds"`
	// Timeline is the spec's log. A pass has none.
	Timeline string   `json:"timeline,omitempty"`
	Evidence Evidence `json:"evidence,omitzero"`
}

// InUnit tells a suite or a spec from the same one in the other units of an audit.
func InUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (in " + unit + ")"
}

// Disruptive labels a spec that reconfigures, restarts, breaks or removes the subject.
const Disruptive = "disruptive"

// ChangesSubject reports whether what the spec saw may be of another subject than the one that was installed.
func (s Spec) ChangesSubject() bool { return slices.Contains(s.Labels, Disruptive) }

// Same reports whether two results are of one spec.
func (s Spec) Same(other Spec) bool { return s.Suite == other.Suite && s.Name == other.Name }

// NotRun returns the spec as skipped for a limit or, where there is none, as inconclusive.
func (s Spec) NotRun(why string, limit Limit) Spec {
	s.Outcome, s.Limit, s.Message = Skipped, limit, "not run: "+why
	if limit == "" {
		s.Outcome = Unproved
	}
	return s
}

// ResultIn returns the spec's result among those that ran, or else the spec as NotRun.
func (s Spec) ResultIn(ran []Spec, why string, limit Limit) Spec {
	if at := slices.IndexFunc(ran, s.Same); at >= 0 {
		return ran[at]
	}
	return s.NotRun(why, limit)
}
