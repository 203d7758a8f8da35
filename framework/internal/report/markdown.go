package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// GitHub refuses a job summary over 1 MiB.
const (
	markdownItems     = 20
	markdownTextLimit = 2 << 10
)

// renderMarkdown puts all text from a user or cluster in code spans or blocks, where GitHub reads no markup, link
// or mention.
func renderMarkdown(run result.Run) ([]byte, error) {
	var out bytes.Buffer
	verdict := verdictOf(run)
	fmt.Fprintf(&out, "## %s wireproof: %s\n\nIn %s, with exit status %d: %s.\n\n",
		verdict.Tone.Mark(), verdict.Word, duration(run.Seconds), verdict.Status, verdict.Detail)

	fact := func(name, text string) {
		if text != "" {
			fmt.Fprintf(&out, "- %s: %s\n", name, text)
		}
	}
	for _, suite := range suites(run) {
		fact("Suite "+codeSpan(suite.Name), suite.Specs.Tally())
	}
	for _, subject := range run.Subjects {
		fact("Subject of "+codeSpan(subject.Suite), codeSpan(describeSubject(subject)))
	}
	fact("Dump", codeSpan(run.Dump))
	fact("Bridge", codeSpan(run.Bridge))
	fact("Denials", codeSpan(denials(run)))

	for _, each := range topics(run) {
		fmt.Fprintf(&out, "\n### %s %s (%d)\n", each.Tone.Mark(), each.Title, len(each.Items))
		shown := min(len(each.Items), markdownItems)
		for _, item := range each.Items[:shown] {
			fmt.Fprintf(&out, "\n%s\n", codeSpan(item.Title))
			if text := paragraphs(excerpt(item.Message, markdownTextLimit), prefixed("again: ", excerpt(item.Again, markdownTextLimit))); text != "" {
				// No text can close an indented block, as it could a fenced one.
				fmt.Fprintf(&out, "\n    %s\n", strings.ReplaceAll(text, "\n", "\n    "))
			}
		}
		if rest := each.Items[shown:]; len(rest) > 0 {
			fmt.Fprintf(&out, "\nAnd %d more: %s\n", len(rest), codeSpan(keys(rest)))
		}
	}
	fmt.Fprintf(&out, "\nThe evidence is in `%s` and `%s`.\n", pageFile, jsonFile)
	return out.Bytes(), nil
}

// codeSpan is empty when text is.
func codeSpan(text string) string {
	if text = clip(oneLine(text), headlineLimit); text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
