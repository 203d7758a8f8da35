// Package faults shows that the suites can fail: it breaks the reference operators and the cluster, one fault at a time.
package faults

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/manifests"
)

const (
	kueueSuite = "kueue"
	maasSuite  = "maas"
)

// variants are the faults of one reference operator.
type variants struct {
	// Lease is the operator's leader lease, if it has one.
	Lease  contract.Name `json:"lease"`
	Faults []fault       `json:"faults"`
}

// fault is a variant of a reference operator, and what the specs must say of it.
type fault struct {
	Number   int    `json:"number"`
	Title    string `json:"title"`
	CaughtBy string `json:"caughtBy"`
	// Spec narrows the requirement to the specs whose text starts with it.
	Spec  string         `json:"spec"`
	Says  *regexp.Regexp `json:"says"`
	Edits []edit         `json:"edits"`
	Signs []sign         `json:"signs"`
	// The operators do not prune, so what one build has and the other lacks is deleted for them.
	DeleteOnInjection []objects `json:"deleteOnInjection"`
	DeleteOnRemoval   []objects `json:"deleteOnRemoval"`
	// Restart is a party whose pods are replaced once the signs have come, and again once they have gone.
	Restart string `json:"restart"`
	// Settles is set for a fault that is whole only once the operand has rolled.
	Settles bool `json:"settles"`
}

// focusOn selects specs by a requirement's ID, which the start of their text may follow.
func focusOn(names ...string) ginkgorun.Filter {
	var filter ginkgorun.Filter
	for _, name := range names {
		filter.Focus = append(filter.Focus, `(^|\s)`+regexp.QuoteMeta(strings.TrimSpace(name))+`\b`)
	}
	return filter
}

func (f fault) filter() ginkgorun.Filter { return focusOn(f.CaughtBy + " " + f.Spec) }

// mutation says how the mutants of the Kueue operator's policies are tried.
type mutation struct {
	// Under is the fault whose variant lets edited policies be.
	Under int                 `json:"under"`
	First map[string][]string `json:"first"`
	All   []string            `json:"all"`
	// Equivalent gives, by policy and mutant, why no traffic can show it.
	Equivalent map[string]map[string]string `json:"equivalent"`
}

// Plan is what a run tries.
type Plan struct {
	suites        map[string]variants
	mutation      *mutation
	noRepair      fault
	clusterFaults []outage
	hubbleLoss    bool
	// extras is how many generated policies to try.
	extras int
}

func read(name string, into any) error {
	file := "faults/" + name + ".yaml"
	content, err := manifests.Files.ReadFile(file)
	if err == nil {
		err = yaml.UnmarshalStrict(content, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// Choose plans the given fault numbers, "mutants", "hubble", "policies" and "few-policies", or everything if none is given.
func Choose(only []string) (*Plan, error) {
	var kueue, maas variants
	var mutants mutation
	if err := errors.Join(read(kueueSuite, &kueue), read(maasSuite, &maas), read("mutants", &mutants)); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(kueue.Faults, func(f fault) bool { return f.Number == mutants.Under })
	if at < 0 {
		return nil, fmt.Errorf("faults/mutants.yaml: under: the Kueue operator has no fault %d", mutants.Under)
	}
	var known []string
	chosen := func(name string) bool {
		known = append(known, name)
		return len(only) == 0 || slices.Contains(only, name)
	}
	plan := &Plan{suites: map[string]variants{}, noRepair: kueue.Faults[at], hubbleLoss: chosen("hubble")}
	for suite, of := range map[string]variants{kueueSuite: kueue, maasSuite: maas} {
		of.Faults = slices.DeleteFunc(of.Faults, func(f fault) bool { return !chosen(strconv.Itoa(f.Number)) })
		plan.suites[suite] = of
	}
	plan.clusterFaults = slices.DeleteFunc(clusterFaults(), func(f outage) bool { return !chosen(strconv.Itoa(f.number)) })
	if chosen("mutants") {
		plan.mutation = &mutants
	}
	if chosen("few-policies") {
		plan.extras = fewExtraPolicies
	}
	if chosen("policies") {
		plan.extras = extraPolicies
	}
	for _, name := range only {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not the number of a fault, \"mutants\", \"hubble\", \"policies\" or \"few-policies\"", name)
		}
	}
	return plan, nil
}

// needs reports whether the plan runs any spec of a subject's suite.
func (p *Plan) needs(suite string) bool {
	return len(p.suites[suite].Faults) > 0 ||
		slices.ContainsFunc(p.clusterFaults, func(f outage) bool { return f.suite == suite }) ||
		suite == kueueSuite && (p.mutation != nil || p.hubbleLoss || p.extras > 0)
}
