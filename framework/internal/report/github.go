package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// The runner refuses a longer summary, drops further annotations of a level, and cuts a message at 4,096 characters.
const (
	jobSummaryLimit     = 1 << 20
	annotationsOfALevel = 10
	annotationTextLimit = 3900
)

// JobPart is how one platform ended in a step of GitHub Actions.
type JobPart struct {
	// Platform is empty if none was asked for.
	Platform string
	Status   int
	// Run is nil if there are no reports, and Problem then says why.
	Run     *result.Run
	Problem string
}

func (p JobPart) how() string {
	switch {
	case p.Run == nil:
		return "Not at all"
	case p.Run.Dump != "":
		return "Computed from the manifests"
	default:
		return "On a cluster"
	}
}

func (p JobPart) markdown() string {
	if p.Run != nil {
		content, _ := renderMarkdown(overview.Of(Sanitised(*p.Run)))
		return string(content)
	}
	word, tone := overview.WordFor(p.Status)
	return fmt.Sprintf("## %s wireproof: %s\n\n%s", tone.Mark(), word, indented(prose.Excerpt(p.Problem, markdownTextLimit)))
}

// JobSummary has a row for each of several platforms, and then their summaries, with those that passed last.
func JobSummary(parts []JobPart, artifact string) string {
	var out strings.Builder
	if len(parts) > 1 {
		out.WriteString("| Platform | wireproof | Judged |\n|---|---|---|\n")
		for _, part := range parts {
			word, tone := overview.WordFor(part.Status)
			fmt.Fprintf(&out, "| %s | %s %s | %s |\n", part.Platform, tone.Mark(), word, part.how())
		}
	}
	if slices.ContainsFunc(parts, func(part JobPart) bool { return part.Run != nil }) {
		fmt.Fprintf(&out, "\nThe reports are in the artifact %s.\n", prose.CodeSpan(artifact))
	}
	// One share more leaves room for what is written here.
	share := jobSummaryLimit / (len(parts) + 1)
	for _, passed := range []bool{false, true} {
		for _, part := range parts {
			if (part.Status == result.StatusPassed) == passed {
				fmt.Fprintf(&out, "%s\n\n%s", prose.Prefixed("\n# ", part.Platform), shortened(part.markdown(), share))
			}
		}
	}
	return out.String()
}

// shortened cuts before a heading, where no block is open.
func shortened(markdown string, limit int) string {
	if len(markdown) <= limit {
		return markdown
	}
	end := max(strings.LastIndex(markdown[:limit], "\n### "), strings.Index(markdown, "\n"))
	return markdown[:end] + "\nThe rest is too long for this page, and is in `" + markdownFile + "`.\n"
}

type annotation struct {
	level, title, text string
	location           result.Location
}

func (p JobPart) annotations() (all []annotation) {
	if p.Run == nil {
		word, _ := overview.WordFor(p.Status)
		return []annotation{{level: "error", title: word, text: p.Problem}}
	}
	o := overview.Of(Sanitised(*p.Run))
	for _, topic := range o.Topics {
		for _, entry := range topic.Entries {
			if topic.Tone != overview.Quiet && entry.Standing != overview.Known {
				all = append(all, annotation{sarifLevels[topic.Tone], topic.Title, prose.Join("\n", entry.Title, entry.Text()), entry.Location})
			}
		}
	}
	// A run may be inconclusive for what no entry tells of, as when it judged nothing.
	if p.Status != result.StatusPassed && !slices.ContainsFunc(o.Topics, func(topic overview.Topic) bool {
		return topic.Tone == overview.Bad || topic.Tone == overview.Unsure
	}) {
		all = slices.Insert(all, 0, annotation{level: "error", title: o.Verdict.Word, text: o.Verdict.Detail})
	}
	return all
}

// Annotations returns a workflow command for each cause. The platforms take turns, so that none fills the few that GitHub shows.
func Annotations(parts []JobPart) string {
	type turn struct {
		annotation
		number int
	}
	var turns []turn
	platforms := map[annotation][]string{}
	for _, part := range parts {
		for i, each := range prose.Distinct(part.annotations()) {
			turns, platforms[each] = append(turns, turn{each, i}), append(platforms[each], part.Platform)
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.number, b.number) })
	var out strings.Builder
	written, leftOut := map[string]int{}, 0
	for _, each := range turns {
		on, isNew := platforms[each.annotation]
		delete(platforms, each.annotation)
		if isNew && written[each.level] == annotationsOfALevel {
			leftOut++
		} else if isNew {
			written[each.level]++
			out.WriteString(each.command(prose.List(on, "and")))
		}
	}
	if leftOut > 0 {
		text := "GitHub has no room for " + prose.Counted(leftOut, "more annotation") + ": see the job's summary and the reports."
		out.WriteString(annotation{level: "notice", title: "There is more", text: text}.command(""))
	}
	return out.String()
}

var (
	commandText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (a annotation) command(platforms string) string {
	properties := "title=" + commandProperty.Replace("wireproof"+prose.Prefixed(" on ", platforms)+": "+a.title)
	if a.location.File != "" {
		properties += fmt.Sprintf(",file=%s,line=%d", commandProperty.Replace(a.location.File), max(a.location.Line, 1))
	}
	return fmt.Sprintf("::%s %s::%s\n", a.level, properties, commandText.Replace(prose.Excerpt(a.text, annotationTextLimit)))
}
