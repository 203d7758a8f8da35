// Package run carries out a run: it chooses the suites, has the cluster prepared, runs each phase, and writes the reports.
package run

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// Catalogue holds the specs that are linked into the program.
type Catalogue struct {
	// Names lists the built-in suites in the order in which they are shown, and Specs declares each.
	Names []string
	Specs map[string]func()
	// Contract declares the specs of a user's contract, and General those that apply to any dump.
	Contract, General func()
}

// SpecsOf returns what declares a suite's specs.
func (c Catalogue) SpecsOf(suite string) func() {
	if specs, builtIn := c.Specs[suite]; builtIn {
		return specs
	}
	return c.Contract
}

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

// Selection is a request that has been checked.
type Selection struct {
	Request
	// Suites starts with the environment suite.
	Suites []*subject.Suite
	// Specs lists what will run.
	Specs []result.Spec
	Known contract.KnownIssues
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
	all, chosen := ginkgorun.Preview(ginkgorun.Filter{}), ginkgorun.Preview(request.Filter)
	if err := selection.CheckKnownIDs(all); err != nil {
		return nil, err
	}
	only, err := selection.chooseSubject(chosen)
	if err != nil {
		return nil, err
	}
	if only != "" {
		chosen = slices.DeleteFunc(chosen, func(spec result.Spec) bool { return spec.Suite != only })
	}
	if len(chosen) == 0 {
		return nil, errors.New("no spec is selected; `wireproof list` shows them all, with their labels")
	}
	// The environment suite is never filtered out.
	selection.Specs = slices.DeleteFunc(all, func(spec result.Spec) bool {
		return spec.Suite != result.EnvironmentSuite && !slices.ContainsFunc(chosen, func(other result.Spec) bool { return same(spec, other) })
	})
	selection.Suites = slices.DeleteFunc(selection.Suites, func(suite *subject.Suite) bool { return len(selection.specsOf(suite.Name())) == 0 })
	return selection, nil
}

func same(a, b result.Spec) bool { return a.Suite == b.Suite && a.Name == b.Name }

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

func (s *Selection) addKnownIssues() error {
	if s.KnownIssues == "" {
		return nil
	}
	content, err := contract.ReadFile(s.KnownIssues)
	if err != nil {
		return err
	}
	if s.Known, err = contract.ParseKnownIssues(s.KnownIssues, content); err != nil {
		return err
	}
	for i, override := range s.Known.Overrides {
		if s.Named(override.Contract) == nil || override.Contract == result.EnvironmentSuite {
			return fmt.Errorf("%s: overrides[%d].contract: there is no contract %q to override", s.KnownIssues, i, override.Contract)
		}
	}
	for _, suite := range s.Suites {
		if suite.Contract, err = s.Known.Apply(suite.Contract); err != nil {
			return err
		}
	}
	return nil
}

// CheckKnownIDs refuses a known issue that is no requirement of a subject, since a typing error would excuse nothing.
func (s *Selection) CheckKnownIDs(all []result.Spec) error {
	for i, issue := range s.Known.Known {
		if !slices.ContainsFunc(all, func(spec result.Spec) bool { return spec.ID == issue.ID && spec.Suite != result.EnvironmentSuite }) {
			return fmt.Errorf("%s: known[%d].id: there is no requirement %q; `wireproof list` shows them", s.KnownIssues, i, issue.ID)
		}
	}
	return nil
}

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

// annotate adds to a result what only the request knows.
func (s *Selection) annotate(run *result.Run) {
	run.Strict = s.Strict
	for i, spec := range run.Specs {
		for _, issue := range s.Known.Known {
			if issue.ID == spec.ID {
				run.Specs[i].Known = issue.Reason
			}
		}
	}
	for _, override := range s.Known.Overrides {
		if s.Named(override.Contract) != nil {
			run.Overrides = append(run.Overrides, result.Override{Suite: override.Contract, Path: override.Entry, Reason: override.Reason})
		}
	}
}
