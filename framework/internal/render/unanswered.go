package render

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/client-go/kubernetes/scheme"
)

// Unanswered is what a chart would render otherwise, on a cluster that serves the APIs which it asks about.
type Unanswered struct {
	APIs []string
	// Objects are those that only one of the two renderings has, and the policies that differ between them.
	Objects []Object
	// Failed is set if it cannot be rendered for such a cluster.
	Failed bool
}

// quotedAPI matches "GROUP/VERSION" and "GROUP/VERSION/KIND" wherever they are, since charts pass them through helpers.
var quotedAPI = regexp.MustCompile("[\"`]" + `(([a-z0-9-]+(?:\.[a-z0-9-]+)+)/v\d[a-z0-9]*(?:/[A-Za-z0-9]+)?)` + "[\"`]")

// noteUnanswered renders a chart once more, with every API that it may ask about and that Kubernetes itself does not define.
func (r *Rendering) noteUnanswered(root string, loaded *chart.Chart, served []string, options Options) {
	text := textOf(loaded)
	if !strings.Contains(text, ".APIVersions") {
		return
	}
	var apis []string
	for _, match := range quotedAPI.FindAllStringSubmatch(text, -1) {
		if api, group := match[1], match[2]; !slices.Contains(served, api) && !scheme.Scheme.IsGroupRegistered(group) {
			apis = append(apis, api)
		}
	}
	slices.Sort(apis)
	if len(apis) == 0 {
		return
	}
	r.Unanswered.APIs = slices.Compact(apis)
	options.Target = Target{MoreAPIVersions: slices.Concat(options.Target.MoreAPIVersions, r.Unanswered.APIs)}
	other, err := renderChart(root, options)
	r.Unanswered.Failed = err != nil
	if err == nil {
		r.Unanswered.Objects = slices.Concat(notAmong(other.Objects, r.Objects), notAmong(r.Objects, other.Objects))
	}
}

func textOf(loaded *chart.Chart) string {
	var text strings.Builder
	// Values that Helm has read from YAML can be written as JSON.
	_ = json.NewEncoder(&text).Encode(loaded.Values)
	for _, file := range loaded.Templates {
		text.Write(file.Data)
	}
	for _, dependency := range loaded.Dependencies() {
		text.WriteString(textOf(dependency))
	}
	return text.String()
}

// notAmong compares only a policy's content: that of other objects may be random, as a key is.
func notAmong(these, others []Object) []Object {
	return slices.DeleteFunc(slices.Clone(these), func(one Object) bool {
		return slices.ContainsFunc(others, func(other Object) bool {
			return one.GetKind() == other.GetKind() && one.GetNamespace() == other.GetNamespace() && one.GetName() == other.GetName() &&
				(!one.IsPolicy() || reflect.DeepEqual(one.Object["spec"], other.Object["spec"]))
		})
	})
}

// IsPolicy reports whether the object is some kind of network policy.
func (o Object) IsPolicy() bool { return strings.HasSuffix(o.GetKind(), "NetworkPolicy") }
