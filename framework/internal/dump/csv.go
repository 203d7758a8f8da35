package dump

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/render"
)

// addClusterServiceVersion adds what OLM would make of one that came without the folder of its bundle.
func (r *fileReader) addClusterServiceVersion(csv *unstructured.Unstructured, written *object) error {
	if deployments, _, _ := unstructured.NestedSlice(csv.Object, "spec", "install", "spec", "deployments"); len(deployments) == 0 {
		r.hasBundleBase = true
		r.note(wholeInput, "%s is the base from which operator-sdk generates a bundle, and makes no objects", r.file.name)
		return nil
	}
	// A conversion webhook is set on a CRD of the bundle.
	if webhooks, found, _ := unstructured.NestedSlice(csv.Object, "spec", "webhookdefinitions"); found {
		csv.Object["spec"].(map[string]any)["webhookdefinitions"] = slices.DeleteFunc(webhooks, func(webhook any) bool {
			fields, _ := webhook.(map[string]any)
			return fields["type"] == "ConversionWebhook"
		})
	}
	folder, err := os.MkdirTemp("", "wireproof-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	name := filepath.Join(folder, "csv.json")
	content, err := csv.MarshalJSON()
	if err := errors.Join(err, os.WriteFile(name, content, 0o600)); err != nil {
		return err
	}
	rendering, err := render.Path(name, render.Options{Namespace: csv.GetNamespace()})
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), name, r.file.name))
	}
	r.operator = true
	for _, rendered := range rendering.Objects {
		r.add(source{position: written.position}, rendered.Object, anyKind)
	}
	return nil
}
