package report_test

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/joshdk/go-junit"

	"github.com/wireproof/wireproof/framework/internal/result"
)

func ingest(t *testing.T, content string) junit.Suite {
	t.Helper()
	suites, err := junit.Ingest([]byte(content))
	if err != nil || len(suites) != 1 {
		t.Fatalf("got %d suites and error %v from:\n%s", len(suites), err, content)
	}
	return suites[0]
}

func TestJUnitMapsEachOutcome(t *testing.T) {
	for name, test := range map[string]struct {
		spec       result.Spec
		strict     bool
		status     junit.Status
		message    string
		out        string
		totalsAttr string
	}{
		"pass":           {spec("A", result.Required, result.Passed), false, junit.StatusPassed, "", "", `skipped="0" errors="0" failures="0"`},
		"miss":           {spec("A", result.Expected, result.Failed), false, junit.StatusFailed, "why A", "", `skipped="0" errors="0" failures="1"`},
		"inconclusive":   {spec("A", result.Advisory, result.Unproved), false, junit.StatusError, "why A", "", `skipped="0" errors="1" failures="0"`},
		"skip":           {spec("A", result.Required, result.Skipped), false, junit.StatusSkipped, "why A", "", `skipped="1" errors="0" failures="0"`},
		"finding":        {spec("A", result.Advisory, result.Failed), false, junit.StatusSkipped, "advisory finding: why A", "more on A", `skipped="1"`},
		"strict finding": {spec("A", result.Advisory, result.Failed), true, junit.StatusFailed, "why A", "", `failures="1"`},
		"known miss":     {knownForNow(spec("A", result.Required, result.Failed)), true, junit.StatusSkipped, "known issue: soon", "more on A", `skipped="1"`},
		"stale known":    {knownForNow(spec("A", result.Required, result.Passed)), false, junit.StatusPassed, "", "remove it", `failures="0"`},
	} {
		t.Run(name, func(t *testing.T) {
			test.spec.Timeline = "the timeline"
			run := runOf(test.spec)
			run.Strict = test.strict
			content := written(t, run)["junit_kueue.xml"]
			got := ingest(t, content).Tests[0]
			if got.Name != "A holds" || got.Status != test.status || got.Message != test.message || !strings.Contains(got.SystemOut, test.out) {
				t.Errorf("got %+v", got)
			}
			red := got.Error != nil
			if red != strings.Contains(content, "the timeline") {
				t.Errorf("only a red case has a timeline:\n%s", content)
			}
			if red {
				wantInOrder(t, got.Error.Error(), "why A", "more on A", "again: wireproof run --focus A")
			}
			wantInOrder(t, content, "<testsuite ", test.totalsAttr)
		})
	}
}

func TestJUnitNamesTheSubjectAndRequirement(t *testing.T) {
	run := runOf(spec("K-1", result.Expected, result.Passed))
	run.Subjects[0] = result.Subject{Suite: "kueue", Name: "operator-1.4", Digest: "sha256:11"}
	content := written(t, run)["junit_kueue.xml"]
	suite := ingest(t, content)
	if suite.Name != "kueue (operator-1.4)" || suite.Properties["digest.kueue"] != "sha256:11" || suite.Tests[0].Classname != "wireproof.kueue (operator-1_4)" {
		t.Errorf("got %+v", suite)
	}
	// go-junit does not read a case's properties.
	type property struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	}
	var parsed struct {
		Properties []property `xml:"testsuite>testcase>properties>property"`
	}
	must(t, xml.Unmarshal([]byte(content), &parsed))
	if want := []property{{"id", "K-1"}, {"level", "expected"}, {"outcome", "passed"}}; !slices.Equal(parsed.Properties, want) {
		t.Errorf("got %v, want %v", parsed.Properties, want)
	}
}

func TestJUnitGivesCausesLimitsAndWhatIsComputed(t *testing.T) {
	run := stored(t, version2)
	files := written(t, run)
	wantInOrder(t, ingest(t, files["junit_shop.xml"]).Tests[0].Error.Error(), "and 1 more connection", "allowed by extra", "at deploy/policies.yaml:31",
		"fix: remove", "allowed by database", "computed, not observed", "known: profiling stays", "again: ")
	wantInOrder(t, files["junit_shop.xml"], `value="1 check skipped: on an existing cluster`, `"limit" value="on an existing cluster`)
	wantInOrder(t, files["junit_setup.xml"], `"known-issues" value="accepted 1 open path, 1 connection, 1 finding; not accepted: 2 open paths`)

	run.Specs[0].Message, run.Specs[0].Evidence = "", result.Evidence{Openings: run.Specs[0].Evidence.Openings[4:]}
	wantInOrder(t, written(t, run)["junit_shop.xml"], `<failure message="computed, not observed: open: 5432/TCP, from web`)
}

