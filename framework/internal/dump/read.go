package dump

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// Input is what to read.
type Input struct {
	// Path is a folder, an archive, a YAML or JSON file, or "-" for Stdin. So is each of MorePaths.
	Path      string
	MorePaths []string
	Stdin     io.Reader
	// Rendered, unless it is nil, takes the place of what Path holds.
	Rendered []render.Object
	// Unanswered is what the rendering of each of its charts left open.
	Unanswered map[string]render.Unanswered
	// Exclude has patterns of the files and folders to leave out.
	Exclude []string
	// Unit names the only one to read.
	Unit string
	// Together are workloads that run in one cluster, wherever their manifests are.
	Together []types.NamespacedName
	// Namespace is for the objects that name none.
	Namespace string
	// Values are files of values for a Helm chart.
	Values []string
	// APIVersions are those that a chart is told of, beside Kubernetes' own. If it is nil, they are not known.
	APIVersions []string
}

// Paths returns all of them.
func (in Input) Paths() []string { return append([]string{in.Path}, in.MorePaths...) }

// Target is the cluster that charts are rendered for.
func (in Input) Target() render.Target {
	return render.Target{MoreAPIVersions: in.APIVersions, IsUnknown: in.APIVersions == nil}
}

// reading is what the parts of one input share.
type reading struct {
	input Input
	// namespace is for the objects that name none.
	namespace string
	// parts are the files and packages read so far, and seen holds the location of each.
	parts []*part
	seen  map[string]bool
	// leftOut and excluded are what was not read.
	leftOut, excluded []leftFile
	exclusions        []*exclusion
	hasChart          bool

	// generated counts the names made from a generateName.
	generated int
	// spent is what files declare, and streamed what has been read.
	spent, streamed      budget
	objects, otherValues int
}

func newReading(in Input) *reading {
	return &reading{input: in, namespace: cmp.Or(in.Namespace, metav1.NamespaceDefault), seen: map[string]bool{}}
}

// Read is Input.Read in the default namespace.
func Read(path string, stdin io.Reader) (*Dump, error) {
	return Input{Path: path, Stdin: stdin}.Read()
}

// Read loads the input as one cluster's objects, and refuses one whose units cannot all be in a cluster.
// A part that does not parse is no error: see Unreadable.
func (in Input) Read() (*Dump, error) {
	whole, parts, err := in.read()
	if err != nil {
		return nil, err
	}
	units, err := in.choose(whole.compose(parts))
	switch {
	case err != nil:
		return nil, err
	case len(units) == 1:
		return units[0].Dump, nil
	case !canCoexist(parts):
		return nil, fmt.Errorf("%s holds %d units that are not installed together: %s; choose one with --unit",
			in.Path, len(units), prose.Few(namesOf(units), 20))
	}
	for _, p := range parts {
		whole.absorb(p.Dump, whole.keep)
	}
	whole.note(wholeInput, "these units were taken to be in one cluster: %s; --unit chooses one", prose.Few(namesOf(units), 5))
	return whole, nil
}

// Units loads the input as the things that it installs. There is at least one.
func (in Input) Units() ([]Unit, error) {
	whole, parts, err := in.read()
	if err != nil {
		return nil, err
	}
	return in.choose(whole.compose(parts))
}

func (in Input) choose(units []Unit) ([]Unit, error) {
	if in.Unit == "" {
		return units, nil
	}
	names := namesOf(units)
	isNamed := func(name string) bool { return filepath.Clean(name) == filepath.Clean(in.Unit) }
	for _, at := range []int{
		slices.Index(names, in.Unit),
		slices.IndexFunc(names, isNamed),
		slices.IndexFunc(units, func(unit Unit) bool { return slices.ContainsFunc(unit.members, isNamed) }),
	} {
		if at >= 0 {
			return units[at : at+1], nil
		}
	}
	return nil, fmt.Errorf("--unit: there is no unit %q%s", in.Unit, cmp.Or(spelling.Hint(in.Unit, names), "; there is "+prose.Few(names, 20)))
}

// read returns the parts that have objects. whole has what is to be said of the rest, which bears on every unit.
func (in Input) read() (whole *Dump, parts []*part, err error) {
	whole = newReading(in).newDump()
	if len(validation.IsDNS1123Label(whole.namespace)) > 0 {
		return nil, nil, fmt.Errorf("--namespace: %q is not the name of a namespace", in.Namespace)
	}
	if whole.exclusions, err = parseExclusions(in.Exclude); err != nil {
		return nil, nil, err
	}
	for _, path := range prose.Distinct(in.Paths()) {
		first := len(whole.parts)
		if err := whole.readPath(path); err != nil {
			return nil, nil, fmt.Errorf("read %s: %w", path, err)
		}
		whole.parts = slices.Concat(whole.parts[:first], joinCaptures(path, whole.parts[first:]))
	}
	if slices.Contains(in.Paths(), "") {
		return nil, nil, errors.New("a path is empty")
	}
	whole.parts = joinOneClusters(whole.parts)
	parts = whole.sortOut()
	whole.countLeftOut()
	isUnread := len(whole.unreadable) > 0 || slices.ContainsFunc(parts, func(p *part) bool { return len(p.unreadable) > 0 })
	if len(in.Values) > 0 && !whole.hasChart && !isUnread {
		return nil, nil, fmt.Errorf("--values: %s holds no Helm chart", in.Path)
	}
	if len(parts)+len(whole.kinds)+len(whole.unreadable)+len(whole.gaps)+len(whole.leftOut)+len(whole.excluded) == 0 {
		whole.note(wholeInput, "the input holds no Kubernetes object; from kubectl, it must be the output of get with -o yaml or -o json")
	}
	return whole, parts, nil
}

func (d *Dump) readPath(path string) error {
	if d.input.Rendered != nil {
		d.readRendered(path)
		return nil
	}
	if path == "-" {
		return d.readStream(&file{name: "standard input"}, d.input.Stdin)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	top := &file{name: path, path: filepath.ToSlash(path), location: filepath.ToSlash(absolute), isOneOfSeveral: len(d.input.MorePaths) > 0}
	f, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return d.readTree(top, os.DirFS(path), path)
	case isMarker(path):
		top.name, top.path, top.location = filepath.Dir(top.name), filepath.Dir(top.path), filepath.Dir(top.location)
		return d.readTree(top, os.DirFS(top.path), top.path)
	case isManifest(path) && info.Size() > MaxManifestBytes:
		return d.spent.spend(path, info.Size())
	default:
		return d.readStream(top, f)
	}
}
