package operand

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/internal/workload"
)

// instance is a custom resource of the subject's, with what its user wrote in it. The next instance may say otherwise.
type instance struct {
	*unstructured.Unstructured
	// texts are the strings of its spec, and labels each KEY=VALUE there or among the labels that it was made with.
	texts, labels sets.Set[string]
}

// seeInstance takes in one version of a custom resource of the subject's.
func (w *Watch) seeInstance(object *unstructured.Unstructured) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	seen, writers := w.instances[object.GetUID()], object.GetManagedFields()
	if seen == nil {
		seen = &instance{texts: sets.New[string](), labels: sets.New[string]()}
		w.instances[object.GetUID()] = seen
		for key, value := range object.GetLabels() {
			seen.labels.Insert(key + "=" + value)
		}
		if len(writers) == 1 && writers[0].Subresource == "" && len(object.GetOwnerReferences()) == 0 {
			w.users.Insert(writers[0].Manager)
		}
	}
	seen.Unstructured = object
	for key, value := range object.Object {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key) {
			seen.read(key, value)
		}
	}
	for _, writer := range writers {
		if workload.Wrote(writer, "status") || workload.Wrote(writer, "finalizers") {
			w.operators.Insert(writer.Manager)
		}
	}
}

func (i *instance) read(key string, value any) {
	switch value := value.(type) {
	case string:
		i.texts.Insert(value)
		i.labels.Insert(key + "=" + value)
	case []any:
		for _, item := range value {
			i.read("", item)
		}
	case map[string]any:
		for key, item := range value {
			i.read(key, item)
		}
	}
}

// isNamedBy reports whether an object's name, a label or an annotation speaks of the instance.
func (i *instance) isNamedBy(object metav1.Object) bool {
	texts := slices.AppendSeq(slices.Collect(maps.Values(object.GetLabels())), maps.Values(object.GetAnnotations()))
	return slices.ContainsFunc(append(texts, object.GetName(), object.GetNamespace()), func(text string) bool {
		return hasWords(text, i.GetName()) || hasWords(text, string(i.GetUID()))
	})
}

var separators = regexp.MustCompile(`[^a-z0-9]+`)

// plain evens out what operators change in a name to make a label of it.
func plain(text string) string { return separators.ReplaceAllString(strings.ToLower(text), "-") }

// hasWords reports whether a name is in a text, apart from what is before and after it.
func hasWords(text, name string) bool {
	return name != "" && strings.Contains("-"+plain(text)+"-", "-"+plain(name)+"-")
}

// hasPart reports whether a name is anywhere in a text. A long name may have been cut short there.
func hasPart(text, name string) bool {
	const uncut = 24
	name = plain(name)
	return name != "" && strings.Contains(plain(text), name[:min(len(name), uncut)])
}
