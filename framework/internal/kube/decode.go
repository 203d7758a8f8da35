package kube

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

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

// Read decodes a file.
func Read(files fs.FS, name string) (Objects, error) {
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	objects, err := Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return objects, nil
}
