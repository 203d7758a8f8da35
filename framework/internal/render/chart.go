package render

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	release "helm.sh/helm/v4/pkg/release/v1"
)

var (
	neverRun         = []release.HookEvent{release.HookTest, release.HookPreRollback, release.HookPostRollback}
	notInReleaseName = regexp.MustCompile(`[^a-z0-9.-]`)
	forCRDs          = regexp.MustCompile(`(?i)crds?\b`)
	// sourceComment starts each document of a release, before the name of its template.
	sourceComment = regexp.MustCompile(`(?m)^---\n# Source: `)
)

// isChart takes any archive for a packaged chart, since no other format comes as one.
func isChart(name string) bool {
	isArchive := strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
	return isFile(filepath.Join(name, chartutil.ChartfileName)) || (isFile(name) && (filepath.Base(name) == chartutil.ChartfileName || isArchive))
}

func renderChart(root string, options Options) (Rendering, error) {
	if filepath.Base(root) == chartutil.ChartfileName {
		root = filepath.Dir(root)
	}
	loaded, err := load(root, maxLocalDepth)
	if err != nil {
		return Rendering{}, err
	}
	if loaded.Metadata.Type == "library" && options.Partial {
		return Rendering{}, nil
	} else if loaded.Metadata.Type == "library" {
		return Rendering{}, errors.New("it is a library chart, which cannot be installed")
	}
	values, err := options.overrides()
	if err != nil {
		return Rendering{}, err
	}
	options.Release = cmp.Or(options.Release, notInReleaseName.ReplaceAllString(strings.ToLower(loaded.Name()), "-"))
	options.Namespace = cmp.Or(options.Namespace, "default")
	files := map[string][]byte{}
	addFiles(files, "", loaded)
	rendering := Rendering{Namespace: options.Namespace, Digest: digest(files, values, options.Release, options.Namespace)}
	if err := rendering.addCRDs(root, values, options.Partial); err != nil {
		return Rendering{}, err
	}
	helm, err := helmFor(options.Target, rendering.Objects)
	if err != nil {
		return Rendering{}, err
	}
	wanted, running := loaded.Metadata.KubeVersion, helm.Capabilities.KubeVersion.String()
	if isKnown := options.Target.KubeVersion+options.Target.Kubeconfig != ""; isKnown && wanted != "" && !chartutil.IsCompatibleRange(wanted, running) {
		return Rendering{}, fmt.Errorf("it needs Kubernetes %s, and the cluster runs %s", wanted, running)
	}
	made, failed := dryRun(helm, loaded, values, options)
	// A release that failed on its YAML holds the text. Our reading of that names the object, and Helm's does not.
	if made != nil {
		if err := rendering.addRelease(root, made); err != nil {
			return Rendering{}, err
		}
	}
	if failed != nil {
		return Rendering{}, chartError(failed, loaded, values)
	}
	if options.Target.IsUnknown {
		rendering.noteUnanswered(root, loaded, helm.Capabilities.APIVersions, options)
	}
	return rendering, nil
}

// maxLocalDepth ends a circle of charts that depend on each other.
const maxLocalDepth = 5

// load also takes the dependencies that a chart names by a path, as `helm dependency build` would.
func load(root string, depth int) (*chart.Chart, error) {
	loaded, err := loader.Load(root)
	if err != nil {
		return nil, loadError(err, root)
	}
	for _, needed := range lackedBy(loaded) {
		path, isLocal := strings.CutPrefix(needed.Repository, "file://")
		path = filepath.Join(root, path)
		if !isLocal || depth == 0 || !isChart(path) || holds(loaded, needed) {
			continue
		}
		local, err := load(path, depth-1)
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(local)
	}
	return loaded, nil
}

func holds(loaded *chart.Chart, needed *chart.Dependency) bool {
	return slices.ContainsFunc(loaded.Dependencies(), func(held *chart.Chart) bool { return held.Name() == needed.Name })
}

func lackedBy(loaded *chart.Chart) []*chart.Dependency {
	return slices.DeleteFunc(slices.Clone(loaded.Metadata.Dependencies), func(needed *chart.Dependency) bool { return holds(loaded, needed) })
}

func addFiles(files map[string][]byte, prefix string, loaded *chart.Chart) {
	for _, file := range loaded.Raw {
		files[prefix+file.Name] = file.Data
	}
	for _, inner := range loaded.Dependencies() {
		addFiles(files, prefix+"charts/"+inner.Name()+"/", inner)
	}
}

// addCRDs adds crds/ of the chart, and of the dependencies that the values leave on.
// It loads a copy of its own, since working those out changes a chart.
func (r *Rendering) addCRDs(root string, values map[string]any, partial bool) error {
	loaded, err := load(root, maxLocalDepth)
	if err != nil {
		return err
	}
	missing := lackedBy(loaded)
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return chartError(err, loaded, values)
	}
	for _, needed := range missing {
		if needed.Enabled && !partial {
			return fmt.Errorf("its dependency %s is not in charts/, and nothing is downloaded: run `helm dependency build` first", needed.Name)
		}
		r.Lacking = append(r.Lacking, Dependency{needed.Name, needed.Enabled, forCRDs.MatchString(needed.Name + " " + needed.Condition)})
	}
	for _, crd := range loaded.CRDObjects() {
		if err := r.add(onDisk(root, crd.Filename), crd.File.Data); err != nil {
			return err
		}
	}
	for i := range r.Objects {
		r.Objects[i].IsKept = true
	}
	return nil
}

// addRelease adds the templates' objects, and then the hooks in Helm's order, but for those of `helm test` and a rollback.
func (r *Rendering) addRelease(root string, made *release.Release) error {
	for _, document := range sourceComment.Split(made.Manifest, -1)[1:] {
		name, content, _ := strings.Cut(document, "\n")
		if err := r.add(onDisk(root, name), []byte(content)); err != nil {
			return err
		}
	}
	for i, object := range r.Objects {
		// Helm's uninstall skips an object with any policy, even a misspelt one.
		if _, hasPolicy := object.GetAnnotations()["helm.sh/resource-policy"]; hasPolicy {
			r.Objects[i].IsKept = true
		}
	}
	slices.SortStableFunc(made.Hooks, func(a, b *release.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})
	firstHook := len(r.Objects)
	for _, hook := range made.Hooks {
		if !slices.ContainsFunc(hook.Events, func(event release.HookEvent) bool { return !slices.Contains(neverRun, event) }) {
			continue
		}
		if err := r.add(onDisk(root, hook.Path), []byte(hook.Manifest)); err != nil {
			return err
		}
	}
	for i := firstHook; i < len(r.Objects); i++ {
		r.Objects[i].IsHook = true
	}
	return nil
}

// onDisk turns Helm's name of a file, which starts with the chart's name, into its path.
func onDisk(root, name string) string {
	_, inside, _ := strings.Cut(filepath.ToSlash(name), "/")
	return filepath.Join(root, inside)
}
