package render

import (
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/process"
)

type request struct {
	Format  Format
	Path    string
	Options Options
}

// limited renders in a child process. A template is a program, and a few lines of one or of a kustomization can ask for any amount of work.
var limited = process.Limited[request, Rendering]{
	Name: "rendering", MemoryMiB: 400, CPU: 10 * time.Second,
	Do: func(asked request) (Rendering, error) {
		return renderers[asked.Format](asked.Path, asked.Options)
	},
}

func init() { limited.TakeOver() }

// sentObject is an Object on its way from that process. The JSON methods of Unstructured would drop the other fields.
type sentObject struct {
	Content        *unstructured.Unstructured
	File           string
	IsHook, IsKept bool
}

// MarshalJSON writes all the fields.
func (o Object) MarshalJSON() ([]byte, error) {
	return json.Marshal(sentObject{o.Unstructured, o.File, o.IsHook, o.IsKept})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (o *Object) UnmarshalJSON(data []byte) error {
	var sent sentObject
	err := json.Unmarshal(data, &sent)
	*o = Object{sent.Content, sent.File, sent.IsHook, sent.IsKept}
	return err
}
