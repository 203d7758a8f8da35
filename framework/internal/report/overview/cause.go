package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// grouping collects the evidence of specs under its causes.
type grouping struct {
	entries []*Entry
	byKey   map[string]*Entry
	bySpec  map[*Spec][]*Entry
	// counted keeps an opening or cell that several specs saw from counting twice.
	counted map[string]*Entry
	// findings numbers those that are about the same objects.
	findings map[string]int
}

// Causes returns those of one spec, as if no other had run. The worst come first.
func (s *Spec) Causes() []*Entry {
	all := causes(Specs{s})
	slices.SortStableFunc(all, func(a, b *Entry) int { return a.Standing.Tone.Compare(b.Standing.Tone) })
	return all
}

func causes(specs Specs) []*Entry {
	g := grouping{byKey: map[string]*Entry{}, bySpec: map[*Spec][]*Entry{}, counted: map[string]*Entry{}, findings: map[string]int{}}
	// Openings go first: they name the rule and its fix, so the spec that has them leads the entry.
	for _, add := range []func(*Spec){g.addOpenings, g.addCells, g.addFindings, g.addFailures, g.addMessage} {
		for _, spec := range specs {
			add(spec)
		}
	}
	for _, entry := range g.entries {
		entry.word()
	}
	slices.SortStableFunc(g.entries, func(a, b *Entry) int { return slices.Index(specs, a.Specs[0]) - slices.Index(specs, b.Specs[0]) })
	return g.entries
}

// standingOfPart is that of one opening, cell, failure or gap. It is zero for one that needs no look.
func (s *Spec) standingOfPart(failed, inconclusive bool, known string) Standing {
	switch {
	case !failed && !inconclusive:
		return Standing{}
	case known != "":
		return Known
	case inconclusive && s.Standing.Tone.Red():
		return Inconclusive
	default:
		return s.ofFailures
	}
}

// StandingOfCell is zero for a cell that is no cause.
func (s *Spec) StandingOfCell(cell result.Cell) Standing {
	return s.standingOfPart(cell.Surprising(), cell.Verdict == result.Inconclusive, cell.Known)
}

func (g *grouping) entry(spec *Spec, standing Standing, known, cause string) *Entry {
	return g.entryOf(identityOf(spec, cause), spec, standing, known)
}

func identityOf(spec *Spec, cause string) string {
	return result.InUnit(spec.Suite, spec.Unit) + " " + cause
}

func (g *grouping) entryOf(identity string, spec *Spec, standing Standing, known string) *Entry {
	if standing == Known {
		known = cmp.Or(known, spec.Known)
	}
	key := strings.Join([]string{identity, standing.Name, known}, "\x00")
	if g.byKey[key] == nil {
		g.byKey[key] = &Entry{Identity: identity, Standing: standing, Known: known}
		g.entries = append(g.entries, g.byKey[key])
	}
	entry := g.byKey[key]
	if !slices.Contains(entry.Specs, spec) {
		entry.Specs, g.bySpec[spec] = append(entry.Specs, spec), append(g.bySpec[spec], entry)
	}
	return entry
}

// firstTime reports whether the entry does not yet have the evidence that parts name.
func (g *grouping) firstTime(entry *Entry, parts ...string) bool {
	key := strings.Join(append(parts, entry.Identity, entry.Standing.Name, entry.Known), "\x00")
	first := g.counted[key] == nil
	g.counted[key] = entry
	return first
}

// ruleCause leaves out the peer: a rule is one thing to fix.
func ruleCause(rule *result.Rule) string {
	place, _, _ := strings.Cut(rule.Place, ",")
	return strings.Join([]string{rule.Policy.Kind, rule.Policy.Namespace, rule.Policy.Name, place}, " ")
}

func unisolatedCause(party, direction string) string { return party + " is open for " + direction }

func (g *grouping) addOpenings(spec *Spec) {
	for _, opening := range spec.Evidence.Openings {
		standing := spec.standingOfPart(opening.Standing == result.Excess, opening.Standing == result.Undecided, opening.Known)
		if standing == (Standing{}) {
			continue
		}
		cause := unisolatedCause(opening.Party, opening.Direction)
		if opening.Rule != nil {
			cause = ruleCause(opening.Rule)
		}
		entry := g.entry(spec, standing, opening.Known, cause)
		if g.firstTime(entry, describeOpening(opening)) {
			entry.Openings = append(entry.Openings, opening)
		}
		if witness := opening.Witness; witness != nil && witness.Surprising() {
			g.addCell(entry, *witness)
			g.counted[connection(*witness)] = entry
		}
	}
}

