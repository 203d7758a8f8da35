package contract_test

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
)

func schema(t *testing.T) *jsonschema.Schema {
	compiled, err := jsonschema.NewCompiler().Compile("../../docs/contract.schema.json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return compiled
}

func validate(against *jsonschema.Schema, content []byte) error {
	var document any
	if err := yaml.Unmarshal(content, &document); err != nil {
		return err
	}
	return against.Validate(document)
}

func TestEveryContractOfOursIsValidAndSatisfiesTheSchema(t *testing.T) {
	g, compiled := NewWithT(t), schema(t)
	for _, pattern := range []string{"../../manifests/*/contract.yaml", "../../examples/*/contract*.yaml", "testdata/contract-*.yaml"} {
		files, _ := filepath.Glob(pattern)
		g.Expect(files).NotTo(BeEmpty(), pattern)
		for _, file := range files {
			content, err := os.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(contract.Parse(file, content)).Error().NotTo(HaveOccurred())
			g.Expect(validate(compiled, content)).To(Succeed(), file)
		}
	}
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	compiled := schema(t)
	for right, wrong := range map[string]string{
		"restricted:": "restrictd:", "8080/TCP": "8080/ICMP", "shop/web": "web", "{standIn:": "{outside: true, standIn:", "version: 1": "version: 4",
	} {
		NewWithT(t).Expect(validate(compiled, []byte(strings.Replace(sample, right, wrong, 1)))).NotTo(Succeed(), wrong)
	}
}

func TestTheSchemaHasExactlyTheKeysOfTheTypes(t *testing.T) {
	sameKeys(NewWithT(t), "contract", reflect.TypeFor[contract.Contract](), schema(t))
}

func sameKeys(g Gomega, place string, of reflect.Type, described *jsonschema.Schema) {
	for described.Ref != nil {
		described = described.Ref
	}
	switch {
	case of.Kind() == reflect.Pointer:
		sameKeys(g, place, of.Elem(), described)
	case of.Kind() == reflect.Slice:
		sameKeys(g, place+"[]", of.Elem(), described.Items2020)
	case of.Kind() == reflect.Map && of.Elem().Kind() != reflect.Interface:
		sameKeys(g, place+".*", of.Elem(), described.AdditionalProperties.(*jsonschema.Schema))
	case of.Kind() == reflect.Struct && of.PkgPath() == reflect.TypeFor[contract.Contract]().PkgPath() && of != reflect.TypeFor[contract.Port]():
		fields := map[string]reflect.Type{}
		for _, field := range reflect.VisibleFields(of) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && !field.Anonymous {
				fields[key] = field.Type
			}
		}
		g.Expect(slices.Sorted(maps.Keys(described.Properties))).To(Equal(slices.Sorted(maps.Keys(fields))), place)
		g.Expect(described.AdditionalProperties).To(BeFalse(), place)
		for key, field := range fields {
			sameKeys(g, place+"."+key, field, described.Properties[key])
		}
	}
}
