package run

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
)

// chooseOwnSubject gives the suite of a user's contract its subject: each subject flag replaces its part of "install".
func (s *Selection) chooseOwnSubject(suite *subject.Suite, dir string) error {
	install := suite.Contract.Install
	if s.Image+s.OperandImage != "" && install.Operator == "" {
		return fmt.Errorf("%s: install.operator: missing; it names the Deployment that an image is put in", suite.File)
	}
	if s.Image != "" {
		install.Image = ""
	}
	if s.OperandImage != "" {
		install.OperandImage = ""
	}
	file, err := filepath.Abs(suite.File)
	if err != nil {
		return err
	}
	stated, err := subject.Choose(filepath.Dir(file), install.Image, install.OperandImage, install.Manifests)
	if err != nil {
		return fmt.Errorf("%s: install: %w", suite.File, err)
	}
	manifests := s.Manifests
	if len(manifests) == 0 {
		manifests = stated.Manifests
	}
	if suite.Choice, err = subject.Choose(dir, cmp.Or(s.Image, stated.Image), cmp.Or(s.OperandImage, stated.OperandImage), manifests); err != nil {
		return err
	}
	suite.Choice.FromContract = s.Image+s.OperandImage == "" && len(s.Manifests) == 0
	if err := suite.Check(); err != nil {
		return fmt.Errorf("%s: %w", suite.File, err)
	}
	return nil
}
