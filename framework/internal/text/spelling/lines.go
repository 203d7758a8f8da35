package spelling

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/text/document"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const maxMistakes = 100

// Mistake is one thing that is wrong in a YAML file.
type Mistake struct {
	// Place is a path such as allow.in.from. It is empty for the file as a whole.
	Place, Cause string
	// Line is 0 where the place is to give it.
	Line int
	// Item is the one that is wrong, if the place is a list or a mapping.
	Item any
}

// Mistakef returns a mistake whose item is its first argument.
func Mistakef(place, format string, args ...any) *Mistake {
	mistake := &Mistake{Place: place, Cause: fmt.Sprintf(format, args...)}
	if len(args) > 0 {
		mistake.Item = args[0]
	}
	return mistake
}

// Error gives the place and the cause.
func (m *Mistake) Error() string { return prose.Join(": ", m.Place, m.Cause) }

// Mistakes returns each of some joined errors as a mistake.
func Mistakes(err error) (all []*Mistake) {
	switch err := err.(type) { //nolint:errorlint // A wrapped error has more to say than its mistake.
	case nil:
	case *Mistake:
		all = append(all, err)
	case *document.Error:
		all = append(all, &Mistake{Line: err.Line, Cause: prose.Join(": ", err.Object, err.Cause.Error())})
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			all = append(all, Mistakes(inner)...)
		}
	default:
		all = append(all, &Mistake{Cause: err.Error()})
	}
	return all
}

// Source is a YAML file of a user's.
type Source struct {
	File    string
	Content []byte
}

// Reread returns a file that was parsed earlier, for a mistake that shows only later. A pipe has no content by then.
func Reread(file string) Source {
	source := Source{File: file}
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
		source.Content, _ = os.ReadFile(file)
	}
	return source
}

// Errorf locates one mistake.
func (s Source) Errorf(place, format string, args ...any) error {
	return s.Locate(Mistakef(place, format, args...))
}

// Locate writes each of an error's mistakes as FILE:LINE: PLACE: CAUSE, in the order of the file.
func (s Source) Locate(err error) error {
	if err == nil {
		return nil
	}
	mistakes := Mistakes(err)
	mistakes = mistakes[:min(len(mistakes), maxMistakes)]
	// A file that cannot be parsed has no places.
	documents, _ := document.All(s.Content)
	first := append(documents, &document.Document{})[0]
	for _, mistake := range mistakes {
		mistake.Line = cmp.Or(mistake.Line, mistake.lineIn(first))
	}
	slices.SortStableFunc(mistakes, func(a, b *Mistake) int { return cmp.Compare(a.Line, b.Line) })
	lines := make([]string, len(mistakes))
	for i, mistake := range mistakes {
		lines[i] = fmt.Sprintf("%s: %v", s.File, mistake)
		if mistake.Line > 0 {
			lines[i] = fmt.Sprintf("%s:%d: %v", s.File, mistake.Line, mistake)
		}
	}
	return errors.New(strings.Join(lines, "\n  "))
}

// lineIn goes as far towards the place as the file does, and then to the item.
func (m *Mistake) lineIn(file *document.Document) int {
	node, line, rest := file.Find(m.Place)
	for _, inner := range node.Content {
		if rest == "" && m.Item != nil && inner.Value == fmt.Sprint(m.Item) {
			return file.LineOf(inner)
		}
	}
	return line
}
