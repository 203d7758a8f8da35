package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/glob"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

const (
	module   = "github.com/wireproof/wireproof/"
	internal = "framework/internal/"
)

// layers are those of docs/development.md, from the top.
var layers = [][]string{
	{"tools"}, {"cli", "run", "audit", "explain", "learn", "policies", "action"}, {"judge"}, {"report"}, {"cluster"}, {"prove", "hazard"},
	{"inventory", "dump", "render"}, {"result", "workload", "platform", "policy", "conditions"}, {"kube", "wait", "progress", "process", "text"},
}

// importsByPackage reads the imports within the module of every file that is no test.
func importsByPackage(t *testing.T) map[string][]string {
	imports, tree := map[string][]string{}, os.DirFS("../..")
	for _, top := range []string{"cmd", "framework", "suites"} {
		NewWithT(t).Expect(fs.WalkDir(tree, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, imported := range file.Imports {
				if path, ours := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), module); ours {
					imports[filepath.Dir(name)] = append(imports[filepath.Dir(name)], path)
				}
			}
			return nil
		})).To(Succeed())
	}
	return imports
}

func reachedFrom(start string, edges map[string][]string) []string {
	reached := slices.Clone(edges[start])
	for i := 0; i < len(reached); i++ {
		for _, next := range edges[reached[i]] {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

func TestNoFolderImportsItselfByWayOfOthers(t *testing.T) {
	folderOf := func(path string) string {
		folder, _, _ := strings.Cut(strings.TrimPrefix(path, internal), "/")
		return folder
	}
	g, folders := NewWithT(t), map[string][]string{}
	for from, imports := range importsByPackage(t) {
		for _, to := range imports {
			if strings.HasPrefix(from, internal) && strings.HasPrefix(to, internal) && folderOf(from) != folderOf(to) {
				folders[folderOf(from)] = append(folders[folderOf(from)], folderOf(to))
			}
		}
	}
	g.Expect(folders).To(HaveKey("judge"))
	for folder := range folders {
		g.Expect(slices.Concat(layers...)).To(ContainElement(folder), "a new folder needs its layer")
		g.Expect(reachedFrom(folder, folders)).NotTo(ContainElement(folder))
	}
}

func TestUsersGetNoneOfOurTools(t *testing.T) {
	linked := reachedFrom("cmd/wireproof", importsByPackage(t))
	NewWithT(t).Expect(linked).To(And(ContainElement(internal+"judge"), Not(ContainElement(HavePrefix(internal+"tools")))))
}

// depguard imitates that linter on our rules for it. It reports whether a package may not import another.
func depguard(t *testing.T) func(from, to string) bool {
	type rule struct {
		Files, Allow []string
		Deny         []struct{ Pkg string }
	}
	var config struct {
		Linters struct {
			Settings struct {
				Depguard struct{ Rules map[string]rule }
			}
		}
	}
	content, err := os.ReadFile("../../.golangci.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(yaml.Unmarshal(content, &config)).To(Succeed())
	return func(from, to string) bool {
		covers := func(pattern string) bool {
			return glob.MustCompile(pattern, '/').Match("/checkout/" + from + "/file.go")
		}
		exempts := func(pattern string) bool { return pattern[0] == '!' && covers(pattern[1:]) }
		names := func(prefix string) bool { return strings.HasPrefix(module+to, prefix) }
		for _, rule := range config.Linters.Settings.Depguard.Rules {
			applies := slices.ContainsFunc(rule.Files, covers) && !slices.ContainsFunc(rule.Files, exempts) && !slices.ContainsFunc(rule.Allow, names)
			if applies && slices.ContainsFunc(rule.Deny, func(denied struct{ Pkg string }) bool { return names(denied.Pkg) }) {
				return true
			}
		}
		return false
	}
}

func TestTheLintersRulesRefuseEveryUpwardImportAndNoOther(t *testing.T) {
	g, refuses := NewWithT(t), depguard(t)
	const verbs = 1
	for i, layer := range layers {
		for j, other := range layers {
			for _, from := range layer {
				for _, to := range other {
					refused := j < i || (i == verbs && j == verbs && from != to)
					g.Expect(refuses(internal+from+"/inner", internal+to)).To(Equal(refused), "%s -> %s", from, to)
				}
			}
		}
	}
	for from, imports := range importsByPackage(t) {
		for _, to := range imports {
			g.Expect(refuses(from, to)).To(BeFalse(), "%s imports %s", from, to)
		}
	}
}
