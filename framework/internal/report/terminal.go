package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

const (
	redItemLines  = 4
	calmItemLines = 2
	listLines     = 4
)

// screen is the room that a summary has.
type screen struct {
	width, height int
	colour        bool
}

// line is one line of a summary.
type line struct {
	text string
	tone tone
	// whole is set for a command or path, which is useless when cut.
	whole bool
}

// Summary prints one screen about the run, whose reports are in dir.
func Summary(w io.Writer, run result.Run, dir string) {
	// The reports hold all of this, so a closed pipe loses nothing.
	_, _ = io.WriteString(w, screenOf(w).render(sanitised(run), dir))
}

func screenOf(w io.Writer) screen {
	room := screen{width: 120, height: 40}
	file, ok := w.(*os.File)
	if !ok {
		return room
	}
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return room
	}
	room.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if width > 0 { // A terminal made by a CI job may have no size.
		room.width, room.height = max(width, 80), max(height, 24)-1 // One line is the prompt's.
	}
	return room
}

func (s screen) render(run result.Run, dir string) string {
	head, foot, all := headLines(run), footLines(run, dir), topics(run)
	// Each topic gets one line. The room that is left goes to the items of the gravest.
	shown := make([]int, len(all))
	layout := func() []line {
		var body []line
		for i, each := range all {
			body = append(body, s.topicLines(each, shown[i])...)
		}
		if len(body) > 0 {
			body = slices.Insert(body, 0, line{})
		}
		return slices.Concat(head, body, foot)
	}
	for i, each := range all {
		if each.Title == failedSteps {
			shown[i] = len(each.Items)
		}
		for shown[i] < len(each.Items) {
			if shown[i]++; s.rows(layout()) > s.height {
				shown[i]--
				break
			}
		}
	}
	var out strings.Builder
	for _, each := range layout() {
		out.WriteString(s.paint(each) + "\n")
	}
	return out.String()
}

func (s screen) rows(lines []line) int {
	rows := len(lines)
	for _, each := range lines {
		if each.whole {
			rows += (utf8.RuneCountInString(each.text) - 1) / s.width
		}
	}
	return rows
}

func (s screen) paint(l line) string {
	if !l.whole {
		l.text = clip(l.text, s.width)
	}
	if !s.colour || l.tone == "" {
		return l.text
	}
	code := map[tone]string{good: "1;32", bad: "1;31", unsure: "1;35", mild: "1;33", quiet: "1"}[l.tone]
	return "\x1b[" + code + "m" + l.text + "\x1b[0m"
}

func headLines(run result.Run) []line {
	verdict := verdictOf(run)
	var tallies, subjects []line
	for _, suite := range suites(run) {
		tallies = append(tallies, line{text: fmt.Sprintf("  %-12s %s", clip(oneLine(suite.Name), 30), suite.Specs.Tally())})
	}
	for _, subject := range run.Subjects {
		subjects = append(subjects, line{text: oneLine("Subject of " + subject.Suite + ": " + describeSubject(subject))})
	}
	headline := line{text: fmt.Sprintf("%s in %s: %s", strings.ToUpper(verdict.Word), duration(run.Seconds), verdict.Detail), tone: verdict.Tone}
	return slices.Concat([]line{headline}, firstFew(tallies, "suite"), firstFew(subjects, "subject"))
}

func firstFew(lines []line, noun string) []line {
	if len(lines) <= listLines {
		return lines
	}
	return append(lines[:listLines-1], line{text: "  and " + counted(len(lines)-listLines+1, "more "+noun)})
}

func footLines(run result.Run, dir string) []line {
	lines := []line{{}}
	for _, text := range []string{prefixed("Dump: ", run.Dump), prefixed("Bridge: ", run.Bridge), prefixed("Denials: ", denials(run))} {
		if text != "" {
			lines = append(lines, line{text: oneLine(text)})
		}
	}
	if dir == "" {
		return lines
	}
	return append(lines, line{text: "Reports: " + verbatim(printable(dir)) + " (open " + pageFile + ")", whole: true})
}

// topicLines gives the first items of a topic in full, and only names the rest.
func (s screen) topicLines(t topic, shown int) []line {
	title := fmt.Sprintf("%s (%d)", t.Title, len(t.Items))
	if shown == 0 {
		return []line{{text: title + ": " + keys(t.Items), tone: t.Tone}}
	}
	lines := []line{{text: title, tone: t.Tone}}
	red := t.Tone == bad || t.Tone == unsure
	limit := calmItemLines
	if red {
		limit = redItemLines
	}
	if t.Title == failedSteps {
		limit = -1
	}
	for _, each := range t.Items[:shown] {
		// Marks also keep cluster text from starting a line, where a CI runner would take "::" for a command.
		marks := []string{"  " + t.Tone.Mark() + " ", "    | "}
		rows := wrap(oneLine(each.Title)+"\n"+each.Message, s.width-len(marks[1]), limit)
		for i, text := range rows {
			lines = append(lines, line{text: marks[min(i, 1)] + text})
		}
		if red && each.Again != "" {
			lines = append(lines, line{text: "    again: " + verbatim(each.Again), whole: true})
		}
	}
	if rest := t.Items[shown:]; len(rest) > 0 {
		lines = append(lines, line{text: fmt.Sprintf("  and %d more: %s", len(rest), keys(rest))})
	}
	return lines
}

// wrap returns the first rows of text that are not blank. It wraps because a cause is often at the end of a line.
func wrap(text string, width, limit int) []string {
	var rows []string
	for each := range strings.Lines(strings.ReplaceAll(text, "\t", "  ")) {
		for rest := []rune(strings.TrimRight(each, " \n")); len(rest) > 0; {
			if len(rows) == limit {
				rows[limit-1] = clip(rows[limit-1]+" …", width)
				return rows
			}
			end := min(len(rest), width)
			for i := end; end < len(rest) && i > width/2; i-- {
				if rest[i] == ' ' {
					end = i
					break
				}
			}
			rows = append(rows, string(rest[:end]))
			rest = []rune(strings.TrimLeft(string(rest[end:]), " "))
		}
	}
	return rows
}

// verbatim keeps a command or path on one line without touching its spaces.
func verbatim(text string) string {
	return strings.ReplaceAll(text, "\n", `\n`)
}
