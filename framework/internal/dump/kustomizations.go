package dump

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/document"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

var policyManifest = regexp.MustCompile(`(?m)^kind: "?\w*NetworkPolicy`)

// renderKustomizations renders those that no other builds on, and returns the files outside all of them.
func (p *packages) renderKustomizations(names []string) []string {
	folders := foldersOf(names, render.IsKustomizationFile)
	roots := slices.Clone(folders)
	var texts []byte
	for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !render.IsKustomizationFile(name) }) {
		// One that cannot be read fails when it is rendered.
		content, _ := fs.ReadFile(p.tree, name)
		documents, _ := document.All(content)
		parsed, _ := json.Marshal(append(documents, &document.Document{})[0].Value)
		texts = append(texts, parsed...)
		var k types.Kustomization
		_ = json.Unmarshal(parsed, &k)
		used := slices.Concat(k.Resources, k.Components, k.Bases) //nolint:staticcheck // Older kustomizations have bases.
		roots = slices.DeleteFunc(roots, func(folder string) bool {
			return folder == path.Dir(name) && k.Kind == types.ComponentKind ||
				slices.ContainsFunc(used, func(entry string) bool { return path.Join(path.Dir(name), entry) == folder })
		})
	}
	// In Kubebuilder's layout, the folders beside default are its parts and its samples.
	for _, folder := range folders {
		if path.Base(folder) == "default" && slices.Contains(folders, path.Join(folder, "../manager")) {
			roots = append(slices.DeleteFunc(roots, func(root string) bool { return within(root, []string{path.Dir(folder)}) }), folder)
		}
	}
	if slices.Contains(folders, ".") {
		roots = []string{"."}
	} else if len(roots) > 0 {
		p.note(wholeInput, "of the kustomizations in %s, these were built and taken together: %s; pass one folder to judge it alone",
			p.top.name, prose.Few(roots, 5))
	}
	for _, root := range roots {
		p.render(root)
	}

	return slices.DeleteFunc(names, func(name string) bool {
		if !within(name, folders) {
			return false
		}
		isNamed := within(name, roots) && bytes.Contains(texts, []byte(path.Base(name)))
		if isManifest(name) && p.sources[name] == nil && !isNamed && len(p.unreadable) == 0 {
			if content, _ := fs.ReadFile(p.tree, name); policyManifest.Match(content) {
				p.note(wholeInput, "%s holds a policy that the kustomization takes no object from, so it was left out", p.top.entry(name).name)
			}
		}
		return true
	})
}
