package kube

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Objects is a list of objects of any kinds.
type Objects = []*unstructured.Unstructured

// Decode reads YAML or JSON documents, and opens the lists among them.
func Decode(content []byte) (Objects, error) {
	var objects Objects
	text := transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop))
	decoder := yaml.NewYAMLOrJSONDecoder(text, 4096)
	for number := 1; ; number++ {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		if len(document.Raw) == 0 {
			continue
		}
		decoded, err := runtime.Decode(unstructured.UnstructuredJSONScheme, document.Raw)
		if err != nil {
			return nil, fmt.Errorf("document %d is not a Kubernetes object: it needs an apiVersion and a kind", number)
		}
		switch decoded := decoded.(type) {
		case *unstructured.Unstructured:
			objects = append(objects, decoded)
		case *unstructured.UnstructuredList:
			for i := range decoded.Items {
				objects = append(objects, &decoded.Items[i])
			}
		}
	}
}

// Read decodes a file, or the YAML and JSON files that are directly in a folder.
func Read(files fs.FS, name string) (Objects, error) {
	names := []string{name}
	if entries, notAFolder := fs.ReadDir(files, name); notAFolder == nil {
		names = nil
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(entry.Name())) {
				names = append(names, path.Join(name, entry.Name()))
			}
		}
	}
	var all Objects
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		objects, err := Decode(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, objects...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no Kubernetes object", name)
	}
	return all, nil
}

// ReadPaths reads files and folders of this machine, in order.
func ReadPaths(paths ...string) (Objects, error) {
	var all Objects
	for _, name := range paths {
		absolute, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		objects, err := Read(os.DirFS(filepath.Dir(absolute)), filepath.Base(absolute))
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", filepath.Dir(absolute), err)
		}
		all = append(all, objects...)
	}
	return all, nil
}
