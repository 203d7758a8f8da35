package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// GeneralSuite holds the hazards that apply to any namespace.
const GeneralSuite = result.GeneralSuite

// Catalogue holds the specs that are linked into the program.
type Catalogue struct {
	// Suites are in the order in which they are shown.
	Suites []Entry
	// Contract declares the specs of a user's contract, and General those that apply to any dump.
	Contract, General func()
}

// Entry is one suite of a program.
type Entry struct {
	Name  string
	Specs func()
	// Contract is empty for a suite that comes with wireproof.
	Contract string
}

// SpecsOf returns what declares a suite's specs.
func (c Catalogue) SpecsOf(suite string) func() {
	for _, entry := range c.Suites {
		if entry.Name == suite && entry.Specs != nil {
			return entry.Specs
		}
	}
	return c.Contract
}

// Load reads the suite's contract.
func (e Entry) Load() (*subject.Suite, error) {
	if e.Contract == "" {
		suite, err := subject.BuiltIn(e.Name)
		if err != nil {
			return nil, fmt.Errorf("the %s suite has no contract: %w", e.Name, err)
		}
		return suite, nil
	}
	// This name has no folder, so the paths in "install" start at the working directory.
	file := e.Name + " contract"
	parsed, err := contract.Parse(file, []byte(e.Contract))
	if err != nil {
		return nil, err
	}
	if parsed.Name != e.Name {
		return nil, fmt.Errorf("%s: name: %q is not the name of its suite", file, parsed.Name)
	}
	return &subject.Suite{Contract: parsed, File: file}, nil
}

func (s *Selection) addCatalogue(catalogue Catalogue) error {
	if !slices.ContainsFunc(catalogue.Suites, func(entry Entry) bool { return entry.Name == result.EnvironmentSuite }) {
		return errors.New("this program was built without the environment suite, which every run needs")
	}
	for _, entry := range catalogue.Suites {
		suite, err := entry.Load()
		if err == nil {
			err = s.add(suite)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add refuses a name that another suite or a report already has.
func (s *Selection) add(suite *subject.Suite) error {
	var names []string
	for _, other := range s.Suites {
		names = append(names, other.Name())
	}
	if name := suite.Name(); slices.Contains(names, name) || name == "setup" || name == GeneralSuite {
		return fmt.Errorf("%s: name: %q is taken; the built-in suites are %s", suite.File, name, strings.Join(names, ", "))
	}
	s.Suites = append(s.Suites, suite)
	return nil
}
