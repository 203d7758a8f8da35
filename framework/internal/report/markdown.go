package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// GitHub refuses a job summary over 1 MiB.
const (
	markdownEntries   = 20
	markdownDetails   = 100
	markdownTextLimit = 2 << 10
)

// renderMarkdown puts all text from a user or cluster in code spans or blocks, where GitHub reads no markup, link
// or mention.
func renderMarkdown(o overview.Overview) ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## %s wireproof: %s\n\nIn %s, with exit status %d: %s.%s\n\n",
		o.Verdict.Tone.Mark(), o.Verdict.Word, prose.Duration(o.Run.Seconds), o.Verdict.Status, o.Verdict.Detail, prose.Prefixed(" ", o.Verdict.Meaning()))
	writeFacts(&out, slices.Concat(o.First.Tested, o.First.Setting))
	for _, topic := range o.First.Worst {
		fmt.Fprintf(&out, "\n### %s %s\n", topic.Tone.Mark(), topic.Heading())
		writeEntries(&out, topic, topic.Entries[:1])
		if more := len(topic.Entries) - 1; more > 0 {
			fmt.Fprintf(&out, "\nAnd %d more, below.\n", more)
		}
	}
	for _, topic := range o.First.Others {
		fmt.Fprintf(&out, "\nAlso below: %s.\n", topic.Heading())
	}
	if len(o.First.NotProved) > 0 {
		out.WriteString("\n### Not proved\n\n")
		writeFacts(&out, o.First.NotProved)
	}
	if words := wordsInLine(o.First.Words); words != "" {
		fmt.Fprintf(&out, "\n%s\n", words)
	}
	for i, topic := range o.Topics {
		heading, entries := topic.Heading(), topic.Entries
		if i < len(o.First.Worst) {
			heading, entries = topic.Title+", continued", entries[1:]
		}
		if len(entries) > 0 {
			fmt.Fprintf(&out, "\n### %s %s\n", topic.Tone.Mark(), heading)
			writeEntries(&out, topic, entries)
		}
	}
	writePorts(&out, o.Ports())
	for _, table := range o.Tables() {
		writePlatforms(&out, table)
	}
	fmt.Fprintf(&out, "\nThe evidence is in `%s` and `%s`.\n", pageFile, jsonFile)
	return out.Bytes(), nil
}

func writeFacts(out *bytes.Buffer, facts []overview.Fact) {
	for _, fact := range facts {
		fmt.Fprintf(out, "- %s\n", prose.Join(": ", fact.Name, codeSpans(fact.Text)))
		if len(fact.Details) == 0 {
			continue
		}
		out.WriteString("  <details><summary>Which</summary>\n\n")
		for _, detail := range prose.First(fact.Details, markdownDetails, "line") {
			fmt.Fprintf(out, "  - %s\n", codeSpans(detail))
		}
		out.WriteString("\n  </details>\n")
	}
}

// codeSpans holds a text that may be too long for one span.
func codeSpans(text string) string {
	rows := prose.Wrap(prose.OneLine(prose.Excerpt(text, markdownTextLimit)), prose.HeadlineLimit)
	for i, row := range rows {
		rows[i] = prose.CodeSpan(row)
	}
	return strings.Join(rows, " ")
}

func writeEntries(out *bytes.Buffer, of overview.Topic, entries []*overview.Entry) {
	shown, limit := min(len(entries), markdownEntries), markdownTextLimit
	if of.Title == overview.FailedSteps {
		limit *= 8
	}
	for _, entry := range entries[:shown] {
		fmt.Fprintf(out, "\n%s\n", codeSpans(entry.Title))
		if text := prose.Join("\n", prose.Excerpt(entry.Text(), limit), prose.Prefixed("again: ", prose.Excerpt(entry.Again, limit))); text != "" {
			out.WriteString("\n" + indented(text))
		}
	}
	if rest := entries[shown:]; len(rest) > 0 {
		fmt.Fprintf(out, "\nAnd %d more:\n\n", len(rest))
		for _, title := range prose.First(overview.Titles(rest), markdownEntries, "title") {
			fmt.Fprintf(out, "- %s\n", prose.CodeSpan(title))
		}
	}
}

// indented is a block that no text can close, as it could a fenced one.
func indented(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n" }

// cell is text for a table, where a bar ends a cell even within a code span.
func cell(text string) string {
	if text == "" {
		return ""
	}
	return strings.ReplaceAll(prose.CodeSpan(prose.Clip(text, prose.HeadlineLimit)), "|", "¦")
}
