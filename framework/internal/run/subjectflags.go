package run

import (
	"errors"
	"os"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// chooseSubject gives the subject flags to their suite. It returns the one suite that is to run, if one was named.
func (s *Selection) chooseSubject(chosen []result.Spec) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if s.Contract != "" {
		return s.Suite, s.chooseOwnSubject(dir)
	}
	choice, err := subject.Choose(dir, s.Image, s.OperandImage, s.Manifests)
	if err != nil || choice.IsZero() {
		return s.Suite, err
	}
	objects, err := kube.ReadPaths(choice.Manifests...)
	if err != nil {
		return "", err
	}
	candidates := slices.DeleteFunc(slices.Clone(s.Suites), func(suite *subject.Suite) bool {
		return suite.Name() == result.EnvironmentSuite || (s.Suite != "" && suite.Name() != s.Suite) ||
			!slices.ContainsFunc(chosen, func(spec result.Spec) bool { return spec.Suite == suite.Name() })
	})
	if len(candidates) == 0 {
		return "", errors.New("a subject was named, and none of its specs is selected")
	}
	at := slices.IndexFunc(candidates, func(suite *subject.Suite) bool { return subject.OperatorIn(objects, suite.Contract) != nil })
	suite := candidates[max(0, at)]
	suite.Choice = choice
	return suite.Name(), suite.Check()
}
