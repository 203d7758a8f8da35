package document

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
)

// Line is the first line of the file that has content of the document.
func (d *Document) Line() int {
	_, line := d.start()
	return d.inFile(line)
}

func (d *Document) start() (text []byte, line int) {
	for text = range bytes.Lines(d.Text) {
		line++
		if !isBlank(text) {
			return text, line
		}
	}
	return nil, 1
}

func (d *Document) inFile(line int) int {
	if line > d.headLines {
		line += d.itemLines
	}
	return d.firstLine + line - 1
}

// root parses the text again, for what a value does not keep: lines, anchors and repeated keys. It is empty if that fails.
func (d *Document) root() *yamlv3.Node {
	if d.tree == nil {
		var parsed yamlv3.Node
		// JSON may escape a slash, and YAML 1.1 may not.
		if d.Values() > MaxValues || yamlv3.Unmarshal(bytes.ReplaceAll(d.Text, []byte(`\/`), []byte(`\\`)), &parsed) != nil {
			parsed.Content = nil
		}
		d.tree = append(parsed.Content, &yamlv3.Node{})[0]
	}
	return d.tree
}

// Find follows a path, such as spec.ingress[0].from, as far as the document does. It returns the node there, its line
// and the rest of the path. The line is 0 if not even the first step is there.
func (d *Document) Find(path string) (node *yamlv3.Node, line int, rest string) {
	node, rest = d.root(), path
	for {
		label, inner, after := step(node, strings.TrimPrefix(rest, "."))
		if inner == nil {
			return node, line, rest
		}
		node, line, rest = cmp.Or(inner.Alias, inner), d.inFile(label.Line), after
	}
}

// LineOf returns the line in the file of a node of Find's.
func (d *Document) LineOf(node *yamlv3.Node) int { return d.inFile(node.Line) }

// step takes a key or an index off a path. A key may hold dots itself, so the longest that fits is taken.
func step(node *yamlv3.Node, path string) (label, inner *yamlv3.Node, rest string) {
	if node.Kind == yamlv3.SequenceNode {
		digits, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.ParseUint(digits, 10, 0); err == nil && i < uint64(len(node.Content)) {
			return node.Content[i], node.Content[i], rest
		}
		return nil, nil, path
	}
	rest = path
	for i := 0; i < len(node.Content); i += 2 {
		after, fits := strings.CutPrefix(path, node.Content[i].Value)
		if fits && after != path && len(after) <= len(rest) && (after == "" || strings.IndexAny(after, ".[") == 0) {
			label, inner, rest = node.Content[i], node.Content[i+1], after
		}
	}
	return label, inner, rest
}

// Repeated returns the first few fields that are written twice, from a path down. The document must have been decoded.
func (d *Document) Repeated(path string) []string {
	if !d.Repeats {
		return nil
	}
	node, _, _ := d.Find(path)
	fields := repeatedIn(node)
	for i := range fields {
		fields[i] = strings.TrimPrefix(fields[i], ".")
	}
	return fields
}

func repeatedIn(node *yamlv3.Node) (fields []string) {
	const most = 5
	seen := map[string]bool{}
	for i := 0; i < len(node.Content) && len(fields) < most; i++ {
		name := fmt.Sprintf("[%d]", i)
		if node.Kind == yamlv3.MappingNode {
			name = "." + node.Content[i].Value
			if seen[name] && name != ".<<" {
				fields = append(fields, name)
			}
			seen[name] = true
			i++
		}
		for _, inner := range repeatedIn(node.Content[i]) {
			fields = append(fields, fmt.Sprintf("%.200s", name+inner))
		}
	}
	return fields
}

// definesAnchor is true of text that what follows it may refer to.
func (d *Document) definesAnchor() bool {
	return bytes.Contains(d.Text, []byte("&")) && hasAnchor((&Document{Text: d.Text}).root())
}

func hasAnchor(node *yamlv3.Node) bool {
	return node.Anchor != "" || slices.ContainsFunc(node.Content, hasAnchor)
}
