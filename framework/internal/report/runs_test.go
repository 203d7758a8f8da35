package report_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
)

const (
	version1 = "testdata/report-v1.json"
	version2 = "testdata/report-v2.json"
)

func stored(t *testing.T, path string) result.Run {
	t.Helper()
	run, err := report.Read(path)
	must(t, err)
	return run
}

var started = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

func spec(id string, level result.Level, outcome result.Outcome) result.Spec {
	s := result.Spec{Suite: "kueue", ID: id, Name: id + " holds", Level: level, Outcome: outcome, Again: "wireproof run --focus " + id}
	if outcome == result.Skipped {
		s.Limit = result.NotApplicable
	}
	if outcome != result.Passed {
		s.Message = "why " + id + "\nmore on " + id
	}
	return s
}

func knownForNow(s result.Spec) result.Spec {
	s.Known = "soon"
	return s
}

func changing(s result.Spec) result.Spec {
	s.Labels = []string{result.Disruptive}
	return s
}

func inSuite(suite string) result.Spec {
	s := spec("C-1", result.Required, result.Passed)
	s.Suite = suite
	return s
}

func runOf(specs ...result.Spec) result.Run {
	return result.Run{Started: started, Seconds: 60, Subjects: []result.Subject{{Suite: "kueue", Name: "reference"}}, Specs: specs}
}

func cell(from, to, port string, expected result.Expectation, verdict result.Verdict, proof result.Proof) result.Cell {
	return result.Cell{
		From: result.End{Party: from, Name: "ns/" + from}, To: result.End{Party: to, Name: "ns/" + to},
		Port: port, Expected: expected, Verdict: verdict, Proof: proof,
	}
}

func probing(outcome result.Outcome, cells ...result.Cell) result.Spec {
	s := spec("K-NET-1", result.Required, outcome)
	s.Evidence.Cells = cells
	return s
}

// sweep is 5,000 denials among 20 parties.
func sweep() result.Spec {
	var cells []result.Cell
	for i := range 5000 {
		c := cell(fmt.Sprint("source-", i%20), fmt.Sprint("target-", i/20%5), fmt.Sprint(8000+i/100, "/TCP"), result.Closed, result.Denied, result.PolicyDrop)
		c.Millis, c.Drop = float64(i), &result.Drop{Node: "worker", Direction: "ingress", Reason: "POLICY_DENIED"}
		cells = append(cells, c)
	}
	return probing(result.Passed, cells...)
}

// saying is the fixture of version 1, failing, with text added to every field that a user or cluster can fill.
func saying(t *testing.T, text string) result.Run {
	t.Helper()
	run := stored(t, version1)
	s := &run.Specs[0]
	e := &s.Evidence
	for _, field := range []*string{
		&run.Dump, &run.Bridge, &run.Imitations[0], &run.Notes[0], &run.BadInput[0], &run.Steps[0].Name, &run.Steps[0].Failure,
		&run.Subjects[0].Name, &run.Subjects[0].Image, &run.Overrides[0].Path, &run.Overrides[0].Reason,
		&s.ID, &s.Name, &s.Labels[0], &s.Message, &s.Known, &s.Again, &s.Timeline, &e.Notes[0], &e.Timings[0].What,
		&e.Cells[0].From.Party, &e.Cells[0].To.Name, &e.Cells[0].Port, &e.Cells[0].Reason, &e.Cells[0].Drop.Reason,
		&e.Certificates[0].Source, &e.Certificates[0].DNSNames[0], &e.Conditions[0].Message,
	} {
		*field += " " + text
	}
	run.Versions[text] = text
	failing := *s
	failing.Known = ""
	run.Specs = append(run.Specs, failing)
	return run
}

// sayingInVersion2 does the same for the fields of version 2.
func sayingInVersion2(t *testing.T, text string) result.Run {
	t.Helper()
	run := stored(t, version2)
	for _, s := range run.Specs {
		var fields []*string
		for i := range s.Evidence.Openings {
			o := &s.Evidence.Openings[i]
			fields = append(fields, &o.Party, &o.Peers, &o.Ports, &o.Path, &o.Reason, &o.Fix, &o.Rule.Place, &o.Rule.Policy.Name, &o.Rule.Policy.Location.File)
		}
		for i := range s.Evidence.Findings {
			f := &s.Evidence.Findings[i]
			fields = append(fields, &f.Message, &f.Fix, &f.Known, &f.Objects[0].Name)
		}
		for _, field := range fields {
			*field += text
		}
	}
	return run
}

// written returns the content of each report by its file's name.
func written(t *testing.T, run result.Run) map[string]string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "reports")
	must(t, report.Write(dir, run))
	return filesIn(t, dir)
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func summary(run result.Run) string {
	var out bytes.Buffer
	report.Summary(&out, run, "out")
	return out.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}
