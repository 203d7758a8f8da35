package judge

import (
	"errors"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Selection is a request that has been checked.
type Selection struct {
	Request
	// Suites has the environment suite, and the Subjects.
	Suites []*subject.Suite
	// Specs lists what will run.
	Specs []result.Spec
	Known contract.KnownIssues
	// Share is set if other machines run the rest of the specs.
	Share *result.Shard

	// narrowed has the suites of which the filter left out a spec that shows paths.
	narrowed map[string]bool
}

// Select loads a request, and works out which specs it selects. It declares them, so a process calls it once.
func Select(catalogue Catalogue, request Request) (*Selection, error) {
	selection, err := Load(catalogue, request)
	if err != nil {
		return nil, err
	}
	var jobs []*ginkgorun.Job
	for _, suite := range selection.Suites {
		jobs = append(jobs, &ginkgorun.Job{Contract: suite.Contract, Specs: catalogue.SpecsOf(suite.Name())})
	}
	ginkgorun.Declare(jobs, func(result.Spec) {})
	return selection, selection.Narrow(ginkgorun.Preview(ginkgorun.Filter{}), ginkgorun.Preview(request.Filter))
}

// Narrow keeps, of all specs, those that the filter has chosen and that belong to the subject which was named.
func (s *Selection) Narrow(all, chosen []result.Spec) error {
	if err := s.CheckKnownIDs(all); err != nil {
		return err
	}
	only, err := s.chooseSubject(chosen)
	if err != nil {
		return err
	}
	if only != "" {
		chosen = slices.DeleteFunc(chosen, func(spec result.Spec) bool { return spec.Suite != only })
	}
	if len(chosen) == 0 {
		return errors.New("no spec is selected; `wireproof list` shows them all, with their labels")
	}
	s.narrowed = map[string]bool{}
	for _, spec := range all {
		// The environment suite is never filtered out.
		if spec.Suite == result.EnvironmentSuite || slices.ContainsFunc(chosen, spec.Same) {
			s.Specs = append(s.Specs, spec)
		} else if spec.ShowsPaths() {
			s.narrowed[spec.Suite] = true
		}
	}
	if err := s.keepShare(); err != nil {
		return err
	}
	s.Suites = slices.DeleteFunc(s.Suites, func(suite *subject.Suite) bool { return len(s.specsOf(suite.Name())) == 0 })
	return nil
}

func (s *Selection) specsOf(suite string) []result.Spec {
	return slices.DeleteFunc(slices.Clone(s.Specs), func(spec result.Spec) bool { return spec.Suite != suite })
}

// Named returns a suite, or nil.
func (s *Selection) Named(name string) *subject.Suite {
	if at := slices.IndexFunc(s.Suites, func(suite *subject.Suite) bool { return suite.Name() == name }); at >= 0 {
		return s.Suites[at]
	}
	return nil
}

// Subjects returns the suites that judge an operator.
func (s *Selection) Subjects() []*subject.Suite {
	return slices.DeleteFunc(slices.Clone(s.Suites), func(suite *subject.Suite) bool { return suite.Name() == result.EnvironmentSuite })
}
