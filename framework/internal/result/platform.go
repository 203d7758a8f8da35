package result

import (
	"slices"
	"strings"
)

// Fate is how a subject's policies fare on a platform.
type Fate string

// The fates.
const (
	Holds   Fate = "holds"
	Breaks  Fate = "breaks"
	Unknown Fate = "unknown"
)

// Platform is one row of a suite's table of platforms.
type Platform struct {
	Suite string `json:"suite"`
	Unit  string `json:"unit,omitempty"`
	ID    string `json:"id"`
	// Listed is set if the contract asks for it. Only then does a spec fail for it.
	Listed bool `json:"listed,omitempty"`
	Fate   Fate `json:"fate"`
	// ByPacket is set if packets of this run showed the fate. Otherwise it is computed.
	ByPacket bool      `json:"byPacket,omitempty"`
	Breaks   []Problem `json:"breaks,omitempty"`
	Unknowns []Problem `json:"unknowns,omitempty"`
	// Here is set for the platform on which the suite's specs were judged.
	Here *Here `json:"here,omitempty"`
}

// Here is what a run knows of its own platform.
type Here struct {
	// AllSelected is set if no filter left out a spec that ShowsPaths.
	AllSelected bool `json:"allSelected,omitempty"`
	// Caveat says what packets there cannot show.
	Caveat string `json:"caveat,omitempty"`
}

// Problem is one reason for which a platform does not hold.
type Problem struct {
	// Path says what is closed or too open. It is the same in every run that has this problem.
	Path  string `json:"path"`
	Cause string `json:"cause"`
	// Plugins name the readings that have it.
	Plugins []string `json:"plugins,omitempty"`
	Fix     string   `json:"fix,omitempty"`
	// Add is a NetworkPolicy that opens the path, as YAML.
	Add string `json:"add,omitempty"`
	// Spec is the ID of the spec that found it, if it was not computed for the table.
	Spec string `json:"spec,omitempty"`
	// Known is the reason of the known issue that accepts its traffic.
	Known string `json:"known,omitempty"`
}

func (p Problem) String() string {
	if len(p.Plugins) == 0 {
		return p.Path + ": " + p.Cause
	}
	return p.Path + ": " + p.Cause + " (read as by " + strings.Join(p.Plugins, " and ") + ")"
}

// Remedy is the fix, with the policy to add.
func (p Problem) Remedy() string { return strings.TrimSpace(p.Fix + "\n" + p.Add) }

// Problems returns the breaks, then the unknowns.
func (p Platform) Problems() []Problem { return slices.Concat(p.Breaks, p.Unknowns) }

// ShowsPaths reports whether a spec sends traffic to or from the subject as it was installed.
func (s Spec) ShowsPaths() bool {
	sends := slices.Contains(s.Labels, "traffic") || strings.HasPrefix(s.ID, "C-HOOK-")
	// P-RULE-1 takes rules away.
	return sends && s.ID != "P-RULE-1" && s.Level != Advisory && !s.ChangesSubject()
}

// SettlePlatforms gives each row its fate. The row of the run's own platform takes in the verdicts of the specs.
func (r *Run) SettlePlatforms() {
	for i := range r.Platforms {
		row := &r.Platforms[i]
		var brokeByPacket, heldByPacket bool
		if row.Here != nil {
			brokeByPacket, heldByPacket = row.takeIn(r.Specs)
		}
		switch {
		case len(row.Breaks) > 0:
			row.Fate, row.ByPacket = Breaks, brokeByPacket
		case len(row.Unknowns) > 0:
			row.Fate, row.ByPacket = Unknown, false
		default:
			row.Fate, row.ByPacket = Holds, heldByPacket && r.Shard == nil
		}
		row.ByPacket = row.ByPacket && r.Dump == ""
	}
}

func (p *Platform) takeIn(specs []Spec) (brokeByPacket, heldByPacket bool) {
	ofSpec := func(problem Problem) bool { return problem.Spec != "" }
	p.Breaks = slices.DeleteFunc(slices.Clone(p.Breaks), ofSpec)
	p.Unknowns = slices.DeleteFunc(slices.Clone(p.Unknowns), ofSpec)
	whole, sent := p.Here.AllSelected, false
	for _, spec := range specs {
		if spec.Suite != p.Suite || spec.Unit != p.Unit || !spec.ShowsPaths() {
			continue
		}
		problem := Problem{Path: spec.Name, Cause: spec.Message, Spec: spec.ID, Known: spec.Known}
		switch {
		case spec.Outcome == Failed:
			p.Breaks = append(p.Breaks, problem)
			brokeByPacket = brokeByPacket || slices.ContainsFunc(spec.Evidence.Failures, Failure.wasObserved)
		case spec.HasGap(), spec.Limit == Accepted:
			p.Unknowns = append(p.Unknowns, problem)
		case spec.Outcome == Skipped && spec.Limit != NotApplicable && spec.Limit != AbsentParty:
			whole = false
		}
		for _, cell := range spec.Evidence.Cells {
			if cell.Expected == Open && cell.Verdict == Allowed {
				sent = true
				whole = whole && cell.Proof != Computed
			}
		}
	}
	return brokeByPacket, whole && sent
}

func (f Failure) wasObserved() bool {
	switch {
	case f.Cell != nil:
		return f.Cell.Proof != Computed
	case f.Opening != nil:
		return f.Opening.Proof != Computed
	default:
		return true
	}
}
