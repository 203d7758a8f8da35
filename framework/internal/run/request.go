package run

import (
	"fmt"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// Request is what a user asked to have judged.
type Request struct {
	Filter       ginkgorun.Filter
	Suite        string
	Contract     string
	KnownIssues  string
	Image        string
	OperandImage string
	Manifests    []string
	Strict       bool
}

// Load reads the contracts and the known issues that a request names. Its errors are the user's to mend.
func Load(catalogue Catalogue, request Request) (*Selection, error) {
	selection := &Selection{Request: request}
	if err := request.Filter.Check(); err != nil {
		return nil, err
	}
	for _, name := range catalogue.Names {
		suite, err := subject.BuiltIn(name)
		if err != nil {
			return nil, err
		}
		selection.Suites = append(selection.Suites, suite)
	}
	if err := selection.addContract(catalogue); err != nil {
		return nil, err
	}
	if selection.Suite != "" && selection.Named(selection.Suite) == nil {
		return nil, fmt.Errorf("--suite: there is no suite %q; `wireproof list` shows them", selection.Suite)
	}
	return selection, selection.addKnownIssues()
}

func (s *Selection) addContract(catalogue Catalogue) error {
	if s.Contract == "" {
		return nil
	}
	content, err := contract.ReadFile(s.Contract)
	if err != nil {
		return err
	}
	own, err := contract.Parse(s.Contract, content)
	if err != nil {
		return err
	}
	if s.Named(own.Name) != nil || own.Name == "setup" || own.Name == generalSuite {
		return fmt.Errorf("%s: name: %q is taken; the built-in suites are %s", s.Contract, own.Name, strings.Join(catalogue.Names, ", "))
	}
	s.Suite, s.Suites = own.Name, append(s.Suites, &subject.Suite{Contract: own, File: s.Contract})
	return nil
}
