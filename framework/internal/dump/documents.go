package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/framework/internal/text/document"
)

// fileReader adds the objects of one file to a part.
type fileReader struct {
	*part
	file     *file
	problems int
	// text is that of the document that is being read.
	text []byte
	// stray are the errors of text that does not look like an object. They count only in a file that has one.
	stray []error
	// hasContent is set once a document has had a value.
	hasContent bool
	// items counts those of the list that is being read. kubectl writes a list's kind after them, so those that
	// name no kind of their own are waiting for it, packed.
	items   int
	waiting []*document.Document
}

// readText makes a part of a file. Its error is that of the stream, or a limit.
func (d *Dump) readText(f *file, raw io.Reader) error {
	if path.Base(f.name) == timestampFile {
		start, err := io.ReadAll(io.LimitReader(raw, 1024))
		d.gathered = latestGatherTime(string(start), d.gathered)
		return err
	}
	p := d.newPart(f.name, f.location)
	if p == nil {
		return nil
	}
	p.folder, p.isOptional = path.Dir(f.name), f.isInProject
	err := p.readFile(f, raw)
	if len(p.kinds)+len(p.unreadable)+len(p.gaps)+len(p.notes) > 0 {
		d.parts = append(d.parts, p)
	}
	return err
}

// readFile keeps every object that can be read, and reports the rest.
func (p *part) readFile(f *file, raw io.Reader) error {
	p.mustGather = gatheredObject.MatchString(f.location)
	r := &fileReader{part: p, file: f}
	start := bufio.NewReaderSize(raw, 4096)
	opening, _ := start.Peek(start.Size())
	mayBeData := r.mayBeData(opening)
	err := document.Stream(start, r.take)
	r.text = nil
	switch {
	case errors.Is(err, document.ErrTooLarge) && mayBeData && !mentionsObject(start):
		r.stray, err = append(r.stray, err), nil
	case errors.Is(err, document.ErrBinary) || errors.Is(err, document.ErrTooLarge):
		r.problem(err)
		err = nil
	}
	if len(p.kinds) > 0 || p.mustGather {
		for _, stray := range r.stray {
			r.problem(stray)
		}
	}
	return err
}

// objectKeys are in an object or a policy, however it is broken. Other tools' settings have these keys with other values.
var objectKeys = regexp.MustCompile(`apiVersion\W{0,2}[:=]\s*\W{0,2}(([\w.-]+/)?v\d|\{|\$)|\bkind\W{0,2}[:=]\s*\W{0,2}[A-Z]|` +
	`NetworkPolicy|podSelector|endpointSelector|policyTypes`)

// mayBeData reports whether text that cannot be parsed may be passed over. What the user named may not.
func (r *fileReader) mayBeData(text []byte) bool {
	return r.file.isEntry && r.items == 0 && !objectKeys.Match(text)
}

// mentionsObject looks at what follows a document that is too large to be parsed.
func mentionsObject(rest *bufio.Reader) bool {
	return objectKeys.MatchReader(bufio.NewReader(io.LimitReader(rest, document.MaxBytes)))
}

// placeholder is where a template, or a script, puts a value.
var placeholder = regexp.MustCompile(`\{\{|\{%|\$\{|\$\(`)

// problem reports only the first few of a file.
func (r *fileReader) problem(err error) {
	if errors.Is(err, errNoKind) || placeholder.Match(r.text) {
		r.needsInput = true
	} else {
		r.isBroken = true
	}
	const most = 10
	r.problems++
	if r.problems <= most {
		r.report(r.file.name, err)
	}
}

// take reads one document or item, and counts it against the limits.
func (r *fileReader) take(d *document.Document) error {
	before := r.objects + len(r.waiting)
	r.text = d.Text
	if d.List != nil {
		r.items++
	}
	switch {
	case d.List != nil && (d.List.Field("apiVersion") != "" || mayHoldObject(d.Text)):
		r.addItem(d)
	// The end of a list is read whatever it holds, since it may be cut off.
	case d.List == nil && (r.items > 0 || mayHoldObject(d.Text)):
		r.addDocument(d)
		r.items, r.waiting = 0, nil
	default:
		return nil
	}
	if r.objects+len(r.waiting) == before {
		r.otherValues += min(d.Values(), document.MaxValues)
	}
	if r.needsInput && r.isOptional {
		r.mayHoldPolicy = r.mayHoldPolicy || len(r.withheld) > 0 || policyWords.Match(d.Text)
	}
	switch {
	case r.objects+len(r.waiting) > MaxObjects:
		return errTooManyObjects
	case r.otherValues > MaxOtherValues:
		return errTooMuchOtherData
	}
	return nil
}

