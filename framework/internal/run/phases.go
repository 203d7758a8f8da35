package run

import (
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// phase is some suites that run side by side. A phase starts when the one before it has ended.
type phase struct {
	suites []*subject.Suite
	filter ginkgorun.Filter
	// gate ends the run unless all of the phase's specs pass.
	gate bool
	// disruptive specs may leave the cluster changed.
	disruptive bool
}

func isDisruptive(spec result.Spec) bool { return slices.Contains(spec.Labels, ginkgorun.Disruptive) }

// fitness is the phase that shows that the cluster is fit to judge on. No filter narrows it.
func (s *Selection) fitness() phase {
	return phase{suites: []*subject.Suite{s.Named(result.EnvironmentSuite)}, gate: true}
}

// phases are the environment suite, then the subjects side by side, then each one's disruptive specs alone.
func (s *Selection) phases() []phase {
	together := phase{filter: s.Filter.And("!" + ginkgorun.Disruptive)}
	var alone []phase
	for _, suite := range s.Subjects() {
		specs := s.specsOf(suite.Name())
		if slices.ContainsFunc(specs, func(spec result.Spec) bool { return !isDisruptive(spec) }) {
			together.suites = append(together.suites, suite)
		}
		if slices.ContainsFunc(specs, isDisruptive) {
			alone = append(alone, phase{suites: []*subject.Suite{suite}, filter: s.Filter.And(ginkgorun.Disruptive), disruptive: true})
		}
	}
	return append([]phase{s.fitness(), together}, alone...)
}