func TestJUnitKeepsEqualNamesApart(t *testing.T) {
	run := runOf(spec("A", result.Required, result.Passed), spec("A", result.Required, result.Failed))
	if cases := ingest(t, written(t, run)["junit_kueue.xml"]).Tests; cases[0].Name == cases[1].Name {
		t.Errorf("both are named %q", cases[0].Name)
	}
}

func TestSetupJUnitSaysWhyThereIsNoVerdict(t *testing.T) {
	run := runOf()
	run.Steps = []result.Step{{Name: "build"}, {Name: "start kind", Failure: "no engine\nits log"}}
	run.BadInput, run.Interrupted = []string{"a.yaml: not YAML"}, true
	var got []string
	for _, each := range ingest(t, written(t, run)["junit_setup.xml"]).Tests {
		got = append(got, fmt.Sprintf("%s: %s: %s", each.Name, each.Status, each.Message))
	}
	wantInOrder(t, strings.Join(got, "\n"), "build: passed", "start kind: error: no engine", "readable: error: a.yaml: not YAML",
		"not interrupted: error", "something is judged: error")
}

func TestJUnitIsRedExactlyWhenTheStatusIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rarely := func() bool { return random.IntN(8) == 0 }
	outcomes := []result.Outcome{result.Passed, result.Passed, result.Skipped, result.Failed, result.Unproved}
	for range 200 {
		run := runOf()
		run.Strict, run.Interrupted = rarely(), rarely()
		if rarely() {
			run.Subjects = nil
		}
		if rarely() {
			run.BadInput = []string{"bad"}
		}
		if rarely() {
			run.Steps = []result.Step{{Name: "step", Failure: "cause"}}
		}
		if rarely() {
			run.Gaps = []result.Gap{{Message: "unread"}}
		}
		for i := range random.IntN(4) {
			s := spec(fmt.Sprint("K-", i), []result.Level{result.Required, result.Advisory}[random.IntN(2)], outcomes[random.IntN(len(outcomes))])
			if rarely() {
				s.Limit = ""
			}
			if rarely() {
				s.Evidence.Gaps = []result.Gap{{Message: "unseen", Known: []string{"", "soon"}[random.IntN(2)]}}
			}
			s.Suite, s.Known = []string{"kueue", result.EnvironmentSuite}[random.IntN(2)], []string{"", "soon"}[random.IntN(2)]
			run.Specs = append(run.Specs, s)
		}
		red := 0
		for name, content := range written(t, run) {
			if strings.HasSuffix(name, ".xml") {
				totals := ingest(t, content).Totals
				red += totals.Failed + totals.Error
			}
		}
		if (red > 0) != (run.Status() != result.StatusPassed) {
			t.Fatalf("%d red cases with status %d: %+v", red, run.Status(), run)
		}
	}
}

func TestJUnitSurvivesWhatXMLForbids(t *testing.T) {
	files := written(t, saying(t, "\x00\x1b[31m\xff\ufffe]]></failure>&"))
	ingest(t, files["junit_setup.xml"])
	wantInOrder(t, ingest(t, files["junit_kueue.xml"]).Tests[1].Error.Error(), `\x00`+"\ufffd"+`\ufffe]]></failure>&`)
}

func TestGreenReportsStaySmall(t *testing.T) {
	run := runOf(sweep())
	long := strings.Repeat("a long line\n", 3000)
	for i := range 70 {
		s := spec(fmt.Sprint("K-ADV-", i), result.Advisory, result.Failed)
		s.Message, s.Timeline = long, long
		run.Specs = append(run.Specs, s)
	}
	files := written(t, run)
	for _, name := range []string{"junit_kueue.xml", "summary.md"} {
		if size := len(files[name]); size > 1e6 {
			t.Errorf("%s has %d bytes", name, size)
		}
	}
}
