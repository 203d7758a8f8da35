package run

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
)

// chooseOwnSubject gives the suite of a user's contract its subject: each subject flag replaces its part of "install".
func (s *Selection) chooseOwnSubject(dir string) error {
	suite := s.Named(s.Suite)
	install := suite.Contract.Install
	if s.Image+s.OperandImage != "" && install.Operator == "" {
		return fmt.Errorf("%s: install.operator: missing; it names the Deployment that an image is put in", s.Contract)
	}
	if s.Image != "" {
		install.Image = ""
	}
	if s.OperandImage != "" {
		install.OperandImage = ""
	}
	file, err := filepath.Abs(s.Contract)
	if err != nil {
		return err
	}
	stated, err := subject.Choose(filepath.Dir(file), install.Image, install.OperandImage, install.Manifests)
	if err != nil {
		return fmt.Errorf("%s: install: %w", s.Contract, err)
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
		return fmt.Errorf("%s: %w", s.Contract, err)
	}
	return nil
}
