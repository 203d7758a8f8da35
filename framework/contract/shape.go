package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// shapes names the kinds of value as a writer of YAML knows them.
var shapes = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.String: "text", reflect.Slice: "a list", reflect.Map: "a mapping", reflect.Struct: "a mapping",
	reflect.Float64: "a number", reflect.Int: "a number", reflect.Int32: "a number", reflect.Int64: "a number",
}

// shape names each key that a value's type does not have, and each value of the wrong kind. The decoder's errors speak of Go.
func (m *mistakes) shape(place string, value any, of reflect.Type) {
	if of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if value == nil || of.Kind() == reflect.Interface || reflect.PointerTo(of).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return
	}
	list, _ := value.([]any)
	mapping, _ := value.(map[string]any)
	switch given, wanted := reflect.TypeOf(value).Kind(), of.Kind(); {
	case wanted == reflect.String && (given == reflect.Bool || shapes[given] == "a number"):
		m.addf(place, "is %s, and must be text: put it in quotes", shapes[given])
	case shapes[wanted] != "" && shapes[given] != shapes[wanted]:
		m.addf(place, "is %s, and must be %s", shapes[given], shapes[wanted])
	case wanted == reflect.Slice:
		for i, inner := range list {
			m.shape(fmt.Sprintf("%s[%d]", place, i), inner, of.Elem())
		}
	case wanted == reflect.Map:
		for key, inner := range mapping {
			m.shape(place+"."+key, inner, of.Elem())
		}
	case wanted == reflect.Struct:
		known := keysOf(of)
		for key, inner := range mapping {
			at := strings.TrimPrefix(place+"."+key, ".")
			if known[key] == nil {
				m.addf(at, "unknown key%s", nearestOrAll(key, "keys here", slices.Sorted(maps.Keys(known))))
			} else {
				m.shape(at, inner, known[key])
			}
		}
	}
}

func keysOf(of reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(of) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			keys[key] = field.Type
		}
	}
	return keys
}

// nearestOrAll ends a message about a wrong name.
func nearestOrAll(given, what string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	return cmp.Or(spelling.Hint(given, valid), fmt.Sprintf("; the %s are %s", what, strings.Join(valid, ", ")))
}
