package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/text/document"
)

var (
	// remote matches what kustomize would download or clone, also after the KEY= of a generator's file.
	remote = regexp.MustCompile(`(?i)^([^=\s]*=)?(git::|(https?|ssh|file):/|github\.com[:/]|[a-z][a-z0-9-]*@[^:/\s]*[:/])`)
	// pluginKeys hold paths, or a plugin's settings inline.
	pluginKeys = []string{"generators", "transformers", "validators"}
	pathKeys   = append(strings.Fields("resources bases components crds configurations patchesStrategicMerge path paths files env envs targetFilePath"),
		pluginKeys...)
)

// localFiles is the disk as kustomize sees it. Kustomize has no setting that keeps it off the network,
// so it never gets a file that would send it there.
type localFiles struct {
	filesys.FileSystem
	// refused is kept, since kustomize takes a file that it cannot read for one that is missing.
	refused error
	// names are the paths that kustomize was told of, read holds the files that it has read, and last is the latest of those.
	names []string
	read  map[string]bool
	last  string
}

func (l *localFiles) ReadFile(path string) ([]byte, error) {
	content, err := l.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	l.read[path], l.last = true, path
	if content, err = l.check(path, content); err != nil {
		l.refused = fmt.Errorf("%s: %w", path, err)
		return nil, l.refused
	}
	return content, nil
}

func (l *localFiles) check(path string, content []byte) ([]byte, error) {
	// Kustomize expands aliases without limit. Whether a file must parse at all is for it to say.
	if bytes.Contains(content, []byte("&")) && bytes.Contains(content, []byte("*")) {
		if _, err := document.All(content); errors.Is(err, document.ErrAliases) {
			return nil, err
		}
	}
	if IsKustomizationFile(path) {
		return l.localKustomization(document.Text(content))
	}
	return content, l.localPlugins(content)
}

// localKustomization checks a kustomization, and has it record the file of each object.
func (l *localFiles) localKustomization(content []byte) ([]byte, error) {
	var parsed types.Kustomization
	if err := parsed.Unmarshal(content); err != nil {
		return nil, l.explain(err)
	}
	if len(parsed.HelmCharts)+len(parsed.HelmChartInflationGenerator) > 0 {
		return nil, errors.New("helmCharts would run the helm program: give the chart's own path instead")
	}
	parsed.BuildMetadata = append(parsed.BuildMetadata, types.OriginAnnotations)
	content, err := yaml.Marshal(parsed)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	if err := yaml.Unmarshal(content, &fields); err != nil {
		return nil, err
	}
	return content, l.localPaths("", fields)
}

// localPlugins checks the settings of built-in plugins. Any other content is for kustomize to judge.
func (l *localFiles) localPlugins(content []byte) error {
	if !bytes.Contains(content, []byte("builtin")) {
		return nil
	}
	documents, _ := kio.FromBytes(content)
	for _, document := range documents {
		if fields, notAMapping := document.Map(); notAMapping == nil && fields["apiVersion"] == "builtin" {
			if err := l.localPaths("", fields); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *localFiles) localPaths(key string, value any) (err error) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if !slices.Contains([]string{"metadata", "commonAnnotations", "annotations"}, key) {
				err = cmp.Or(err, l.localPaths(key, inner))
			}
		}
	case []any:
		for _, inner := range value {
			err = cmp.Or(err, l.localPaths(key, inner))
		}
	case string:
		isPath := slices.ContainsFunc(pathKeys, func(known string) bool { return strings.EqualFold(known, key) })
		// The address is not shown, since it may hold a token.
		if isPath && remote.MatchString(value) {
			return fmt.Errorf("%s: an entry is remote, and nothing is downloaded: copy it here first, as `kustomize localize` does", key)
		}
		// Some of these keys also take YAML in place of a path.
		if isPath && !strings.ContainsAny(value, ":\n") {
			l.names = append(l.names, value)
		}
		if slices.Contains(pluginKeys, key) {
			return l.localPlugins([]byte(value))
		}
	}
	return err
}
