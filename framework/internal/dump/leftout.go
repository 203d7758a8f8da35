package dump

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/document"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

func oneOf(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(` + strings.Join(strings.Fields(names), "|") + `)$`)
}

var (
	// fixtureFolder is left out wherever it is, as are those that installing leaves out.
	fixtureFolder = oneOf(`.*test-?data.* (.*[-_])?(fixtures|samples|examples) __tests__ e2e hack vendor node_modules \..*`)
	// developersFolder is left out at the top of a project, since elsewhere it may be an application's.
	developersFolder = oneOf(`docs? documentation website demos? scripts? tools make third[-_]party (system|integration)-?tests? testing`)
	// The top of a project has a buildFile, or a projectFile.
	buildFile   = oneOf(`go\.mod pom\.xml build\.gradle(\.kts)? package\.json Cargo\.toml pyproject\.toml`)
	projectFile = oneOf(`Makefile LICENSE(\..*)?`)
	// hiddenManifests are where some projects keep what they deploy.
	hiddenManifests = oneOf(`\.(k8s|kube|helm|kustomize|deploy|chart|manifest|openshift).*`)
	// A folder named test is an environment if it is in a listOfEnvironments, or beside anotherEnvironment.
	listOfEnvironments = oneOf(`overlays envs? environments clusters namespaces stages`)
	anotherEnvironment = oneOf(`prod production staging stage dev development qa uat`)
)

// ownReport marks a folder of wireproof's reports, which `audit .` would otherwise read on its second run.
const ownReport = "wireproof.sarif"

// leftFile is one that was not read.
type leftFile struct {
	location, name string
	// reason is the folder or the pattern that it was left out for.
	reason    string
	hasPolicy bool
	// nearParty is set for a policy that names the namespace of one of Input.Together.
	nearParty bool
}

// layout tells the folders of a tree that hold what is installed from those that do not.
type layout struct {
	// projects are the tops of source code, environments the folders that list those, and reports the folders of wireproof's.
	projects, environments, reports map[string]bool
	// uninstalled remembers the answers of notInstalled, by folder.
	uninstalled map[string]string
}

func layoutOf(names []string) layout {
	l := layout{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]string{".": ""}}
	walked := map[string]bool{".": true}
	for _, name := range names {
		folder := path.Dir(name)
		if base := path.Base(name); buildFile.MatchString(base) || projectFile.MatchString(base) {
			l.projects[folder] = true
		}
		l.reports[folder] = l.reports[folder] || path.Base(name) == ownReport
		for ; !walked[folder] && isManifest(name); folder = path.Dir(folder) {
			walked[folder] = true
			parent := path.Dir(folder)
			l.environments[parent] = l.environments[parent] || anotherEnvironment.MatchString(path.Base(folder))
		}
	}
	return l
}

func (l layout) isInProject(name string) bool {
	return name != "." && (l.projects[path.Dir(name)] || l.isInProject(path.Dir(name)))
}

func (l layout) isOwnReport(name string) bool {
	folder, _, _ := strings.Cut(name, "/wireproof-must-gather/")
	return folder != name && l.reports[folder] || path.Base(name) == "report.json" && l.reports[path.Dir(name)]
}

// notInstalled returns the topmost folder around a file that holds tests, samples, docs or other projects' code, or "".
func (l layout) notInstalled(top *file, name string) string {
	folder := path.Dir(name)
	if found, known := l.uninstalled[folder]; known {
		return found
	}
	base, parent := path.Base(folder), path.Dir(folder)
	isListed := listOfEnvironments.MatchString(path.Base(path.Join(top.location, parent)))
	isEnvironment := isListed || l.environments[parent] && !l.projects[parent] && (base == "test" || base == "e2e")
	isFixture := render.IsNotInstalled(base) || fixtureFolder.MatchString(base) && !hiddenManifests.MatchString(base)
	found := l.notInstalled(top, folder)
	if found == "" && (isFixture && !isEnvironment || l.projects[parent] && developersFolder.MatchString(base)) {
		found = folder
	}
	l.uninstalled[folder] = found
	return found
}

// leaveOut counts a file that may be a manifest.
func (d *Dump) leaveOut(f *file, tree fs.FS, name, folder string) {
	if !wanted(name) && !sourceName.MatchString(name) {
		return
	}
	left := leftFile{location: f.location, name: f.name, reason: folder}
	if isManifest(name) {
		text := startOf(tree, name)
		left.hasPolicy = policyManifest.Match(text)
		left.nearParty = left.hasPolicy && slices.ContainsFunc(d.input.Together, func(party types.NamespacedName) bool {
			return namesNamespace(text, party.Namespace)
		})
	}
	d.leftOut = append(d.leftOut, left)
}

var namespaceField = regexp.MustCompile(`\bnamespace"?:\s*["']?([-a-z0-9]+)`)

func namesNamespace(text []byte, namespace string) bool {
	return slices.ContainsFunc(namespaceField.FindAllSubmatch(text, -1), func(match [][]byte) bool { return string(match[1]) == namespace })
}

// isNamespaceFolder reports whether a file is in a folder that is named for its namespace, as in an export of a cluster.
func (l layout) isNamespaceFolder(top *file, tree fs.FS, name string) bool {
	return !l.isInProject(name) && isManifest(name) && namesNamespace(startOf(tree, name), path.Base(l.notInstalled(top, name)))
}

// startOf returns enough of a regular file to look for words in.
func startOf(tree fs.FS, name string) []byte {
	if info, err := fs.Stat(tree, name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, err := tree.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = content.Close() }()
	text, _ := io.ReadAll(io.LimitReader(document.UTF8(content), document.MaxBytes))
	return text
}

// exclusion is one pattern of Input.Exclude.
type exclusion struct {
	glob.Glob
	pattern string
	// isOfName is set if it has no slash, and so holds at any depth.
	isOfName, matched bool
}

func parseExclusions(patterns []string) (all []*exclusion, err error) {
	for _, pattern := range patterns {
		cleaned := path.Clean(pattern)
		// The library takes some broken patterns for text.
		_, malformed := path.Match(cleaned, "")
		compiled, err := glob.Compile(strings.TrimPrefix(cleaned, "**/"), '/')
		if err != nil || malformed != nil || cleaned == "." {
			return nil, fmt.Errorf("--exclude: %q is not a name, a path or a pattern such as 'deploy/*-old.yaml'", pattern)
		}
		isOfName := strings.HasPrefix(cleaned, "**/") || !strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
		all = append(all, &exclusion{Glob: compiled, pattern: pattern, isOfName: isOfName})
	}
	return all, nil
}

// matches takes a path from the top of the input, or as the user would open it.
func (e *exclusion) matches(top *file, name string) bool {
	for rest, found := name, true; found; found = found && e.isOfName {
		if e.Match(rest) {
			return true
		}
		_, rest, found = strings.Cut(rest, "/")
	}
	return e.Match(top.entry(name).path) || e.Match(top.entry(name).location)
}

// isExcluded counts a file if a pattern matches it, or a folder around it.
func (d *Dump) isExcluded(top *file, name string) (excluded bool) {
	for _, e := range d.exclusions {
		for at := name; at != "."; at = path.Dir(at) {
			if !e.matches(top, at) {
				continue
			}
			if f := top.entry(name); !excluded && wanted(name) {
				d.excluded = append(d.excluded, leftFile{location: f.location, reason: e.pattern})
			}
			e.matched, excluded = true, true
		}
	}
	return excluded
}

// countLeftOut says what was not read, unless another path or a kustomization led to it.
func (d *Dump) countLeftOut() {
	var folders, policies, patterns []string
	for _, f := range d.leftOut {
		if !d.seen[f.location] {
			folders = append(folders, f.reason)
		}
		if !d.seen[f.location] && f.hasPolicy {
			policies = append(policies, f.name)
		}
		if !d.seen[f.location] && f.nearParty {
			d.gap(f.name+" has a policy for a namespace of the contract's, and was left out as a test or a sample",
				"Name its folder to have it judged, or leave it out with --exclude.")
		}
	}
	for _, f := range d.excluded {
		if !d.seen[f.location] {
			patterns = append(patterns, f.reason)
		}
	}
	if len(folders) > 0 {
		d.note(wholeInput, "left out %s of tests, samples, docs and other projects, in %s; name a folder to have it judged",
			prose.Counted(len(folders), "file"), prose.Few(folders, 6))
	}
	if len(policies) > 0 {
		d.note(wholeInput, "left out with the tests and samples are the policies in %s", prose.Few(policies, 3))
	}
	if len(patterns) > 0 {
		d.note(wholeInput, "left out %s for --exclude %s", prose.Counted(len(patterns), "file"), prose.Few(patterns, 6))
	}
	for _, e := range slices.DeleteFunc(slices.Clone(d.exclusions), func(e *exclusion) bool { return e.matched }) {
		d.note(wholeInput, "--exclude %s matches nothing", e.pattern)
	}
}
