package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// IsKustomizationFile reports whether a file has one of the names that kustomize looks for.
func IsKustomizationFile(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

func isKustomization(path string) bool {
	return (IsKustomizationFile(path) && isFile(path)) ||
		slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool { return isFile(filepath.Join(path, name)) })
}

func renderKustomization(root string, options Options) (Rendering, error) {
	if isFile(root) {
		root = filepath.Dir(root)
	}
	// A relative path such as github.com/team/operator would be taken for a repository.
	absolute, err := filepath.Abs(root)
	if err != nil {
		return Rendering{}, err
	}
	files := &localFiles{FileSystem: filesys.MakeFsOnDisk(), read: map[string]bool{}}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, absolute)
	if files.refused != nil {
		return Rendering{}, files.refused
	}
	if err != nil {
		return Rendering{}, files.explain(err)
	}
	rendering := Rendering{Namespace: options.Namespace}
	for _, resource := range built.Resources() {
		origin, err := resource.GetOrigin()
		if err != nil {
			return Rendering{}, err
		}
		file := root
		if origin != nil {
			file = filepath.Join(root, cmp.Or(origin.Path, origin.ConfiguredIn))
		}
		if err := resource.SetOrigin(nil); err != nil {
			return Rendering{}, err
		}
		content, err := resource.MarshalJSON()
		if err != nil {
			return Rendering{}, fmt.Errorf("%s: %w", file, files.explain(err))
		}
		if err := rendering.add(file, content); err != nil {
			return Rendering{}, err
		}
	}
	return rendering, nil
}
