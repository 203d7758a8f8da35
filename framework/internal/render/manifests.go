package render

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// IsNotInstalled is true of the folders that projects keep beside their manifests, and that are read only when named.
func IsNotInstalled(folder string) bool {
	return slices.Contains([]string{"example", "examples", "sample", "samples", "test", "tests", "testdata"}, folder)
}

func renderManifests(path string, options Options) (Rendering, error) {
	objects, err := readManifests(path, !options.Flat)
	return Rendering{Namespace: options.Namespace, Objects: objects}, err
}

func readManifests(path string, nested bool) ([]Object, error) {
	files, err := manifestFiles(path, nested)
	if err != nil {
		return nil, err
	}
	var read Rendering
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if err := read.add(file, content); err != nil {
			return nil, err
		}
	}
	var all []Object
	seen := map[string]Object{}
	for _, object := range read.Objects {
		key := object.GroupVersionKind().Group + "/" + kube.Describe(object.Unstructured)
		earlier, repeated := seen[key]
		if !repeated {
			seen[key], all = object, append(all, object)
		} else if !reflect.DeepEqual(earlier.Object, object.Object) {
			return nil, fmt.Errorf("%s and %s hold different versions of %s", earlier.File, object.File, kube.Describe(object.Unstructured))
		}
	}
	return all, nil
}

func isManifest(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file)))
}

// manifestFiles lists a file, or the YAML and JSON files of a folder. It follows no link to a folder, so it ends.
func manifestFiles(path string, nested bool) ([]string, error) {
	if isFile(path) {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case !entry.IsDir():
			if isManifest(inner) {
				files = append(files, inner)
			}
		case nested && !IsNotInstalled(entry.Name()):
			if format := FormatOf(inner); format != Manifests {
				return nil, fmt.Errorf("%s holds the %s %s: give the path of each one that is to be installed", path, format, inner)
			}
			more, err := manifestFiles(inner, nested)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		}
	}
	return files, nil
}
