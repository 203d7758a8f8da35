package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// oneLine folds all white space into single spaces.
func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// clip shortens text to at most limit characters.
func clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}

// excerpt keeps the start and the end of a text that is over limit bytes: a log's cause is usually last.
func excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	start, end := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(start+"\n… shortened: the whole text is in "+jsonFile+" …\n"+end, "")
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.Trim(part, "\n"); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// prefixed is empty when text is.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func duration(seconds float64) string {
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
