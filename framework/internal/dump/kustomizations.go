package dump

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/document"
)

var policyManifest = regexp.MustCompile(`(?m)^kind: "?\w*NetworkPolicy`)

// kustomization is what one says of other files. Paths are from the top of the tree.
type kustomization struct {
	file        string
	isComponent bool
	// resources are the files and folders that it takes objects from. named has every text in it, taken for a path.
	resources, named []string
	// isOpaque is set if it cannot be told what it takes objects from.
	isOpaque bool
}

// kustomizations are by folder.
type kustomizations map[string]kustomization

func (p *packages) kustomizations() kustomizations {
	all := kustomizations{}
	for _, name := range p.names {
		if render.IsKustomizationFile(name) {
			all[path.Dir(name)] = p.kustomizationIn(name)
		}
	}
	return all
}

// takeOutputOf reports whether a chart is inside a kustomization that lists what was once rendered from it.
func (all kustomizations) takeOutputOf(chart string) bool {
	isOutput := func(entry string) bool { return path.Dir(entry) == chart }
	return chart != "." && slices.ContainsFunc(all[path.Dir(chart)].resources, isOutput)
}

func (p *packages) kustomizationIn(name string) kustomization {
	documents, err := document.All(startOf(p.tree, name))
	fields, _ := append(documents, &document.Document{})[0].Value.(map[string]any)
	k := kustomization{file: name, isComponent: fields["kind"] == types.ComponentKind, isOpaque: err != nil || fields["helmCharts"] != nil}
	k.named = pathsIn(path.Dir(name), fields)
	k.resources = pathsIn(path.Dir(name), []any{fields["resources"], fields["components"], fields["bases"], fields["generators"]})
	return k
}

func pathsIn(folder string, value any) (paths []string) {
	switch value := value.(type) {
	case string:
		// A generator's file may come after a key.
		return []string{path.Join(folder, value[strings.Index(value, "=")+1:])}
	case map[string]any:
		return pathsIn(folder, slices.Collect(maps.Values(value)))
	case []any:
		for _, item := range value {
			paths = append(paths, pathsIn(folder, item)...)
		}
	}
	return paths
}

// reach returns a kustomization's folder, and those of all that it builds on.
func (all kustomizations) reach(folder string) []string {
	found := []string{folder}
	for i := 0; i < len(found); i++ {
		for _, entry := range all[found[i]].resources {
			if _, is := all[entry]; is && !slices.Contains(found, entry) {
				found = append(found, entry)
			}
		}
	}
	return found
}

// isKubebuilders reports whether a folder has Kubebuilder's layout, in which default is what is installed.
func (all kustomizations) isKubebuilders(folder string) bool {
	return all[path.Join(folder, "default")].file != "" && all[path.Join(folder, "manager")].file != ""
}

// renderKustomizations renders those that no other builds on, and returns the files that belong to none.
func (p *packages) renderKustomizations(all kustomizations, names []string) []string {
	folders := foldersOf(names, render.IsKustomizationFile)
	waiting := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return all[folder].isComponent })
	// One at the top is what the user means, unless that is the top of a program's source.
	isSourceCode := slices.ContainsFunc(p.names, buildFile.MatchString)
	if slices.Contains(folders, ".") && !isSourceCode {
		waiting = []string{"."}
	}
	used, named := sets.New[string](), sets.New[string]()
	// One that gives nothing leaves its bases to be judged in the next round.
	for len(waiting) > 0 {
		roots := all.rootsAmong(waiting)
		for _, root := range roots {
			if p.renderKustomization(all, root) {
				used.Insert(all.reach(root)...)
			}
		}
		waiting = slices.DeleteFunc(waiting, func(folder string) bool { return used.Has(folder) || slices.Contains(roots, folder) })
	}
	for folder := range used {
		named.Insert(all[folder].named...)
	}
	for name := range named {
		p.seen[p.top.entry(name).location] = true
	}

	owners := sets.New(folders...)
	if isSourceCode {
		owners.Delete(".")
	}
	return slices.DeleteFunc(names, func(name string) bool {
		if named.Has(name) || render.IsKustomizationFile(name) {
			return true
		}
		isOwned := within(name, owners)
		if isOwned && isManifest(name) && policyManifest.Match(startOf(p.tree, name)) {
			p.note(wholeInput, "%s holds a policy that no kustomization which was built takes, so it was left out", p.top.entry(name).name)
		}
		return isOwned
	})
}

// rootsAmong returns those that no other builds on, and Kubebuilder's default. Of a circle it returns all.
func (all kustomizations) rootsAmong(folders []string) []string {
	bases := sets.New[string]()
	for _, folder := range folders {
		bases.Insert(all.reach(folder)[1:]...)
	}
	roots := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return bases.Has(folder) && (path.Base(folder) != "default" || !all.isKubebuilders(path.Dir(folder)))
	})
	if len(roots) == 0 {
		return slices.Clone(folders)
	}
	return roots
}

// renderKustomization reports whether it is what its bases are judged as.
func (p *packages) renderKustomization(all kustomizations, folder string) bool {
	rendered := p.render(folder)
	if rendered == nil {
		return true
	}
	isOfKubebuilder := folder != "." && all.isKubebuilders(path.Dir(folder)) && path.Base(folder) != "default"
	// Outside source code and a folder named config, folders named default and manager may be anybody's.
	isScaffold := p.layout.isInProject(folder) || path.Base(path.Join(p.top.location, folder, "..")) == "config" || !rendered.holds(isPolicy)
	switch {
	case rendered.needsInput:
		rendered.mayHoldPolicy = rendered.mayHoldPolicy || p.mayHoldPolicy(all, folder)
		p.parts = append(p.parts, rendered)
		return rendered.mayHoldPolicy || !rendered.isOptional
	case rendered.hasBundleBase && folder != ".":
		p.note(wholeInput, "the kustomization %s is what operator-sdk generates a bundle from, and was left out", rendered.name)
		return true
	case isOfKubebuilder && isScaffold && !rendered.holds(isWorkload):
		// It is a part that default does not switch on.
		return false
	}
	p.parts = append(p.parts, rendered)
	return true
}

// mayHoldPolicy reports whether a kustomization that cannot be built has a policy in it, or takes objects from what is not here.
// What is not here does not count for one among a project's components, since nothing switches it on.
func (p *packages) mayHoldPolicy(all kustomizations, root string) bool {
	isSwitchedOff := p.layout.isInProject(root) && strings.Contains("/"+root, "/components/")
	for _, folder := range all.reach(root) {
		k := all[folder]
		isElsewhere := func(entry string) bool { return all[entry].file == "" && startOf(p.tree, entry) == nil }
		if k.isOpaque || slices.ContainsFunc(k.resources, isElsewhere) && !isSwitchedOff || p.mentionPolicy(append(k.named, k.file)) {
			return true
		}
	}
	return false
}
