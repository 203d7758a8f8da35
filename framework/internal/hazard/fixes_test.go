package hazard

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// input is some objects, and the platform that they are judged for.
type input struct {
	text string
	on   platform.ID
}

// edit replaces texts, in pairs and in order. An empty one stands for a new object.
type edit []string

func (in input) with(pairs ...string) input {
	for pair := range slices.Chunk(pairs, 2) {
		switch {
		case pair[0] == "":
			in.text += "\n---\n" + pair[1]
		case strings.Contains(in.text, pair[0]):
			in.text = strings.ReplaceAll(in.text, pair[0], pair[1])
		default:
			panic("there is no " + pair[0] + " to replace")
		}
	}
	return in
}

func (in input) at(on platform.ID) input { return input{in.text, on} }

// findings has those of every check, each under a line with its ID, its message and its fix.
func (in input) findings(t *testing.T) map[string]result.Finding {
	t.Helper()
	objects, err := dump.Read("-", strings.NewReader("---\n"+in.text))
	if err != nil || len(objects.Unreadable()) > 0 != strings.Contains(in.text, unreadable) {
		t.Fatalf("%v %v in\n%s", err, objects.Unreadable(), in.text)
	}
	all := map[string]result.Finding{}
	for _, check := range Checks(func() inventory.Asked { return inventory.Asked{Platform: in.on} }) {
		findings, _ := check.Find(t.Context(), objects, now)
		for _, finding := range findings {
			all[check.ID+" "+finding.Message+" "+finding.Fix] = finding
		}
	}
	return all
}

// unreadable marks an input that is meant to hold something that cannot be read.
const unreadable = "# unreadable"

// fault is an input with a finding, and each way of doing what its fix says. Every one must leave no finding of any check.
type fault struct {
	input input
	// says is the check's number, and then parts of the message and the fix, with " ... " between them.
	says  string
	mends []edit
}

func broken(in input, says string, mends ...edit) fault { return fault{in, says, mends} }

func TestEveryFixClearsItsFinding(t *testing.T) {
	var proved []string
	for _, f := range slices.Concat(policyFaults(), reachFaults(), webhookFaults(), certificateFaults(t), monitorFaults(t), conditionFaults()) {
		number, words, _ := strings.Cut(f.says, " ")
		says := regexp.MustCompile("^G-ADV-" + number + " .*" + strings.ReplaceAll(regexp.QuoteMeta(words), ` \.\.\. `, ".*"))
		found, before := f.input.findings(t), len(proved)
		for line := range found {
			if says.MatchString(line) {
				proved = append(proved, line)
			}
		}
		if len(proved) == before || len(f.mends) == 0 {
			t.Errorf("want %q, with a way to mend it; got%s", f.says, lines(found))
		}
		for _, mend := range f.mends {
			if left := f.input.with(mend...).findings(t); len(left) > 0 {
				t.Errorf("%q, mended by %.200q, leaves%s", f.says, mend, lines(left))
			}
		}
	}
	wanted := fixesInSource(t)
	for _, line := range proved {
		if !slices.ContainsFunc(wanted, func(fix *regexp.Regexp) bool { return fix.MatchString(line) }) {
			t.Errorf("this test cannot find the fix of %q in the source: write it as a sentence", line)
		}
	}
	for _, check := range Checks(nothingAsked) {
		wanted = append(wanted, regexp.MustCompile("^"+check.ID+" "))
	}
	for _, pattern := range wanted {
		if !slices.ContainsFunc(proved, pattern.MatchString) {
			t.Errorf("no fault shows that this is cleared by its fix: %s", pattern)
		}
	}
}

func lines(findings map[string]result.Finding) (text string) {
	for line := range findings {
		text += "\n\t" + line
	}
	return text
}

// fixesInSource returns a pattern for each text of the package that starts a sentence. A message starts with an object, so those are the fixes.
func fixesInSource(t *testing.T) (patterns []*regexp.Regexp) {
	names, _ := filepath.Glob("*.go")
	startsSentence := regexp.MustCompile(`^ ?[A-Z][a-z]* `)
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if field, is := node.(*ast.KeyValueExpr); is && fmt.Sprint(field.Key) == "Kind" {
				return false
			}
			text := patternOf(node)
			if startsSentence.MatchString(text) {
				patterns = append(patterns, regexp.MustCompile(text))
			}
			return !startsSentence.MatchString(text) && !strings.HasPrefix(text, "its ")
		})
	}
	return patterns
}

// patternOf matches what a text, a format or a sum of them may come to.
func patternOf(node ast.Node) string {
	if sum, is := node.(*ast.BinaryExpr); is && sum.Op == token.ADD {
		return patternOf(sum.X) + patternOf(sum.Y)
	}
	if literal, is := node.(*ast.BasicLit); is && literal.Kind == token.STRING {
		text, _ := strconv.Unquote(literal.Value)
		return regexp.MustCompile(`%[a-z]`).ReplaceAllString(regexp.QuoteMeta(text), ".+")
	}
	return ".+"
}

func expectSound(t *testing.T, inputs map[string]input) {
	t.Helper()
	for name, in := range inputs {
		if found := in.findings(t); len(found) > 0 {
			t.Errorf("%s: got%s", name, lines(found))
		}
	}
}

// object writes one from its version and kind, as in "apps/v1 Deployment", its NAMESPACE/NAME and the rest of its fields.
func object(kind, name, fields string) string {
	version, kind, _ := strings.Cut(kind, " ")
	metadata := "name: " + name
	if namespace, name, found := strings.Cut(name, "/"); found && !strings.Contains(namespace, ",") {
		metadata = "namespace: " + namespace + ", name: " + name
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, %s}", version, kind, metadata, fields)
}

func deployment(name, labels, spec string) string {
	return object("apps/v1 Deployment", name, "spec: {template: {metadata: {labels: {"+labels+"}}, spec: {"+spec+"}}}")
}

func networkPolicy(name, spec string) string {
	return object("networking.k8s.io/v1 NetworkPolicy", name, "spec: {"+spec+"}")
}

func inputOf(objects ...string) input { return input{text: strings.Join(objects, "\n---\n")} }

func inNamespace(name string) string {
	return "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: " + name + "}}"
}
