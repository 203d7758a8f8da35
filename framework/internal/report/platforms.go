package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const markdownProblems = 6

// platformLines gives each platform a line and, for a small screen, each suite.
func platformLines(o overview.Overview) (full, brief []line) {
	for _, table := range o.Tables() {
		title := "Platforms of " + prose.Clip(prose.OneLine(table.Suite), 30)
		full = append(full, line{text: title + " (" + markdownFile + " has each cause, and the rule to add)", tone: overview.Quiet})
		byFate := map[result.Fate][]string{}
		for _, row := range table.Rows {
			text := fmt.Sprintf("  %s %-11s %-8s %-10s %-11s %s", row.Tone().Mark(), row.ID, row.Fate, row.How(), row.Listing(), row.Gist())
			full = append(full, line{text: strings.TrimRight(verbatim(text), " ")})
			byFate[row.Fate] = append(byFate[row.Fate], row.ID)
		}
		var parts []string
		for _, fate := range []result.Fate{result.Breaks, result.Unknown, result.Holds} {
			parts = append(parts, prose.Prefixed(string(fate)+" on ", strings.Join(byFate[fate], ", ")))
		}
		brief = append(brief, line{text: prose.OneLine(title + ": " + prose.Join("; ", parts...))})
	}
	return full, brief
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
