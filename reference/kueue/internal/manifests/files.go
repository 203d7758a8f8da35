package manifests

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// readObjects appends each document of a YAML file to objects.
func readObjects(folder fs.FS, name string, objects *[]*Object) error {
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return err
	}
	documents := k8syaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		object := &Object{}
		if err := k8syaml.Unmarshal(document, &object.Object); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(object.Object) == 0 {
			continue
		}
		if object.GetKind() == "" || object.GetName() == "" {
			return fmt.Errorf("%s: an object lacks its kind or its name", name)
		}
		*objects = append(*objects, object)
	}
}

// readValue decodes a file of settings, and refuses keys that value does not have.
func readValue(folder fs.FS, name string, value any) error {
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return err
	}
	if err := yaml.UnmarshalStrict(content, value); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// overlay copies top into base. Maps are merged; any other value, a list included, is replaced.
func overlay(base, top map[string]any) {
	for key, value := range top {
		baseMap, baseIsMap := base[key].(map[string]any)
		topMap, topIsMap := value.(map[string]any)
		if baseIsMap && topIsMap {
			overlay(baseMap, topMap)
		} else {
			base[key] = runtime.DeepCopyJSONValue(value)
		}
	}
}

// mapsAt returns the maps in the list at path. They are not copies.
func mapsAt(object *Object, path ...string) []map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	list, _ := value.([]any)
	var found []map[string]any
	for _, item := range list {
		if entry, ok := item.(map[string]any); ok {
			found = append(found, entry)
		}
	}
	return found
}
