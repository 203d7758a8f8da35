package dump

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Note says how the input was taken, where kubectl or an installer would take it likewise. What is missing is a gap.
type Note struct {
	// About is zero if it could bear on any object. Its namespace is empty if it is not known.
	About result.Object
	Text  string
}

var wholeInput result.Object

// Notes returns what had to be assumed.
func (d *Dump) Notes() []Note {
	notes := slices.SortedFunc(maps.Keys(d.notes), func(a, b Note) int { return cmp.Compare(a.Text, b.Text) })
	if len(d.defaultedPolicies)+len(d.defaulted) == 0 || d.input.Namespace != "" {
		return notes
	}
	// Policies come first: one in the wrong namespace protects nothing.
	names := slices.Concat(slices.Sorted(slices.Values(d.defaultedPolicies)), slices.Sorted(slices.Values(d.defaulted)))
	verbs := "has no namespace and was"
	if len(prose.Distinct(names)) > 1 {
		verbs = "have no namespace and were"
	}
	text := fmt.Sprintf("%s %s taken to be in %s; --namespace names another", prose.Few(names, 3), verbs, d.namespace)
	return append(notes, Note{Text: Printable(text)})
}

func (d *Dump) note(about result.Object, format string, args ...any) {
	d.notes[Note{about, Printable(fmt.Sprintf("%.500s", fmt.Sprintf(format, args...)))}] = true
}

// Gaps returns what the input is known to lack, or to hold in a form that was not read. Each could change a verdict.
// One that has no objects could bear on any.
func (d *Dump) Gaps() []result.Gap {
	const most = 20
	gaps := slices.SortedFunc(maps.Values(d.gaps), func(a, b result.Gap) int { return cmp.Compare(a.Message, b.Message) })
	if len(gaps) > most {
		return append(gaps[:most], result.Gap{Message: fmt.Sprintf("and %d more parts of the input were not read", len(gaps)-most)})
	}
	return gaps
}

func (d *Dump) gap(message, fix string, about ...result.Object) {
	message = Printable(fmt.Sprintf("%.500s", message))
	d.gaps[message] = result.Gap{Message: message, Fix: fix, Objects: about}
}

// Unreadable names each part of the input that was not read, with the cause.
func (d *Dump) Unreadable() []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(d.unreadable)) {
		lines = append(lines, d.unreadable[name]...)
	}
	return slices.Compact(lines)
}

// report keeps each entry to one short line.
func (d *Dump) report(name string, cause error) {
	d.anonymous = d.anonymous || !errors.As(cause, &refusal{})
	d.unreadable[name] = append(d.unreadable[name], Printable(fmt.Sprintf("%s: %.400s", name, cause)))
}

// Printable keeps text from the input to one line, with no control characters.
func Printable(line string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, line)
}
