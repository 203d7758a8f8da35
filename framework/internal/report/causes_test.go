package report_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestSummaryOfOpeningsFindingsAndLimits(t *testing.T) {
	wantInOrder(t, summary(stored(t, version2)), `
Connections denied: 1 by a policy drop
Known issues: accepted 1 open path, 1 connection, 1 finding; not accepted: 2 open paths, 2 connections, 1 finding

Failed (2): each check says what should hold, and then what was seen
  ✕ C-NET-2 denies all else
    | witnesses/witness-b2xq7 -> shop/web-7c9d8f6b5-x4vp2 8081/TCP, and 1 more connection
    | expected denied, got allowed in 2 ms
    | allowed by extra, ingress rule 0, peer 0: every port, from any pod of a namespace labelled team=payments, to web
    | at deploy/policies.yaml:31
    fix: remove the rule, or allow it in the contract
    again: wireproof run --focus C-NET-2
  ✕ C-NET-2 denies all else
    | allowed by database, egress rule 0, peer 0: 5432/TCP, from web, to 10.20.0.0/16
    |   computed, not observed: the run owns no such address
`, "Findings (1)", "fix: declare the port", "Known issues (2)", `
  - 1 check skipped: on an existing cluster it needs --disruptive
    · C-LIFE-1 `, `
  - 2 connections not judged
    · 1 connection not judged: no policy can stop this traffic
    · 1 connection not judged: the contract neither allows nor forbids it
`)
}

func leaking(id string, cells ...result.Cell) result.Spec {
	s := spec(id, result.Required, result.Failed)
	s.Message, s.Evidence.Cells = cells[0].From.Name+" -> "+cells[0].To.Name+" "+cells[0].Port+"\n  restated\nand 7 more, in the report", cells
	return s
}

func leakBy(policy string, port int) result.Cell {
	c := cell("a", "b", fmt.Sprint(port, "/TCP"), result.Closed, result.Allowed, result.Answer)
	c.Rule = &result.Rule{Policy: result.Object{Name: policy}, Place: fmt.Sprint("ingress rule 0, peer ", port%3)}
	return c
}

func TestOneWideRuleIsOneEntry(t *testing.T) {
	var cells []result.Cell
	for port := range 76 {
		cells = append(cells, leakBy("extra", port))
	}
	got := summary(runOf(leaking("K-3", cells[:4]...), leaking("K-7", cells...)))
	wantInOrder(t, got, "Failed (1 cause in 2 checks)", "and 75 more connections", "allowed by extra, ingress rule 0", "also in K-7 holds", "again: ")
	if strings.Count(got, "✕") != 1 || strings.Contains(got, "restated") || strings.Contains(got, "7 more,") {
		t.Errorf("got\n%s", got)
	}
}

func TestWhatASpecSaysBesideItsEvidenceIsKept(t *testing.T) {
	first, second := leaking("K-3", leakBy("extra", 1)), leaking("K-7", leakBy("extra", 2))
	first.Evidence.Gaps = []result.Gap{{Message: "then it could not put things back"}}
	second.Evidence.Failures = []result.Failure{{Context: "after the restart: ", Cell: &second.Evidence.Cells[0]}, {Message: "a pod is gone"}}
	wantInOrder(t, summary(runOf(first, second)), "K-7 holds: after the restart", "a pod is gone", "Inconclusive (1)", "could not put things back")
}

func TestAMissBesideAcceptedEvidenceIsStillListed(t *testing.T) {
	accepted := leakBy("extra", 1)
	accepted.Known = "soon"
	s := leaking("K-7", accepted)
	s.Message += "\nthe pod restarted"
	wantInOrder(t, summary(runOf(s)), "Failed (1)", "the pod restarted", "Known issues (1)", "allowed by extra")
}

func TestEveryCellAndCauseIsShownOrCounted(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	entry, rest := regexp.MustCompile(`/TCP(?:, and (\d+) more connections?)?\n.*\n.*allowed by (p\d+)`), regexp.MustCompile(`(?m)^  and (\d+) more, `)
	for range 100 {
		run, cellsOf, port := runOf(), map[string]int{}, 0
		for i := range 1 + random.IntN(5) {
			var cells []result.Cell
			for range 1 + random.IntN(9) {
				policy := fmt.Sprint("p", random.IntN(12))
				cellsOf[policy]++
				port++
				cells = append(cells, leakBy(policy, port))
			}
			run.Specs = append(run.Specs, leaking(fmt.Sprint("K-", i), cells...))
		}
		got, counted := summary(run), 0
		if match := rest.FindStringSubmatch(got); match != nil {
			counted, _ = strconv.Atoi(match[1])
		}
		shown := entry.FindAllStringSubmatch(got, -1)
		for _, match := range shown {
			if more, _ := strconv.Atoi(match[1]); more+1 != cellsOf[match[2]] {
				t.Fatalf("%s has %d cells:\n%s", match[2], cellsOf[match[2]], got)
			}
		}
		// A cause that is not shown whole has its title, or is counted.
		if len(shown) == 0 || strings.Count(got, "  ✕ ")+counted != len(cellsOf) || linesOnScreen(got) > 40 {
			t.Fatalf("there are %d causes:\n%s", len(cellsOf), got)
		}
	}
}

func TestNoFindingVanishes(t *testing.T) {
	s := spec("G-1", result.Advisory, result.Failed)
	s.Message = ""
	for i := range 8 {
		name := fmt.Sprint("in-", i+1)
		s.Evidence.Findings = append(s.Evidence.Findings, result.Finding{
			Message: name + strings.Repeat(" at length", 30) + " is wrong", Fix: "declare it", Objects: []result.Object{{Name: name}},
		})
	}
	wantInOrder(t, summary(runOf(s)), "8 findings", "Findings (8)", "in-1", "wrong", "fix: declare it", "and 7 more like it: in-2, ", "in-8")
}

func TestLinesThatDoNotFitAreCounted(t *testing.T) {
	first, second := spec("K-1", result.Required, result.Failed), spec("K-2", result.Required, result.Failed)
	first.Message, second.Message = strings.Repeat("first\n", 14)+"its end", strings.Repeat("second\n", 30)
	wantInOrder(t, summary(runOf(first, second)), "its end", "second", "and 23 more lines")
}
