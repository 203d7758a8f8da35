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
	detailLines    = 5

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
// steps, for the first entry after them, and for what was not proved.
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

// section is a topic, of whose entries the first are shown. Of the rest, some have their title, and all are counted.
type section struct {
	overview.Topic
	shown, titles int
	lines         []line
}

func (s screen) render(o overview.Overview, dir string) string {
	tables := platformLines(o)
	ports, portsInBrief := portLines(o)
	if !s.scrolls && len(tables) > s.height/3 {
		tables = nil // What was not proved sums them up.
	}
	if !s.scrolls && len(ports)+len(tables) > s.height/3 {
		ports = portsInBrief
	}
	end := slices.Concat(s.wrapped("", wordsInLine(o.First.Words), math.MaxInt), ports, tables)
	head, notProved := s.headLines(o), s.notProvedLines(o, 0)
	detailed := s.notProvedLines(o, detailLines)
	if s.scrolls {
		// There the details and the tables take no room from the entries.
		s.height += len(detailed) - len(notProved) + len(end)
		notProved = detailed
	}
	if dir != "" {
		end = append(end, line{text: "Reports: " + verbatim(safe.Text(dir)) + " (open " + pageFile + ")", whole: true})
	}
	sections := make([]section, len(o.Topics))
	for i, topic := range o.Topics {
		sections[i].Topic = topic
	}
	layout := func() []line {
		var body []line
		for _, each := range sections {
			body = append(body, s.framed(each)...)
		}
		if len(body) > 0 {
			body = slices.Insert(body, 0, line{})
		}
		return slices.Concat(head, body, []line{{}}, notProved, end)
	}
	s.fill(sections, len(o.First.Worst), func() bool { return s.rows(layout()) <= s.height })
	lines := layout()
	notProved = detailed
	if longer := layout(); s.rows(longer) <= s.height {
		lines = longer
	}
	if s.rows(lines) > s.height {
		lines = append(lines, head[0]) // The verdict has left the screen.
	}
	var out strings.Builder
	for _, each := range lines {
		out.WriteString(s.paint(each) + "\n")
	}
	return out.String()
}

// fill shows the worst entries, whether or not they fit. The room that is left goes to a few titles of each topic, and then to whole entries.
func (s screen) fill(sections []section, worst int, fits func() bool) {
	try := func(i int, next section) bool {
		before := sections[i]
		if sections[i] = next; !fits() {
			sections[i] = before
			return false
		}
		return true
	}
	addTitles := func(most int) {
		for i := range sections {
			for next := sections[i]; next.titles < min(most, len(next.Entries)); {
				if next.titles++; !try(i, next) {
					break
				}
			}
		}
	}
	for i := range worst {
		for sections[i].Title == overview.FailedSteps && sections[i].shown < len(sections[i].Entries) {
			sections[i] = s.withNext(sections[i], math.MaxInt)
		}
		if sections[i].shown == 0 {
			sections[i] = s.withNext(sections[i], firstEntryRows)
		}
	}
	addTitles(listLines)
	for i := range sections {
		for sections[i].shown < len(sections[i].Entries) {
			if !try(i, s.withNext(sections[i], entryRows)) {
				break
			}
		}
	}
	addTitles(s.height)
}

func (s screen) framed(c section) []line {
	heading := c.Heading()
	if c.shown+c.titles == 0 {
		heading += "; see the report"
	}
	var lines []line
	for _, row := range prose.Wrap(heading, s.width) {
		lines = append(lines, line{text: row, tone: c.Tone})
	}
	lines = append(lines, c.lines...)
	rest := c.Entries[c.shown:]
	titles := overview.Titles(rest)
	titles = titles[:min(c.titles, len(titles))]
	for _, title := range titles {
		lines = append(lines, s.wrapped("  "+c.Tone.Mark()+" ", title, math.MaxInt)...)
	}
	if more := len(rest) - len(titles); more > 0 && c.shown+len(titles) > 0 {
		lines = append(lines, line{text: fmt.Sprintf("  and %d more, in the report", more)})
	}
	return lines
}

// wrapped breaks a text into lines, since a cause is often at its end. The first starts with mark.
func (s screen) wrapped(mark, text string, limit int) (lines []line) {
	for _, row := range prose.First(prose.Wrap(text, s.width-len(continuation)), limit, "line") {
		lines, mark = append(lines, line{text: mark + row}), continuation
	}
	return lines
}

// withNext shows one more entry, with at most limit rows of its message. A spec's further findings are only named.
func (s screen) withNext(c section, limit int) section {
	entry := c.Entries[c.shown]
	c.lines = slices.Concat(c.lines,
		s.wrapped("  "+c.Tone.Mark()+" ", prose.OneLine(entry.Title), math.MaxInt),
		s.wrapped(continuation, entry.Message, limit),
		s.wrapped(continuation, entry.Details(), math.MaxInt),
		s.wrapped("    ", prose.Prefixed("fix: ", entry.Fix), math.MaxInt))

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
		names := prose.Prefixed(": ", prose.OneLine(prose.Few(further, 10)))
		c.lines = append(c.lines, line{text: fmt.Sprintf("    and %d more like it", len(further)) + names})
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

func (s screen) headLines(o overview.Overview) []line {
	headline := fmt.Sprintf("%s in %s: %s", strings.ToUpper(o.Verdict.Word), prose.Duration(o.Run.Seconds), o.Verdict.Detail)
	lines := append([]line{{text: headline, tone: o.Verdict.Tone, whole: true}}, s.wrapped("", o.Verdict.Meaning(), listLines)...)
	for _, text := range slices.Concat(prose.First(inLines(o.First.Tested), listLines, "suite"), inLines(o.First.Setting)) {
		lines = append(lines, s.wrapped("", text, listLines)...)
	}
	return lines
}

func inLines(facts []overview.Fact) (texts []string) {
	for _, fact := range facts {
		texts = append(texts, prose.OneLine(fact.String()))
	}
	return texts
}

// notProvedLines cuts no sentence, and gives each at most so many details.
func (s screen) notProvedLines(o overview.Overview, details int) (lines []line) {
	if len(o.First.NotProved) > 0 {
		lines = append(lines, line{text: "Not proved", tone: overview.Quiet})
	}
	for _, fact := range o.First.NotProved {
		lines = append(lines, s.wrapped("  - ", prose.OneLine(fact.String()), math.MaxInt)...)
		shown := min(details, len(fact.Details))
		for _, detail := range fact.Details[:shown] {
			lines = append(lines, s.wrapped("    · ", prose.OneLine(detail), math.MaxInt)...)
		}
		if more := len(fact.Details) - shown; more > 0 && shown > 0 {
			lines = append(lines, line{text: fmt.Sprintf("    · and %d more, in the report", more)})
		}
	}
	return lines
}

func wordsInLine(words []overview.Fact) string {
	var parts []string
	for _, word := range words {
		parts = append(parts, word.Name+" = "+word.Text)
	}
	return prose.Prefixed("Words: ", strings.Join(parts, "; "))
}

// verbatim keeps a command or path on one line without touching its spaces.
func verbatim(text string) string {
	return strings.ReplaceAll(text, "\n", `\n`)
}
