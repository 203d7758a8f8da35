package run

import (
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// phase is some specs, whose suites run side by side. A phase starts when the one before it has ended.
type phase struct {
	specs []result.Spec
	// gate ends the run unless all of the phase's specs pass.
	gate bool
	// disruptive specs may leave the cluster changed.
	disruptive bool
	// clusterWide specs are known to change more than their own subject.
	clusterWide bool
}

// namesIn returns the names of a suite's specs in this phase.
func (p phase) namesIn(suite string) (names []string) {
	for _, spec := range p.specs {
		if spec.Suite == suite {
			names = append(names, spec.Name)
		}
	}
	return names
}

func isDisruptive(spec result.Spec) bool { return slices.Contains(spec.Labels, ginkgorun.Disruptive) }

// fitness is the phase that shows that the cluster is fit to judge on. No filter narrows it, but --namespaces leaves it out.
func (s *Selection) fitness() phase {
	return phase{specs: s.specsOf(result.EnvironmentSuite), gate: true}
}

// phases are the environment suite, the specs that change nothing, those that change only their own subject,
// and last each subject's other specs alone.
func (s *Selection) phases() []phase {
	reading, contained := phase{}, phase{disruptive: true}
	var last []phase
	for _, suite := range s.Subjects() {
		alone := phase{disruptive: true, clusterWide: suite.File == ""}
		for _, spec := range s.specsOf(suite.Name()) {
			switch {
			case !isDisruptive(spec):
				reading.specs = append(reading.specs, spec)
			// Only of a built-in suite is it known what its specs touch.
			case suite.File != "" || slices.Contains(spec.Labels, ginkgorun.NeedsOwnCluster) || slices.Contains(spec.Labels, ginkgorun.Alone):
				alone.specs = append(alone.specs, spec)
			default:
				contained.specs = append(contained.specs, spec)
			}
		}
		last = append(last, alone)
	}
	later := slices.DeleteFunc(append([]phase{reading, contained}, last...), func(one phase) bool { return len(one.specs) == 0 })
	return append([]phase{s.fitness()}, later...)
}

// adjective tells a suite's steps apart.
func (p phase) adjective() string {
	switch {
	case p.clusterWide:
		return "cluster-wide "
	case p.disruptive:
		return "disruptive "
	default:
		return ""
	}
}
