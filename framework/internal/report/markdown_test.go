package report_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestJobSummary(t *testing.T) {
	run := runOf(spec("K-1", result.Advisory, result.Failed), spec("K-2", result.Required, result.Failed))
	wantInOrder(t, written(t, run)["summary.md"], "## ✕ wireproof: Failed", "exit status 1",
		"- Tested: `kueue, wireproof's own reference operator: 1 failed, 1 finding`",
		"Failed (1)", "`K-2 holds`\n\n    why K-2\n", "    again: wireproof run --focus K-2", "Findings (1)")
}

func TestJobSummaryCountsWhatWasLeftOutAndAccepted(t *testing.T) {
	wantInOrder(t, written(t, stored(t, version2))["summary.md"], "Known issues: `accepted 1 open path", "Failed (2)",
		"1 check skipped: `on an existing cluster", "Failed, continued",
		"computed, not observed", "Findings (1)", "fix: declare the port", "Known issues (2)")
}

func TestClusterTextStaysTextInTheJobSummary(t *testing.T) {
	span := regexp.MustCompile("```` .* ````")
	const text = "``` <img>\n\n# <img>\r<img>"
	for line := range strings.Lines(written(t, saying(t, text))["summary.md"] + written(t, sayingInVersion2(t, text))["summary.md"]) {
		inBlock := strings.HasPrefix(line, "    ") && !strings.Contains(line, "\r")
		if !inBlock && strings.Contains(span.ReplaceAllString(line, ""), "<img") {
			t.Errorf("markup in %q", line)
		}
	}
}
