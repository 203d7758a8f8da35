package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// GitHub refuses a job summary over 1 MiB.
const (
	markdownEntries   = 20
	markdownTextLimit = 2 << 10
)

// renderMarkdown puts all text from a user or cluster in code spans or blocks, where GitHub reads no markup, link
// or mention.
func renderMarkdown(o overview.Overview) ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## %s wireproof: %s\n\nIn %s, with exit status %d: %s.\n\n",
		o.Verdict.Tone.Mark(), o.Verdict.Word, prose.Duration(o.Run.Seconds), o.Verdict.Status, o.Verdict.Detail)
	for _, suite := range o.Specs.ByUnit() {
		fmt.Fprintf(&out, "- Suite %s: %s\n", prose.CodeSpan(suite.Name), suite.Specs.Tally())
	}
	for _, subject := range o.Run.Subjects {
		fmt.Fprintf(&out, "- Subject of %s: %s\n", prose.CodeSpan(subject.Suite), prose.CodeSpan(overview.DescribeSubject(subject)))
	}
	for _, fact := range o.Facts() {
		fmt.Fprintf(&out, "- %s: %s\n", fact.Name, prose.CodeSpan(fact.Text))
	}
	for _, count := range o.Specs.LeftOut() {
		fmt.Fprintf(&out, "- %s\n", prose.CodeSpan(count))
	}
	for _, topic := range o.Topics {
		fmt.Fprintf(&out, "\n### %s %s (%s)\n", topic.Tone.Mark(), topic.Title, topic.Count())
		shown, limit := min(len(topic.Entries), markdownEntries), markdownTextLimit
		if topic.Title == overview.FailedSteps {
			limit *= 8
		}
		for _, entry := range topic.Entries[:shown] {
			fmt.Fprintf(&out, "\n%s\n", prose.CodeSpan(entry.Title))
			if text := prose.Join("\n", prose.Excerpt(entry.Text(), limit), prose.Prefixed("again: ", prose.Excerpt(entry.Again, limit))); text != "" {
				// No text can close an indented block, as it could a fenced one.
				fmt.Fprintf(&out, "\n    %s\n", strings.ReplaceAll(text, "\n", "\n    "))
			}
		}
		if rest := topic.Entries[shown:]; len(rest) > 0 {
			fmt.Fprintf(&out, "\nAnd %d more: %s\n", len(rest), prose.CodeSpan(overview.Keys(rest)))
		}
	}
	writePorts(&out, o.Ports())
	for _, table := range o.Tables() {
		writePlatforms(&out, table)
	}
	fmt.Fprintf(&out, "\nThe evidence is in `%s` and `%s`.\n", pageFile, jsonFile)
	return out.Bytes(), nil
}

// cell is text for a table, where a bar ends a cell even within a code span.
func cell(text string) string {
	if text == "" {
		return ""
	}
	return strings.ReplaceAll(prose.CodeSpan(prose.Clip(text, prose.HeadlineLimit)), "|", "¦")
}
