package v1alpha1_test

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/util/diff"
	"sigs.k8s.io/yaml"
)

const (
	generatedCRD = "../../deploy/maas.opendatahub.io_configs.yaml"
	dumpedCRD    = "../../../../../shared/spec/must-gather/cluster-scoped-resources/apiextensions.k8s.io/customresourcedefinitions/configs.maas.opendatahub.io.yaml"
)

func TestGeneratedCRDEqualsTheDump(t *testing.T) {
	if _, err := os.Stat(dumpedCRD); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the must-gather is not beside this checkout")
	}
	dumped, generated := readSpec(t, dumpedCRD), readSpec(t, generatedCRD)
	if !reflect.DeepEqual(dumped, generated) {
		t.Errorf("the CRDs differ (-dumped +generated):\n%s", diff.Diff(dumped, generated))
	}
}

func readSpec(t *testing.T, path string) map[string]any {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var crd struct {
		Spec map[string]any `json:"spec"`
	}
	if err := yaml.Unmarshal(text, &crd); err != nil {
		t.Fatal(err)
	}
	dropDescriptions(crd.Spec)
	return crd.Spec
}

func dropDescriptions(node any) {
	switch node := node.(type) {
	case map[string]any:
		delete(node, "description")
		for _, child := range node {
			dropDescriptions(child)
		}
	case []any:
		for _, child := range node {
			dropDescriptions(child)
		}
	}
}
