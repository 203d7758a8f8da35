package report

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

const (
	// The first entry may overflow the screen, but not by a whole dump of an object.
	firstEntryRows = 40
	entryRows      = 8
	listLines      = 4

	// Marks also keep cluster text from starting a line, where a CI runner would take "::" for a command.
	continuation = "    | "
)

// screen is the room that a summary has.
type screen struct {
	width, height int
	colour        bool
	// scrolls is set for a pipe or a log, whose height is only a guide.
	scrolls bool
}

// line is one line of a summary.
type line struct {
	text string
	tone overview.Tone
	// whole is set for a command or path, which is useless when cut.
	whole bool
}

// Summary prints one screen about the run, whose reports are in dir. It takes more only for the causes of failed
// steps and for the first entry after them.
func Summary(w io.Writer, run result.Run, dir string) {
	// The reports hold all of this, so a closed pipe loses nothing.
	_, _ = io.WriteString(w, screenOf(w).render(overview.Of(Sanitised(run)), dir))
}

func screenOf(w io.Writer) screen {
	room := screen{width: 120, height: 40, scrolls: true}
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
		room.scrolls = false
		room.width, room.height = max(width, 80), max(height, 24)-1 // One line is the prompt's.
	}
	return room
}

// section is a topic, of whose entries the first are shown and the rest only named.
type section struct {
	overview.Topic
	shown int
	lines []line
}

func (s screen) render(o overview.Overview, dir string) string {
	tables, brief := platformLines(o)
	ports, portsInBrief := portLines(o)
	head, foot := headLines(o), footLines(o, dir)
	if s.scrolls {
		// The tables take no room from the entries.
		s.height += len(ports) + len(tables)
	} else {
		if len(tables) > s.height/3 {
			tables = brief
		}
		if len(ports)+len(tables) > s.height/3 {
			ports = portsInBrief
		}
	}
	foot = slices.Insert(foot, 1, slices.Concat(ports, tables)...)
	sections := make([]section, len(o.Topics))
	layout := func() []line {
		var body []line
		for _, each := range sections {
			body = append(body, each.framed()...)
		}
		if len(body) > 0 {
			body = slices.Insert(body, 0, line{})
		}
		return slices.Concat(head, body, foot)
	}
	for i, topic := range o.Topics {
		sections[i].Topic = topic
	}
	// Each topic gets one line. The room that is left goes to the entries of the worst.
	firstShown := false
	for i := range sections {
		for sections[i].shown < len(sections[i].Entries) {
			before, limit := sections[i], entryRows
			switch {
			case before.Title == overview.FailedSteps:
				limit = math.MaxInt
			case !firstShown:
				limit, firstShown = firstEntryRows, true
			}
			sections[i] = s.withNext(before, limit)
			if limit == entryRows && s.rows(layout()) > s.height {
				sections[i] = before
				break
			}
		}
	}
	lines := layout()
	if s.rows(lines) > s.height {
		lines = append(lines, head[0]) // The verdict has left the screen.
	}
	var out strings.Builder
	for _, each := range lines {
		out.WriteString(s.paint(each) + "\n")
	}
	return out.String()
}

func (c section) framed() []line {
	title := fmt.Sprintf("%s (%s)", c.Title, c.Count())
	if c.shown == 0 {
		return []line{{text: title + ": " + overview.Keys(c.Entries), tone: c.Tone}}
	}
	lines := append([]line{{text: title, tone: c.Tone}}, c.lines...)
	if rest := c.Entries[c.shown:]; len(rest) > 0 {
		lines = append(lines, line{text: fmt.Sprintf("  and %d more: %s", len(rest), overview.Keys(rest))})
	}
	return lines
}

// withNext shows one more entry, with at most limit rows of its message. A spec's further findings are only named.
func (s screen) withNext(c section, limit int) section {
	entry := c.Entries[c.shown]
	// It wraps because a cause is often at the end of a line.
	wrap := func(text string) []string { return prose.Wrap(text, s.width-len(continuation)) }
	add := func(mark string, rows []string) {
		for _, row := range rows {
			c.lines, mark = append(c.lines, line{text: mark + row}), continuation
		}
	}
	rows := prose.First(wrap(entry.Message), limit, "line")
	add("  "+c.Tone.Mark()+" ", slices.Concat(wrap(prose.OneLine(entry.Title)), rows, wrap(entry.Details())))
	add("    ", wrap(prose.Prefixed("fix: ", entry.Fix)))

	var further []string
	for c.shown++; entry.IsFinding && c.shown < len(c.Entries); c.shown++ {
		next := c.Entries[c.shown]
		if !next.IsFinding || next.Specs[0] != entry.Specs[0] {
			break
		}
		further = append(further, "")
		if len(next.Failures[0].Objects) > 0 {
			further[len(further)-1] = next.Failures[0].Objects[0].Name
		}
	}
	if len(further) > 0 {
		add("    ", []string{fmt.Sprintf("and %d more, in the report", len(further)) + prose.Prefixed(": ", prose.OneLine(prose.Few(further, 10)))})
	}
	if c.Tone.Red() && entry.Again != "" {
		c.lines = append(c.lines, line{text: "    again: " + verbatim(entry.Again), whole: true})
	}
	return c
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

var colourOfTone = map[overview.Tone]string{
	overview.Good: "1;32", overview.Bad: "1;31", overview.Unsure: "1;35", overview.Mild: "1;33", overview.Quiet: "1",
}

func (s screen) paint(l line) string {
	if !l.whole {
		l.text = prose.Clip(l.text, s.width)
	}
	if !s.colour || l.tone == "" {
		return l.text
	}
	return "\x1b[" + colourOfTone[l.tone] + "m" + l.text + "\x1b[0m"
}

func headLines(o overview.Overview) []line {
	var tallies, subjects []string
	for _, suite := range o.Suites {
		tallies = append(tallies, fmt.Sprintf("  %-12s %s", prose.Clip(prose.OneLine(suite.Name), 30), suite.Specs.Tally()))
	}
	for _, subject := range o.Run.Subjects {
		subjects = append(subjects, prose.OneLine("Subject of "+subject.Suite+": "+overview.DescribeSubject(subject)))
	}
	headline := fmt.Sprintf("%s in %s: %s", strings.ToUpper(o.Verdict.Word), prose.Duration(o.Run.Seconds), o.Verdict.Detail)
	lines := []line{{text: headline, tone: o.Verdict.Tone, whole: true}}
	for _, text := range slices.Concat(prose.First(tallies, listLines, "suite"), prose.First(subjects, listLines, "subject")) {
		lines = append(lines, line{text: text})
	}
	return lines
}

func footLines(o overview.Overview, dir string) []line {
	lines := []line{{}}
	for _, count := range o.Specs.LeftOut() {
		lines = append(lines, line{text: prose.OneLine(count)})
	}
	for _, fact := range o.Facts() {
		lines = append(lines, line{text: prose.OneLine(fact.Name + ": " + fact.Text)})
	}
	if dir == "" {
		return lines
	}
	return append(lines, line{text: "Reports: " + verbatim(safe.Text(dir)) + " (open " + pageFile + ")", whole: true})
}

// verbatim keeps a command or path on one line without touching its spaces.
func verbatim(text string) string {
	return strings.ReplaceAll(text, "\n", `\n`)
}