func connection(cell result.Cell) string {
	return strings.Join([]string{cell.From.Name, cell.To.Name, cell.Service, cell.PortAndFamily()}, " ")
}

func (g *grouping) addCell(entry *Entry, cell result.Cell) {
	if g.firstTime(entry, connection(cell)) {
		entry.Cells = append(entry.Cells, cell)
	}
}

func (g *grouping) addCells(spec *Spec) {
	if len(spec.Evidence.Findings) > 0 {
		return // The findings say what these cells mean.
	}
	for _, cell := range spec.Evidence.Cells {
		standing := spec.StandingOfCell(cell)
		if standing == (Standing{}) {
			continue
		}
		if witnessed := g.counted[connection(cell)]; witnessed != nil && slices.Contains(witnessed.Specs, spec) {
			continue
		}
		g.addCell(g.entry(spec, standing, cell.Known, g.cellCause(spec, cell)), cell)
	}
}

func (g *grouping) cellCause(spec *Spec, cell result.Cell) string {
	if cell.Verdict == result.Allowed {
		if cell.Rule != nil {
			return ruleCause(cell.Rule)
		}
		for _, cause := range []string{unisolatedCause(cell.To.Party, Ingress), unisolatedCause(cell.From.Party, Egress)} {
			if slices.ContainsFunc(g.entries, func(entry *Entry) bool { return entry.Identity == identityOf(spec, cause) }) {
				return cause
			}
		}
	}
	if cell.Verdict == result.Denied || cell.Verdict == result.NotListening {
		return string(cell.Verdict) + " " + cell.Port
	}
	return string(cell.Verdict)
}

// About names a failure's objects, the same in every run.
func About(failure result.Failure) string {
	about := ""
	for _, object := range failure.Objects {
		about += " " + object.Kind + " " + object.Namespace + "/" + prose.WithoutPodNames(object.Name)
	}
	return about
}

func (g *grouping) addFindings(spec *Spec) {
	for _, finding := range spec.Evidence.Findings {
		if standing := spec.standingOfPart(true, false, finding.Known); standing != (Standing{}) {
			cause := spec.ID + About(finding)
			g.findings[cause]++
			identity := fmt.Sprint(spec.Suite, " ", cause, " ", g.findings[cause])
			if spec.Unit != "" && len(finding.Objects) > 0 {
				// Units that share a file share what is wrong in it.
				identity = fmt.Sprint(spec.Suite, " ", cause, " ", finding.Objects[0].Location.File, " ", finding.Message)
			}
			entry := g.entryOf(identity, spec, standing, finding.Known)
			entry.Failures, entry.IsFinding = []result.Failure{finding}, true
		}
	}
}

// addFailures gives a spec an entry for each object that its failures or gaps are about, and one for the rest.
func (g *grouping) addFailures(spec *Spec) {
	for i, failure := range slices.Concat(spec.Evidence.Failures, spec.Evidence.Gaps) {
		isGap := i >= len(spec.Evidence.Failures)
		standing := spec.standingOfPart(!isGap, isGap, failure.Known)
		if !failure.OfTraffic() {
			entry := g.entry(spec, standing, failure.Known, spec.Name+About(failure))
			entry.Failures = append(entry.Failures, failure)
		} else if entry := g.firstOf(spec, standing); entry != nil && failure.Context != "" {
			entry.remarks = append(entry.remarks, spec.Sentence()+": "+strings.TrimRight(failure.Context, ": \n"))
		}
	}
}

// addMessage is for a spec whose evidence does not explain its standing, as when it never ran.
func (g *grouping) addMessage(spec *Spec) {
	if spec.Standing != Passed && spec.Standing != Skipped && g.firstOf(spec, spec.Standing) == nil {
		entry := g.entry(spec, spec.Standing, "", spec.Name)
		entry.remarks = append(entry.remarks, spec.Message)
	}
}

func (g *grouping) firstOf(spec *Spec, standing Standing) *Entry {
	for _, entry := range g.bySpec[spec] {
		if entry.Standing == standing {
			return entry
		}
	}
	return nil
}
