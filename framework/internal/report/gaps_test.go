package report_test

import (
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/report/diff"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestAGapShowsInEveryReport(t *testing.T) {
	gap := result.Gap{Message: "page 2 of the list is absent", Fix: "collect it again"}
	located := gap
	located.Location = result.Location{File: "pods.yaml", Line: 7}
	for name, c := range map[string]struct {
		before result.Spec
		ofRun  bool
		gap    result.Gap
		status int
	}{
		"of the run":                   {spec("K-1", result.Required, result.Passed), true, gap, 3},
		"of the run, in a file":        {spec("K-1", result.Required, result.Passed), true, located, 3},
		"of a run that fails":          {spec("K-1", result.Required, result.Failed), true, gap, 1},
		"of a spec that went on":       {spec("K-1", result.Required, result.Passed), false, gap, 3},
		"beside a finding":             {spec("K-1", result.Advisory, result.Failed), false, located, 3},
		"beside a known issue":         {knownForNow(spec("K-1", result.Required, result.Failed)), false, gap, 3},
		"beside a failure":             {spec("K-1", result.Required, result.Failed), false, gap, 1},
		"of a spec that was then left": {spec("K-1", result.Required, result.Skipped), false, gap, 3},
	} {
		t.Run(name, func(t *testing.T) {
			before, run := runOf(c.before, inSuite("kueue")), runOf(c.before, inSuite("kueue"))
			if c.ofRun {
				run.Gaps = []result.Gap{c.gap}
			} else {
				run.Specs[0].Evidence.Gaps = []result.Gap{c.gap}
			}
			files := written(t, run)
			junit := files["junit_setup.xml"] + files["junit_kueue.xml"]
			if run.Status() != c.status || !strings.Contains(junit, "<error ") && !strings.Contains(junit, "<failure ") {
				t.Errorf("got status %d and\n%s", run.Status(), junit)
			}
			for _, text := range []string{summary(run), junit, files["summary.md"], files["index.html"], files["wireproof.sarif"], files["report.json"]} {
				wantInOrder(t, text, gap.Message, gap.Fix)
			}
			if c.gap.Location.File != "" {
				wantInOrder(t, files["wireproof.sarif"], `"results"`, `"uri": "pods.yaml"`, gap.Message, `"ruleId"`)
			}
			if regressions, _ := diff.Compare(before, run).Count(); regressions == 0 || len(diff.Compare(run, run)) > 0 {
				t.Errorf("only the new gap is a regression: %s", diff.Compare(before, run).Text())
			}
			if strings.Contains(summary(run), "no operator was judged") {
				t.Error(summary(run))
			}
		})
	}
}