// objectMarks are what an object, a part of one or a template has in it, and the escapes that could hide that.
var objectMarks = []string{"kind", "apiVersion", "metadata", "items", "Selector", "policyTypes", "op:", `op"`, "{{", `\`, "!!"}

func mayHoldObject(text []byte) bool {
	return slices.ContainsFunc(objectMarks, func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
}

func (r *fileReader) addItem(item *document.Document) {
	if !r.decode(item) {
		return
	}
	kind := itemKindOf(kindOf(item.List))
	if kind == anyKind && needsKind(item.Value) {
		r.waiting = append(r.waiting, item.WithText(pack(item.Text)))
		return
	}
	r.add(sourceOf(item), item.Value, kind)
}

// needsKind is true of items that may be objects if their list says of which kind.
func needsKind(value any) bool {
	items, _ := value.([]any)
	return slices.ContainsFunc(items, func(item any) bool {
		fields, _ := item.(map[string]any)
		return fields["metadata"] != nil && (fields["kind"] == nil || fields["apiVersion"] == nil)
	})
}

func kindOf(d *document.Document) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(d.Field("apiVersion"), d.Field("kind"))
}

var policyInside = regexp.MustCompile(`(?m)^[^#\n]*\bkind\W{0,2}:\W{0,3}\w*NetworkPolicy`)

func (r *fileReader) addDocument(d *document.Document) {
	if !r.decode(d) {
		return
	}
	kind := kindOf(d)
	if strings.HasSuffix(kind.Kind, "List") || kind.Version == "" {
		for _, packed := range r.waiting {
			if item := packed.WithText(unpack(packed.Text)); r.decode(item) {
				r.add(sourceOf(item), item.Value, itemKindOf(kind))
			}
		}
	}
	before := r.objects
	r.add(sourceOf(d), d.Value, anyKind)
	if r.objects == before && r.problems == 0 && kind.Kind == "" && policyInside.Match(d.Text) && bytes.Contains(d.Text, []byte("spec")) {
		r.gap(r.file.name+" has a policy inside other data, which was not evaluated", "Pass that policy itself.")
	}
}

var (
	errUnrendered = errors.New(`it is a template, with "{{" in it: render it first, or pass the folder of its chart`)
	errPasted     = errors.New("its line breaks were lost, as in a paste: apiVersion and kind are on one line; copy the file itself")
)

// decode reports text that gives no value.
func (r *fileReader) decode(d *document.Document) bool {
	err := d.Decode()
	switch {
	// A pasted file that starts with a comment is one long, valid comment.
	case d.Value == nil && d.List == nil && !r.hasContent && lostLineBreaks(d.Text):
		err = errPasted
	case err == nil:
		r.hasContent = r.hasContent || d.Value != nil
		return true
	case d.List == nil && r.mayBeData(d.Text):
		r.stray = append(r.stray[:min(len(r.stray), 1)], err)
		return false
	case d.Value == nil && templateAction.Match(d.Text):
		err = errUnrendered
	}
	r.problem(err)
	if bytes.Contains(d.Text, []byte("NetworkPolicy")) {
		r.markUnread(reference{GroupKind: networkPolicy, name: "in " + r.file.name}, err)
	}
	return false
}

var templateAction = regexp.MustCompile(`\{\{-?\s*[\w.$(/]`)

func lostLineBreaks(text []byte) bool {
	line := bytes.TrimSpace(text)
	return !bytes.ContainsAny(line, "\n") && bytes.IndexAny(line, "{[") != 0 &&
		bytes.Contains(line, []byte("apiVersion: ")) && bytes.Contains(line, []byte("kind: "))
}
