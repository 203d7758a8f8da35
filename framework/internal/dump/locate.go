package dump

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/document"
)

// Locate returns the file and line of an object, or of a field of a policy, such as spec.ingress[0].from[1].
// For a field that is not written, it gives the nearest one above that is. It is zero for standard input.
func (d *Dump) Locate(of result.Object, field string) result.Location {
	// A report names no group, so Kubernetes' own kinds come first.
	for _, kind := range slices.SortedFunc(maps.Keys(d.kinds), func(a, b schema.GroupKind) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Group, b.Group))
	}) {
		o := d.kinds[kind][of.Namespace][of.Name]
		if kind.Kind != of.Kind && kind.String() != of.Kind || o == nil || o.file.path == "" {
			continue
		}
		return result.Location{File: o.file.path, Line: cmp.Or(o.lineOf(field), o.line)}
	}
	return result.Location{}
}

// IsRewritten reports whether the manifest of a NetworkPolicy lacks an entry of one of its maps, which rendering must then have put there.
func (d *Dump) IsRewritten(policy result.Object, field, key, value string) bool {
	o := d.kinds[networkPolicy][policy.Namespace][policy.Name]
	if o == nil || o.text == nil {
		return false
	}
	node, _, rest := o.text.WithText(unpack(o.text.Text)).Find(o.path + "." + field)
	var written map[string]string
	return rest == "" && node.Decode(&written) == nil && written[key] != value
}

func rank(kind schema.GroupKind) int {
	if scheme().IsGroupRegistered(kind.Group) {
		return 0
	}
	return 1
}

func (o *object) lineOf(field string) int {
	if o.text == nil || field == "" {
		return 0
	}
	_, line, _ := o.text.WithText(unpack(o.text.Text)).Find(o.path + "." + field)
	return line
}

// position is where an object is written.
type position struct {
	line int
	// text is a policy's document, packed, and path is where in it the policy is.
	text *document.Document
	path string
}

// source is where in a document a value is. What was rendered has no document, but may have the position of its manifest.
type source struct {
	document *document.Document
	packed   func() *document.Document
	position
}

func sourceOf(d *document.Document) source {
	return source{document: d, packed: sync.OnceValue(func() *document.Document { return d.WithText(pack(d.Text)) })}
}

func (s source) field(key string) source {
	s.path += "." + key
	return s
}

func (s source) item(index int) source {
	s.path += fmt.Sprintf("[%d]", index)
	return s
}

func (s source) firstLine() int {
	switch {
	case s.document == nil:
		return s.line
	// Most objects are a whole document, or the one item in it, and need no second parse.
	case s.path == "", s.path == "[0]" && s.document.List != nil:
		return s.document.Line()
	}
	_, line, _ := s.document.Find(s.path)
	return cmp.Or(line, s.document.Line())
}

// positionOf keeps the text of a policy, whose rules reports point to.
func (s source) positionOf(kind string) position {
	s.line = s.firstLine()
	if s.document != nil && isPolicy(kind) {
		s.text = s.packed()
	}
	return s.position
}

func (s source) repeated() []string {
	if s.document == nil {
		return nil
	}
	return s.document.Repeated(s.path)
}
