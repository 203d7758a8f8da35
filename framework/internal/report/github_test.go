package report_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// failingPart has failures whose text is long, and its own.
func failingPart(platform string, failures int) report.JobPart {
	run := runOf()
	for i := range failures {
		failed := spec(fmt.Sprint("C-", i), result.Required, result.Failed)
		failed.Message = platform + strings.Repeat("\nlong", 3000)
		run.Specs = append(run.Specs, failed)
		run.Steps = append(run.Steps, result.Step{Name: failed.ID, Failure: failed.Message})
	}
	return report.JobPart{Platform: platform, Status: run.Status(), Run: &run}
}

func TestOnePlatformDoesNotFillTheAnnotationsThatGitHubShows(t *testing.T) {
	g := NewWithT(t)
	lines := strings.Split(strings.TrimSpace(report.Annotations([]report.JobPart{failingPart("gke", 15), failingPart("eks", 1)})), "\n")
	g.Expect(lines).To(HaveLen(11))
	g.Expect(lines[1]).To(HavePrefix("::error title=wireproof on eks%3A Failed"))
	g.Expect(lines[10]).To(And(HavePrefix("::notice "), ContainSubstring("22 more annotations")))
	for _, line := range lines {
		g.Expect(len(strings.ReplaceAll(line, "%0A", "\n"))).To(BeNumerically("<", 4096))
	}
}

func TestAnnotationsLeaveOutKnownIssuesAndExplainARunThatJudgedNothing(t *testing.T) {
	annotations := func(run result.Run) string {
		return report.Annotations([]report.JobPart{{Status: run.Status(), Run: &run}})
	}
	g := NewWithT(t)
	g.Expect(annotations(runOf(knownForNow(spec("C-1", result.Required, result.Failed))))).To(BeEmpty())
	g.Expect(annotations(runOf(spec("C-1", result.Required, result.Skipped)))).To(HavePrefix("::error title=wireproof%3A Inconclusive::no operator was judged"))
}

func TestAJobSummaryFitsAndKeepsEveryPlatform(t *testing.T) {
	g, platforms := NewWithT(t), []string{"kubernetes", "k3s", "openshift", "gke", "aks", "eks", "hypershift"}
	var parts []report.JobPart
	for _, platform := range platforms {
		parts = append(parts, failingPart(platform, 25))
	}
	summary := report.JobSummary(parts, "reports")
	g.Expect(len(summary)).To(BeNumerically("<", 1<<20))
	for _, platform := range platforms {
		g.Expect(summary).To(And(ContainSubstring("\n# "+platform+"\n"), ContainSubstring("\n    "+platform+"\n")))
	}
	g.Expect(strings.Count(summary, "The rest is too long")).To(Equal(len(platforms)))
}
