package dump

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// maxRenderedBytes is the size of the largest archive from which a chart or a kustomization is rendered.
const maxRenderedBytes = 32 << 20

var errTooLargeToRender = fmt.Errorf("a chart or kustomization in an archive of over %d MiB is not rendered: unpack it, and pass the folder",
	maxRenderedBytes>>20)

const chartFile = "Chart.yaml"

var bundleFile = regexp.MustCompile(`(?i)(clusterserviceversion|(^|[._-])csv)\.(ya?ml|json)$`)

func isBundleFile(name string) bool { return bundleFile.MatchString(path.Base(name)) }

func isChartFile(name string) bool { return path.Base(name) == chartFile }

// isMarker reports whether a file makes its folder a chart or a kustomization.
func isMarker(name string) bool { return isChartFile(name) || render.IsKustomizationFile(name) }

// packages are the folders of a tree that an installer renders.
type packages struct {
	*Dump
	top  *file
	tree fs.FS
	// folder is where the tree is on disk.
	folder string
	// sources holds the files that objects were rendered from, each read as it is.
	sources map[string]*Dump
}

// renderPackages adds the objects of each chart, kustomization and OLM bundle, and returns the files that belong to none.
func (d *Dump) renderPackages(top *file, tree fs.FS, folder string, names []string) (rest []string, err error) {
	hasMarker := slices.ContainsFunc(names, isMarker)
	if !hasMarker && !slices.ContainsFunc(names, isBundleFile) {
		return names, nil
	}
	p := &packages{Dump: d, top: top, tree: tree, folder: folder, sources: map[string]*Dump{}}
	if folder == "" {
		if p.folder, err = os.MkdirTemp("", "wireproof-"); err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(p.folder) }()
		if err := p.unpack(names); err != nil {
			if errors.Is(err, errTooLargeToRender) && !hasMarker {
				return names, nil
			}
			return nil, err
		}
	}

	charts := foldersOf(names, isChartFile)
	for _, chart := range charts {
		if !within(chart, charts) {
			p.render(chart)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return within(name, charts) })
	names = p.renderKustomizations(names)
	for _, bundle := range foldersOf(names, isBundleFile) {
		if render.FormatOf(filepath.Join(p.folder, bundle)) == render.Bundle {
			p.render(bundle)
			names = slices.DeleteFunc(names, func(name string) bool { return path.Dir(name) == bundle })
		}
	}
	return names, nil
}

func (p *packages) unpack(names []string) error {
	room := int64(maxRenderedBytes)
	for _, name := range names {
		info, err := fs.Stat(p.tree, name)
		if err != nil {
			return err
		}
		if room -= info.Size(); room < 0 {
			return errTooLargeToRender
		}
		content, err := fs.ReadFile(p.tree, name)
		target := filepath.Join(p.folder, name)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func foldersOf(names []string, marks func(string) bool) []string {
	folders := map[string]bool{}
	for _, name := range names {
		if marks(name) {
			folders[path.Dir(name)] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// within reports whether a name is below one of the folders.
func within(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return name != folder && (folder == "." || strings.HasPrefix(name, folder+"/"))
	})
}

// shown names a folder of the tree in a message.
func (p *packages) shown(folder string) string {
	if folder == "." {
		return p.top.name
	}
	return p.top.entry(folder).name
}

func (p *packages) render(folder string) {
	target := render.Target{MoreAPIVersions: p.input.APIVersions, IsUnknown: p.input.APIVersions == nil}
	onDisk := filepath.Join(p.folder, folder)
	rendering, err := render.Path(onDisk, render.Options{Namespace: p.input.Namespace, ValuesFiles: p.input.Values, Target: target})
	if err != nil {
		p.report(p.shown(folder), errors.New(strings.ReplaceAll(err.Error(), onDisk, p.shown(folder))))
		return
	}
	p.hasChart = p.hasChart || rendering.Format == render.Chart
	switch {
	case rendering.Format == render.Chart && len(p.input.Values) == 0:
		p.note(wholeInput, "the Helm chart %s was rendered with its default values, in namespace %s; --values and --namespace change that",
			p.shown(folder), rendering.Namespace)
	case rendering.Namespace != "" && p.input.Namespace == "":
		p.note(wholeInput, "the %s %s was taken to be installed in namespace %s; --namespace names another",
			rendering.Format, p.shown(folder), rendering.Namespace)
	}
	for _, name := range rendering.Unneeded {
		p.note(wholeInput, "the Helm chart %s lacks its dependency %s, which the values turn off", p.shown(folder), name)
	}
	p.sayUnanswered(folder, rendering.Unanswered)
	p.operator = p.operator || rendering.Format == render.Bundle
	for _, rendered := range rendering.Objects {
		name, err := filepath.Rel(p.folder, rendered.File)
		if err != nil {
			name = folder
		}
		r := &fileReader{Dump: p.Dump, file: p.top.entry(filepath.ToSlash(name))}
		r.add(source{position: p.written(filepath.ToSlash(name), referenceTo(rendered.Unstructured))}, rendered.Object, anyKind)
	}
}

// sayUnanswered names the templates that depend on APIs which only the cluster could tell of. A policy among them is a gap.
func (p *packages) sayUnanswered(folder string, open render.Unanswered) {
	const fix = "Give those that the cluster serves with --api-versions, or --api-versions= for none."
	asks := fmt.Sprintf("the Helm chart %s was rendered for a cluster without %s", p.shown(folder), prose.Few(open.APIs, 4))
	var policies, others []string
	for _, object := range open.Objects {
		name, _ := filepath.Rel(filepath.Join(p.folder, folder), object.File)
		name = filepath.ToSlash(name)
		if object.IsPolicy() {
			policies = append(policies, name)
		} else {
			others = append(others, name)
		}
	}
	if open.Failed {
		p.gap(asks+", and what it would have with them is not known", fix)
	}
	if len(policies) > 0 {
		p.gap(asks+", which leaves out or changes the policies of "+prose.Few(policies, 4), fix)
	}
	if len(others) > 0 {
		p.note(wholeInput, "%s, which decides what %s gives; --api-versions names those that it serves", asks, prose.Few(others, 4))
	}
}

// written finds the manifest that an object was rendered from, for its lines. Its name may have gained a prefix or a suffix.
func (p *packages) written(name string, ref reference) (found position) {
	if p.sources[name] == nil {
		p.sources[name] = newDump(Input{})
		if content, err := os.Open(filepath.Join(p.folder, name)); err == nil {
			// A template does not parse, and its objects have no line.
			_, _ = p.sources[name].readText(&file{name: name}, content), content.Close()
		}
	}
	longest := 0
	for _, byName := range p.sources[name].kinds[ref.GroupKind] {
		for original, o := range byName {
			if len(original) > longest && strings.Contains(ref.name, original) {
				found, longest = o.position, len(original)
			}
		}
	}
	for refused, cause := range p.sources[name].withheld {
		if refused.name == ref.name && errors.Is(cause, errRepeatedField) {
			p.note(ref.object(), "%s in %s has the %s, of which the last counts", ref, name, briefly(cause))
		}
	}
	return found
}
