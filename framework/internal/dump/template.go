package dump

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/wireproof/wireproof/framework/internal/text/document"
)

// A parameter is ${NAME} within a string, or ${{NAME}} for a value of any type.
var parameter = regexp.MustCompile(`\$\{\{(\w+)\}\}|\$\{(\w+)\}`)

// parameters are an OpenShift Template's.
type parameters struct {
	// values has nil for a parameter that the user must give, or that is generated.
	values map[string]*string
	// lacking lists those of them that have been asked for.
	lacking []string
	// room is how many more bytes the objects may take.
	room int
}

// addTemplate does what `oc process` does with the default values.
func (r *fileReader) addTemplate(at source, template *unstructured.Unstructured) {
	values := map[string]*string{}
	declared, _ := template.Object["parameters"].([]any)
	for _, entry := range declared {
		fields, _ := entry.(map[string]any)
		name, value := fmt.Sprint(fields["name"]), fmt.Sprint(cmp.Or[any](fields["value"], ""))
		values[name] = nil
		if value != "" {
			values[name] = &value
		}
	}
	objects, _ := template.Object["objects"].([]any)
	p := parameters{values: values, room: document.MaxBytes}
	for i, entry := range objects {
		p.lacking = nil
		fields, _ := p.substitute(entry).(map[string]any)
		u, at := &unstructured.Unstructured{Object: fields}, at.field("objects").item(i)
		common, _, _ := unstructured.NestedStringMap(map[string]any{"labels": p.substitute(template.Object["labels"])}, "labels")
		if fields != nil && len(common) > 0 {
			u.SetLabels(labels.Merge(u.GetLabels(), common))
		}
		lacking := strings.Join(slices.Compact(slices.Sorted(slices.Values(p.lacking))), ", ")
		switch {
		case p.room < 0:
			r.refuse(at.firstLine(), referenceTo(template), document.ErrTooLarge)
			return
		case lacking != "" && isPolicy(u.GetKind()):
			r.refuse(at.firstLine(), referenceTo(u), fmt.Errorf("its Template gives %s no value: pipe in the output of oc process", lacking))
			continue
		case lacking != "" && affectsVerdicts(u.GetKind()):
			r.needsInput = true
			r.gap(fmt.Sprintf("the Template in %s gives %s no value", r.file.name, lacking), "Pipe in the output of oc process.")
		case len(values) > 0:
			r.note(wholeInput, "the Template in %s was read with the default values of its parameters", r.file.name)
		}
		r.add(at, fields, anyKind)
	}
}

func (p *parameters) substitute(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i := range value {
			items[i] = p.substitute(value[i])
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for key, field := range value {
			fields[p.expand(key)] = p.substitute(field)
		}
		return fields
	case string:
		text := p.expand(value)
		var typed any
		if strings.HasPrefix(value, "${{") && parameter.FindString(value) == value && json.Unmarshal([]byte(text), &typed) == nil {
			p.room -= len(text) * (document.MaxBytes / document.MaxValues)
			return typed
		}
		return text
	default:
		return value
	}
}

func (p *parameters) expand(text string) string {
	p.room -= len(text) + document.MaxBytes/document.MaxValues
	return parameter.ReplaceAllStringFunc(text, func(written string) string {
		name := strings.Trim(written, "${}")
		value, declared := p.values[name]
		if value != nil && p.room >= 0 {
			p.room -= len(*value)
			return *value
		}
		if declared {
			p.lacking = append(p.lacking, name)
		}
		return written
	})
}
