package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const markdownProblems = 6

// platformLines gives each platform a line.
func platformLines(o overview.Overview) (lines []line) {
	for _, table := range o.Tables() {
		const remark = " (only those listed in the contract can fail the run; " + markdownFile + " has each fix)"
		lines = append(lines, line{text: "Platforms of " + prose.Clip(prose.OneLine(table.Suite), 30) + remark, tone: overview.Quiet})
		for _, row := range table.Rows {
			text := fmt.Sprintf("  %s %-11s %-8s %-10s %-11s %s", row.Tone().Mark(), row.ID, row.Fate, row.How(), row.Listing(), row.Gist())
			lines = append(lines, line{text: strings.TrimRight(verbatim(text), " ")})
		}
	}
	return lines
}

func writePlatforms(out *bytes.Buffer, table overview.Table) {
	fmt.Fprintf(out, "\n### Platforms of %s\n\n| Platform | Verdict | In the contract | Paths |\n|---|---|---|---|\n", prose.CodeSpan(table.Suite))
	for _, row := range table.Rows {
		fmt.Fprintf(out, "| %s | %s %s | %s | %s |\n", cell(row.ID), row.Tone().Mark(), cell(row.Verdict()), row.Listing(), cell(row.Gist()))
	}
	for _, row := range table.Rows {
		var texts []string
		for _, problem := range row.Problems() {
			texts = append(texts, prose.Excerpt(prose.Join("\n", problem.String(), problem.Remedy()), markdownTextLimit))
		}
		if text := strings.Join(prose.First(texts, markdownProblems, "path"), "\n\n"); text != "" {
			fmt.Fprintf(out, "\nOn %s:\n\n    %s\n", prose.CodeSpan(row.ID), strings.ReplaceAll(text, "\n", "\n    "))
		}
	}
}

// describeRow is a row in one line, for a dashboard.
func describeRow(row overview.Row) string {
	return row.Verdict() + ", " + row.Listing() + prose.Prefixed(": ", row.Gist())
}
