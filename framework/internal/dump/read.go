package dump

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// Input is what to read.
type Input struct {
	// Path is a folder, an archive, a YAML or JSON file, or "-" for Stdin.
	Path  string
	Stdin io.Reader
	// Namespace is for the objects that name none.
	Namespace string
	// Values are files of values for a Helm chart.
	Values []string
	// APIVersions are those that a chart is told of, beside Kubernetes' own. If it is nil, they are not known.
	APIVersions []string
}

// Read is Input.Read in the default namespace.
func Read(path string, stdin io.Reader) (*Dump, error) {
	return Input{Path: path, Stdin: stdin}.Read()
}

// Read loads the input. A part that does not parse is no error: see Unreadable.
func (in Input) Read() (*Dump, error) {
	d := newDump(in)
	if len(validation.IsDNS1123Label(d.namespace)) > 0 {
		return nil, fmt.Errorf("--namespace: %q is not the name of a namespace", in.Namespace)
	}
	if err := d.read(in); err != nil {
		return nil, fmt.Errorf("read %s: %w", in.Path, err)
	}
	if len(in.Values) > 0 && !d.hasChart && len(d.unreadable) == 0 {
		return nil, fmt.Errorf("--values: %s holds no Helm chart", in.Path)
	}
	if len(d.kinds)+len(d.unreadable)+len(d.gaps) == 0 {
		d.note(wholeInput, "the input holds no Kubernetes object; from kubectl, it must be the output of get with -o yaml or -o json")
	}
	return d, nil
}

func newDump(in Input) *Dump {
	return &Dump{
		kinds: map[schema.GroupKind]map[string]map[string]*object{}, withheld: map[reference]error{}, notes: map[Note]bool{},
		gaps: map[string]result.Gap{}, unreadable: map[string][]string{},
		namespace: cmp.Or(in.Namespace, metav1.NamespaceDefault), input: in,
	}
}

func (d *Dump) read(in Input) error {
	if in.Path == "-" {
		return d.readStream(&file{name: "standard input"}, in.Stdin)
	}
	absolute, err := filepath.Abs(in.Path)
	if err != nil {
		return err
	}
	top := &file{name: in.Path, path: filepath.ToSlash(in.Path), location: filepath.ToSlash(absolute)}
	f, err := os.Open(in.Path)
	if err != nil {
		return withoutPath(err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return d.readTree(top, os.DirFS(in.Path), in.Path)
	case isMarker(in.Path):
		top.name, top.path, top.location = filepath.Dir(top.name), filepath.Dir(top.path), filepath.Dir(top.location)
		return d.readTree(top, os.DirFS(top.path), top.path)
	case isManifest(in.Path) && info.Size() > MaxManifestBytes:
		return d.spent.spend(in.Path, info.Size())
	default:
		return d.readStream(top, f)
	}
}
