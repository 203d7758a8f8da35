package dump

import (
	"bytes"
	"cmp"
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

	"k8s.io/apimachinery/pkg/util/sets"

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
	// folder is where the tree is on disk. That of an archive is temporary.
	folder      string
	isTemporary bool
	// names are all the files of the tree.
	names  []string
	layout layout
	// sources holds the files that objects were rendered from, each read as it is.
	sources map[string]*Dump
}

// renderAll makes a part of each chart, kustomization and OLM bundle, and returns the files that belong to none.
func (p *packages) renderAll(names []string) (rest []string, err error) {
	hasMarker := slices.ContainsFunc(names, isMarker)
	if !hasMarker && !slices.ContainsFunc(names, isBundleFile) {
		return names, nil
	}
	if err := p.unpack(); errors.Is(err, errTooLargeToRender) && !hasMarker {
		return names, nil
	} else if err != nil {
		return nil, err
	}
	all, charts := p.kustomizations(), sets.New(foldersOf(names, isChartFile)...)
	for _, chart := range sets.List(charts) {
		if !within(chart, charts) && !all.takeOutputOf(chart) {
			p.renderChart(chart)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return within(name, charts) })
	names = p.renderKustomizations(all, names)
	for _, bundle := range foldersOf(names, isBundleFile) {
		if !p.isBundle(bundle, names) {
			continue
		}
		if rendered := p.render(bundle); rendered != nil {
			// A bundle takes no input.
			rendered.isBroken, p.parts = true, append(p.parts, rendered)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return path.Dir(name) == bundle })
	}
	return names, nil
}

// isBundle is false of a folder with several versions, and of one with only the base that a bundle is generated from.
func (p *packages) isBundle(folder string, names []string) bool {
	versions := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Dir(name) != folder || !isBundleFile(name) })
	hasMetadata := slices.Contains(p.names, path.Join(folder, "../metadata/annotations.yaml"))
	return render.FormatOf(filepath.Join(p.folder, folder)) == render.Bundle && (hasMetadata || len(versions) == 1 && !p.source(versions[0]).hasBundleBase)
}

func (p *packages) renderChart(folder string) {
	rendered := p.render(folder)
	if rendered == nil {
		return
	}
	p.parts = append(p.parts, rendered)
	own := sets.New(folder)
	templates := slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return !within(name, own) || !strings.Contains(name, "templates/") })
	switch hasPolicy := slices.ContainsFunc(templates, func(name string) bool { return policyInside.Match(startOf(p.tree, name)) }); {
	case rendered.needsInput:
		hasDependencies := bytes.Contains(startOf(p.tree, path.Join(folder, chartFile)), []byte("dependencies:")) ||
			slices.ContainsFunc(p.names, func(name string) bool {
				return name == path.Join(folder, "requirements.yaml") || path.Dir(name) == path.Join(folder, "charts")
			})
		rendered.mayHoldPolicy = rendered.mayHoldPolicy || hasDependencies || p.mentionPolicy(append(templates, path.Join(folder, "values.yaml")))
	case hasPolicy && rendered.hasObjects() && !rendered.holds(isPolicy):
		rendered.note(wholeInput, "the Helm chart %s has policies, which its values turn off; --values turns them on", rendered.name)
	}
}

func (p *packages) mentionPolicy(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return policyWords.Match(startOf(p.tree, name)) })
}

func (p *packages) removeUnpacked() {
	if p.isTemporary {
		_ = os.RemoveAll(p.folder)
	}
}

