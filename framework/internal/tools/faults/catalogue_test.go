package faults

import (
	"errors"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
)

const root = "../../../.."

func choose(t *testing.T, only ...string) *Plan {
	t.Helper()
	plan, err := Choose(only)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestEveryFaultStillApplies(t *testing.T) {
	for suite, of := range choose(t).suites {
		for _, f := range of.Faults {
			files, err := edited(root, suite, f.Edits)
			if len(f.Edits) == 0 || f.Says == nil || f.Title == "" {
				err = errors.New("it needs a title, edits and what the spec says")
			}
			for name, content := range files {
				if path.Ext(name) == ".go" {
					_, syntax := parser.ParseFile(token.NewFileSet(), name, content, 0)
					err = errors.Join(err, syntax)
					continue
				}
				for document := range strings.SplitSeq(content, "\n---\n") {
					_, syntax := yaml.YAMLToJSONStrict([]byte(document))
					err = errors.Join(err, syntax)
				}
			}
			if slices.ContainsFunc(f.Signs, func(s sign) bool { return (s.Has == nil) == (s.Lacks == nil) }) {
				err = errors.Join(err, errors.New("a sign needs either has or lacks"))
			}
			if err != nil {
				t.Errorf("fault %d: %v", f.Number, err)
			}
		}
	}
}

func TestCatalogueCoversTheSpecifiedFaults(t *testing.T) {
	specified, err := os.ReadFile(filepath.Join(root, "../shared/faults.md"))
	if errors.Is(err, os.ErrNotExist) {
		t.Skip("the list of specified faults is not beside this checkout")
	} else if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m)^\| (\d+) \|.*?(?:([KM]-[A-Z]+-)([^|]+) \|)?$`).FindAllStringSubmatch(string(specified), -1)
	if len(rows) == 0 {
		t.Fatal("the list has no faults")
	}
	for _, row := range rows {
		number, area, numbers := row[1], row[2], regexp.MustCompile(`\d+`).FindAllString(row[3], -1)
		plan := choose(t, number)
		var got []string
		for _, f := range slices.Concat(plan.suites[kueueSuite].Faults, plan.suites[maasSuite].Faults) {
			got = append(got, strings.TrimPrefix(f.CaughtBy, area))
		}
		if got = slices.Compact(got); strings.Contains(row[3], "or") && len(got) == 1 && slices.Contains(numbers, got[0]) {
			continue
		}
		if !slices.Equal(got, numbers) {
			t.Errorf("fault %s is caught by %v, expected %s%s", number, got, area, row[3])
		}
	}
}

func TestEveryPolicyHasItsFirstSpecs(t *testing.T) {
	suite, err := subject.BuiltIn(kueueSuite)
	if err != nil {
		t.Fatal(err)
	}
	for name := range suite.Contract.Policies {
		if len(choose(t).mutation.First[contract.Name(name).Key().Name]) == 0 {
			t.Errorf("mutants.yaml names no specs for %s", name)
		}
	}
}

func TestChooseNarrowsThePlan(t *testing.T) {
	for only, want := range map[string]string{
		"30": "30 30 30 30 maas", "39": "39", "2,41": "2 41 kueue", "mutants": "mutants kueue", "hubble": "hubble kueue",
	} {
		plan := choose(t, strings.Split(only, ",")...)
		var got []string
		add := func(word string, planned bool) {
			if planned {
				got = append(got, word)
			}
		}
		for _, f := range slices.Concat(plan.suites[kueueSuite].Faults, plan.suites[maasSuite].Faults) {
			got = append(got, strconv.Itoa(f.Number))
		}
		for _, f := range plan.clusterFaults {
			got = append(got, strconv.Itoa(f.number))
		}
		add("mutants", plan.mutation != nil)
		add("hubble", plan.hubbleLoss)
		add(kueueSuite, plan.needs(kueueSuite))
		add(maasSuite, plan.needs(maasSuite))
		if strings.Join(got, " ") != want {
			t.Errorf("--only %s plans %v, expected %s", only, got, want)
		}
	}
	if _, err := Choose([]string{"2", "99"}); err == nil || !strings.Contains(err.Error(), `"99"`) {
		t.Errorf("an unknown fault gives %v", err)
	}
}

func TestAnEditNeedsItsTextOnce(t *testing.T) {
	for old, want := range map[string]string{"no such text": "0 times", "kind: NetworkPolicy": "6 times"} {
		if _, err := edited(root, kueueSuite, []edit{{File: "operand/policies.yaml", Old: old}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("an edit of %q gives %v, expected %q", old, err, want)
		}
	}
}

func TestFocusTellsSimilarIDsApart(t *testing.T) {
	focus := regexp.MustCompile(fault{CaughtBy: "K-NET-1"}.filter().Focus[0])
	if !focus.MatchString("kueue K-NET-1 lets DNS through") || focus.MatchString("kueue K-NET-10 lists a workload") {
		t.Errorf("%s does not select just K-NET-1", focus)
	}
}
