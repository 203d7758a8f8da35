package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// addFile keeps every object of a file that can be read, and reports the
// first problem.
func (d *Dump) addFile(f file, data []byte) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		d.report(f.name, err)
		return
	}
	if path.Base(f.name) == timestampFile {
		d.gathered = latestGatherTime(string(text), d.gathered)
		return
	}
	d.mustGather = d.mustGather || gatheredObject.MatchString(f.location)

	documents, problem := d.addDocuments(f, text)
	switch {
	case documents == 0 && lostLineBreaks(text):
		d.report(f.name, errors.New("its line breaks were lost, as in a paste: apiVersion and kind are on one line; copy the file itself"))
	case problem != nil:
		d.report(f.name, problem)
	case bytes.Contains(text, []byte("\r---")):
		d.report(f.name, errors.New("its lines end in CR alone, so only its first document was read: save it with LF or CRLF"))
	case topLevelKinds(text) > documents:
		d.report(f.name, errors.New(`objects follow each other with no "---" line between them, so some were lost`))
	}
}

// addDocuments returns how many documents parsed and were not empty.
func (d *Dump) addDocuments(f file, text []byte) (documents int, problem error) {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), 4096)
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, problem
		}
		// Only the YAML decoder can find the document after a bad one.
		resumable := err == nil || errors.As(err, &yaml.YAMLSyntaxError{})
		if err == nil && bytes.HasPrefix(document, []byte("{")) {
			documents++
			err = d.addDocument(f, document)
		}
		if err != nil && problem == nil {
			problem = fmt.Errorf("document %d: %w", number, err)
		}
		if !resumable {
			return documents, problem
		}
	}
}

// lostLineBreaks does not rely on a parse error: a file that starts with a
// comment becomes one long, valid comment.
func lostLineBreaks(text []byte) bool {
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("apiVersion: ")) && bytes.Contains(line, []byte("kind: ")) && !bytes.Contains(line, []byte("{apiVersion")) {
			return true
		}
	}
	return false
}

// topLevelKinds reveals files joined by cat, whose repeated keys the decoder
// takes without complaint.
func topLevelKinds(text []byte) int {
	count := 0
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("kind: ")) {
			count++
		}
	}
	return count
}

// report keeps each entry to one short, printable line: a decoder's error can
// quote any amount of its input.
func (d *Dump) report(name string, cause error) {
	line := fmt.Sprintf("%s: %.300s", name, cause)
	d.unreadable = append(d.unreadable, strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, line))
}