// unpack puts an archive on disk, once.
func (p *packages) unpack() (err error) {
	if p.folder != "" {
		return nil
	}
	if p.folder, err = os.MkdirTemp("", "wireproof-"); err != nil {
		return err
	}
	p.isTemporary = true
	room := int64(maxRenderedBytes)
	for _, name := range p.names {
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
func within(name string, folders sets.Set[string]) bool {
	return name != "." && (folders.Has(path.Dir(name)) || within(path.Dir(name), folders))
}

// shown names a folder of the tree in a message.
func (p *packages) shown(folder string) string {
	if folder == "." {
		return p.top.name
	}
	return p.top.entry(folder).name
}

// render returns nil for a folder that has been read already.
func (p *packages) render(folder string) *part {
	name := p.shown(folder)
	made := p.newPart(name, path.Join(p.top.location, folder)+"/")
	if made == nil {
		return nil
	}
	made.isPackage, made.isOptional = true, folder != "." && len(p.input.Values) == 0
	onDisk, _ := filepath.Abs(filepath.Join(p.folder, folder))
	rendering, err := render.Path(onDisk, render.Options{Namespace: p.input.Namespace, ValuesFiles: p.input.Values, Target: p.input.Target(), Partial: true})
	if err != nil {
		made.needsInput = true
		made.report(name, p.asOpened(err))
		return made
	}
	p.hasChart = p.hasChart || rendering.Format == render.Chart
	made.operator = rendering.Format == render.Bundle
	made.describe(rendering, onDisk)
	for _, rendered := range rendering.Objects {
		inside, err := filepath.Rel(onDisk, rendered.File)
		if err != nil {
			inside = "."
		}
		name := path.Join(folder, filepath.ToSlash(inside))
		// A kustomization that makes a chart's templates has placeholders in these.
		r := &fileReader{part: made, file: p.top.entry(name), text: []byte(rendered.GetNamespace() + rendered.GetName())}
		p.seen[r.file.location] = true
		r.add(source{position: p.written(made, name, referenceTo(rendered.Unstructured))}, rendered.Object, anyKind)
	}
	made.mayHoldPolicy = len(made.withheld) > 0 || made.holds(isPolicy)
	made.assumesNamespace = rendering.Format != render.Kustomization || len(made.defaulted)+len(made.defaultedPolicies) > 0
	return made
}

// readRendered makes one part of objects that are installed together.
func (d *Dump) readRendered(name string) {
	p := &packages{Dump: d, sources: map[string]*Dump{}}
	made := &part{Dump: d.newDump(), name: name, isPackage: true}
	for _, rendered := range d.input.Rendered {
		opened := fromWorkingDirectory(rendered.File)
		r := &fileReader{part: made, file: &file{name: opened, path: opened}}
		r.add(source{position: p.written(made, opened, referenceTo(rendered.Unstructured))}, rendered.Object, anyKind)
	}
	for _, chart := range slices.Sorted(maps.Keys(d.input.Unanswered)) {
		made.sayUnanswered(fromWorkingDirectory(chart), chart, d.input.Unanswered[chart])
	}
	d.parts = append(d.parts, made)
}

// fromWorkingDirectory leaves a file elsewhere as it is.
func fromWorkingDirectory(file string) string {
	working, _ := os.Getwd()
	if relative, err := filepath.Rel(working, file); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	return filepath.ToSlash(file)
}

// asOpened gives the files in a renderer's error the paths that the user would open them by.
func (p *packages) asOpened(err error) error {
	absolute, _ := filepath.Abs(p.folder)
	resolved, _ := filepath.EvalSymlinks(absolute)
	opened := path.Clean(cmp.Or(p.top.path, p.top.name))
	inside := strings.TrimPrefix(opened+"/", "./")
	return errors.New(strings.NewReplacer(absolute+"/", inside, resolved+"/", inside, absolute, opened, resolved, opened).Replace(err.Error()))
}

// describe says how a package was rendered, and what that leaves open.
func (p *part) describe(rendering render.Rendering, onDisk string) {
	switch {
	case len(rendering.Objects) == 0:
		p.note(wholeInput, "the %s %s makes no objects", rendering.Format, p.name)
	case rendering.Format == render.Chart && len(p.input.Values) == 0:
		p.note(wholeInput, "the Helm chart %s was rendered with its default values, in namespace %s; --values and --namespace change that",
			p.name, rendering.Namespace)
	case rendering.Namespace != "" && p.input.Namespace == "":
		p.note(wholeInput, "the %s %s was taken to be installed in namespace %s; --namespace names another", rendering.Format, p.name, rendering.Namespace)
	}
	for _, lacking := range rendering.Lacking {
		lacks := fmt.Sprintf("the Helm chart %s lacks its dependency %s", p.name, lacking.Name)
		switch {
		case !lacking.IsOn:
			p.note(wholeInput, "%s, which the values turn off", lacks)
		case lacking.IsForCRDs:
			p.note(wholeInput, "%s, which by its name or its switch holds CRDs", lacks)
		default:
			p.gap(lacks+", which may hold policies", "Nothing is downloaded: run `helm dependency build` first.")
		}
	}
	p.sayUnanswered(p.name, onDisk, rendering.Unanswered)
}

// sayUnanswered names the templates that depend on APIs which only the cluster could tell of. A policy among them is a gap.
func (p *part) sayUnanswered(chart, onDisk string, open render.Unanswered) {
	const fix = "Give those that the cluster serves with --api-versions, or --api-versions= for none."
	asks := fmt.Sprintf("the Helm chart %s was rendered for a cluster without %s", chart, prose.Few(open.APIs, 4))
	var policies, others []string
	for _, object := range open.Objects {
		name, _ := filepath.Rel(onDisk, object.File)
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

// source reads a file as it is.
func (p *packages) source(name string) *Dump {
	if p.sources[name] == nil {
		plain := &part{Dump: newReading(Input{}).newDump()}
		if content, err := os.Open(filepath.Join(p.folder, name)); err == nil {
			// A template does not parse, and its objects have no line.
			_, _ = plain.readFile(&file{name: name}, content), content.Close()
		}
		p.sources[name] = plain.Dump
	}
	return p.sources[name]
}

// written finds the manifest that an object was rendered from, for its lines. Its name may have gained a prefix or a suffix.
func (p *packages) written(made *part, name string, ref reference) (found position) {
	longest := 0
	for _, byName := range p.source(name).kinds[ref.GroupKind] {
		for original, o := range byName {
			if len(original) > longest && strings.Contains(ref.name, original) {
				found, longest = o.position, len(original)
			}
		}
	}
	for refused, cause := range p.source(name).withheld {
		if refused.name == ref.name && errors.Is(cause, errRepeatedField) {
			made.note(ref.object(), "%s in %s has the %s, of which the last counts", ref, name, briefly(cause))
		}
	}
	return found
}
