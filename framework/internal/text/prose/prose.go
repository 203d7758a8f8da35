// Package prose words and shortens the text of reports.
package prose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// HeadlineLimit is the most characters of a text that stands on one line.
const HeadlineLimit = 300

// OneLine folds all white space into single spaces.
func OneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// Headline is the first line of a text, shortened if need be.
func Headline(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return Clip(line, HeadlineLimit)
}

// Clip shortens text to at most limit characters.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}

// Excerpt keeps the start and the end of a text that is over limit bytes: a log's cause is usually last.
func Excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	start, end := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(start+"\n… shortened: the whole text is in report.json …\n"+end, "")
}

// Wrap breaks text into rows of at most width characters, and leaves out blank ones.
func Wrap(text string, width int) []string {
	var rows []string
	for each := range strings.Lines(strings.ReplaceAll(text, "\t", "  ")) {
		for rest := []rune(strings.TrimRight(each, " \n")); len(rest) > 0; {
			end := endOfRow(rest, width)
			rows = append(rows, string(rest[:end]))
			for rest = rest[end:]; len(rest) > 0 && rest[0] == ' '; {
				rest = rest[1:]
			}
		}
	}
	return rows
}

// endOfRow is at the last space that fits or, in a long name, after its last separator.
func endOfRow(text []rune, width int) int {
	if len(text) <= width {
		return len(text)
	}
	for end := width; end > width/4; end-- {
		if text[end] == ' ' {
			return end
		}
	}
	for end := width; end > width/4; end-- {
		if strings.ContainsRune("/=,", text[end-1]) {
			return end
		}
	}
	return width
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.Trim(part, "\n"); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Prefixed is empty when text is.
func Prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// Distinct returns the items that are not empty, each once and in order.
func Distinct[T comparable](items []T) []T {
	var empty T
	seen := map[T]bool{empty: true}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// List reads like "a, b or c", given "or".
func List[T ~string](words []T, conjunction string) (text string) {
	for i, word := range words {
		if i > 0 && i == len(words)-1 {
			text += " " + conjunction + " "
		} else if i > 0 {
			text += ", "
		}
		text += string(word)
	}
	return text
}

// Few lists the first distinct names, and counts the rest.
func Few(names []string, limit int) string {
	if names = Distinct(names); len(names) > limit {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:limit], ", "), Number(len(names)-limit))
	}
	return strings.Join(names, ", ")
}

// First returns at most limit lines, of which the last may count the rest.
func First(lines []string, limit int, noun string) []string {
	if len(lines) <= limit {
		return lines
	}
	return append(slices.Clone(lines[:limit-1]), "and "+Counted(len(lines)-limit+1, "more "+noun))
}

// SortedPorts orders ports such as "53/UDP" by number, each once.
func SortedPorts(ports []string) []string {
	return slices.SortedFunc(slices.Values(Distinct(ports)), func(a, b string) int {
		if longer := strings.Index(a, "/") - strings.Index(b, "/"); longer != 0 {
			return longer
		}
		return strings.Compare(a, b)
	})
}

// generatedSuffix is what Kubernetes adds to a pod's name: the hash of a ReplicaSet, if any, and five characters.
var generatedSuffix = regexp.MustCompile(`(?:-[b-df-hj-np-tv-xz24-9]{6,10})?-[b-df-hj-np-tv-xz24-9]{5}\b`)

// WithoutPodNames replaces the random end of each pod's name by "-*", so that the text is the same in every run.
func WithoutPodNames(text string) string {
	return generatedSuffix.ReplaceAllString(text, "-*")
}

// Number groups thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Counted reads like "1 cell" or "2 cells".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// IfAny reads like "2 steps failed", and is empty for none.
func IfAny(n int, noun, after string) string {
	if n == 0 {
		return ""
	}
	return Counted(n, noun) + after
}

// Duration picks the unit that suits the length.
func Duration(seconds float64) string {
	switch {
	case seconds < 0.00995:
		return fmt.Sprintf("%.1f ms", seconds*1000)
	case seconds < 0.9995:
		return fmt.Sprintf("%.0f ms", seconds*1000)
	case seconds < 59.95:
		return fmt.Sprintf("%.1f s", seconds)
	default:
		whole := int(math.Round(seconds))
		return fmt.Sprintf("%d min %02d s", whole/60, whole%60)
	}
}

// CodeSpan is Markdown in which GitHub reads no markup, link or mention. It is empty when text is.
func CodeSpan(text string) string {
	if text = Clip(OneLine(text), HeadlineLimit); text == "" {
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
