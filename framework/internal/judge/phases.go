package judge

import (
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// phase is some specs, whose suites run side by side. A phase starts when the one before it has ended.
type phase struct {
	specs []result.Spec
	// gate ends the run unless all of the phase's specs pass.
	gate bool
	// clusterWide specs are known to change more than their own subject.
	clusterWide bool
}

// part is the specs of one suite that share a process.
type part struct {
	// adjective tells a suite's steps apart.
	adjective string
	names     []string
}

// partsOf divides a suite's specs. Those that change nothing run at once, and the disruptive ones when they have ended.
func (p phase) partsOf(suite string) (plain, watching, disruptive part) {
	watching.adjective, disruptive.adjective = "watching ", "disruptive "
	if p.clusterWide {
		disruptive.adjective = "cluster-wide "
	}
	for _, spec := range p.specs {
		switch {
		case spec.Suite != suite:
		case spec.ChangesSubject():
			disruptive.names = append(disruptive.names, spec.Name)
		case slices.Contains(spec.Labels, ginkgorun.Watching):
			watching.names = append(watching.names, spec.Name)
		default:
			plain.names = append(plain.names, spec.Name)
		}
	}
	return plain, watching, disruptive
}

// fitness is the phase that shows that the cluster is fit to judge on. No filter narrows it, but --namespaces leaves it out.
func (s *Selection) fitness() phase {
	return phase{specs: s.specsOf(result.EnvironmentSuite), gate: true}
}

// phases are the environment suite, the specs that no other subject notices, and last each subject's other specs alone.
func (s *Selection) phases() []phase {
	// Only of built-in suites is it known what their specs touch, and what they would notice.
	allBuiltIn := !slices.ContainsFunc(s.Subjects(), func(suite *subject.Suite) bool { return suite.File != "" })
	var together phase
	var last []phase
	for _, suite := range s.Subjects() {
		alone := phase{clusterWide: allBuiltIn}
		for _, spec := range s.specsOf(suite.Name()) {
			if spec.ChangesSubject() && (!allBuiltIn || slices.Contains(spec.Labels, ginkgorun.Alone)) {
				alone.specs = append(alone.specs, spec)
			} else {
				together.specs = append(together.specs, spec)
			}
		}
		last = append(last, alone)
	}
	return slices.DeleteFunc(append([]phase{s.fitness(), together}, last...), func(one phase) bool { return len(one.specs) == 0 })
}
