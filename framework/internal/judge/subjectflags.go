package judge

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// chooseSubject gives the subject flags to their suite. It returns the one suite that is to run, if one was named.
func (s *Selection) chooseSubject(chosen []result.Spec) (string, error) {
	dir, err := os.Getwd()
	if err != nil || s.NoInstall {
		return s.Suite, err
	}
	choice, err := subject.Choose(dir, s.Image, s.OperandImage, s.Manifests)
	if err != nil {
		return "", err
	}
	if named := s.Named(s.Suite); named != nil && named.File != "" {
		return s.Suite, chooseOwnSubject(named, choice)
	}
	candidates := slices.DeleteFunc(s.Subjects(), func(suite *subject.Suite) bool {
		return (s.Suite != "" && suite.Name() != s.Suite) || !slices.ContainsFunc(chosen, func(spec result.Spec) bool { return spec.Suite == suite.Name() })
	})
	if !choice.IsZero() {
		return giveToItsSuite(choice, candidates)
	}
	for _, suite := range candidates {
		if suite.File != "" {
			err = errors.Join(err, chooseOwnSubject(suite, choice))
		}
	}
	return s.Suite, err
}

// giveToItsSuite finds the suite whose operator is in the manifests or, given only an operand, the one that has an operand.
func giveToItsSuite(choice subject.Choice, candidates []*subject.Suite) (string, error) {
	if len(candidates) == 0 {
		return "", errors.New("a subject was named, and none of its specs is selected")
	}
	var fitting []*subject.Suite
	var misfits error
	for _, suite := range candidates {
		trial := *suite
		trial.Choice = choice
		if err := trial.Check(); err != nil {
			misfits = errors.Join(misfits, err)
		} else if len(choice.Manifests) > 0 || suite.Bundle.Operand != nil || len(candidates) == 1 {
			fitting = append(fitting, suite)
		}
	}
	switch {
	case len(fitting) == 1:
		fitting[0].Choice = choice
		return fitting[0].Name(), nil
	case len(fitting) == 0 && misfits != nil:
		return "", misfits
	default:
		return "", errors.New("it is not clear which suite is to judge this subject: name one with --suite")
	}
}

// chooseOwnSubject gives the suite of a user's contract its subject: each subject flag replaces its part of "install".
func chooseOwnSubject(suite *subject.Suite, flags subject.Choice) error {
	file, err := filepath.Abs(suite.File)
	if err != nil {
		return err
	}
	if err := suite.ChooseOwn(filepath.Dir(file), flags); err != nil {
		return spelling.Reread(suite.File).Locate(err)
	}
	return suite.Check()
}
