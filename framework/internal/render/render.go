// Package render turns what a team ships into objects: a Helm chart, a kustomization, an OLM bundle or manifests.
// It needs no cluster, downloads nothing and runs no plugin.
package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// Format is a way to ship an operator.
type Format string

// The formats, as messages name them.
const (
	Manifests     Format = "manifests"
	Chart         Format = "Helm chart"
	Kustomization Format = "kustomization"
	Bundle        Format = "OLM bundle"
)

// Options are the choices of whoever installs. The zero value works for every format.
type Options struct {
	// Namespace is for objects that name none.
	Namespace string `json:"namespace,omitempty"`
	// Release names a chart's release. The default is the chart's name.
	Release string `json:"release,omitempty"`
	// ValuesFiles, in order, and then Values override a chart's own values.
	ValuesFiles []string       `json:"valuesFiles,omitempty"`
	Values      map[string]any `json:"values,omitempty"`
	// Flat leaves out the folders inside a folder of manifests.
	Flat bool `json:"flat,omitempty"`
	// Partial takes what there is, for reading and not for installing: a chart without the dependencies that it lacks, or no object at all.
	Partial bool   `json:"partial,omitempty"`
	Target  Target `json:"target,omitzero"`
}

// Target is what a chart's templates may ask about the cluster. The zero value has the APIs that every cluster serves.
type Target struct {
	// Kubeconfig reaches a cluster that gives its own version and APIs, and that the template function lookup reads.
	Kubeconfig  string
	KubeVersion string
	// MoreAPIVersions are those that the cluster is about to get, as GROUP/VERSION and GROUP/VERSION/KIND.
	MoreAPIVersions []string
	Upgrade         bool
	// IsUnknown asks for Rendering.Unanswered.
	IsUnknown bool
}

// Rendering is what one path holds.
type Rendering struct {
	Format Format
	// Namespace is the one that objects without a namespace got. It is empty if they got none.
	Namespace string
	Objects   []Object
	// Digest changes when the source or the options do, and not with keys or passwords that are made afresh each time.
	Digest string
	// Lacking lists the dependencies that a chart does not have.
	Lacking    []Dependency
	Unanswered Unanswered
}

// Dependency is a chart that another names.
type Dependency struct {
	Name string
	// IsOn is false if the values turn it off. IsForCRDs is set if its name or that value says so.
	IsOn, IsForCRDs bool
}

// Object is a rendered object.
type Object struct {
	*unstructured.Unstructured
	File string
	// IsHook marks a chart's hook. Hooks come last, in the order in which Helm runs them.
	IsHook bool
	// IsKept marks what Helm does not delete with a release.
	IsKept bool
}

var renderers = map[Format]func(path string, options Options) (Rendering, error){
	Chart: renderChart, Kustomization: renderKustomization, Bundle: renderBundle, Manifests: renderManifests,
}

// FormatOf tells what a file or folder is. All that is nothing else is Manifests.
func FormatOf(path string) Format {
	switch {
	case isChart(path):
		return Chart
	case isKustomization(path):
		return Kustomization
	case bundleManifests(path) != "":
		return Bundle
	default:
		return Manifests
	}
}

// Path renders a file or folder of any format.
func Path(path string, options Options) (Rendering, error) {
	if _, err := os.Stat(path); err != nil {
		return Rendering{}, err
	}
	name := FormatOf(path)
	rendering, err := limited.Call(request{name, path, options})
	if err != nil {
		return Rendering{}, fmt.Errorf("the %s %s: %w", name, path, err)
	}
	if len(rendering.Objects) == 0 && !options.Partial {
		return Rendering{}, fmt.Errorf("%s holds no Kubernetes object", path)
	}
	rendering.Format = name
	place(rendering.Objects, rendering.Namespace)
	if rendering.Digest == "" {
		rendering.Digest = digest(Plain(rendering.Objects))
	}
	return rendering, nil
}

// Plain returns the objects without what is known about them.
func Plain(objects []Object) kube.Objects {
	plain := make(kube.Objects, len(objects))
	for i, object := range objects {
		plain[i] = object.Unstructured
	}
	return plain
}

func (r *Rendering) add(file string, content []byte) error {
	objects, err := kube.Decode(content)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, object := range objects {
		r.Objects = append(r.Objects, Object{Unstructured: object, File: file})
	}
	return nil
}

// digest takes what was decoded from JSON, which can always be encoded again.
func digest(inputs ...any) string {
	hash := sha256.New()
	utilruntime.Must(json.NewEncoder(hash).Encode(inputs))
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
