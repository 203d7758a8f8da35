package gobuild

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

const (
	checkout = "../../../.."
	commit   = "0123456789ab"
)

type moduleFile struct{ folder, name string }

func (f moduleFile) Path() string                 { return f.name }
func (f moduleFile) Lstat() (fs.FileInfo, error)  { return os.Lstat(filepath.Join(f.folder, f.name)) }
func (f moduleFile) Open() (io.ReadCloser, error) { return os.Open(filepath.Join(f.folder, f.name)) }

// publish puts a module of this checkout in a proxy's folder, zipped by the go command's own rules.
func publish(g Gomega, proxy, folder, version string) {
	from, id := filepath.Join(checkout, folder), module.Version{Path: path.Join(ownModule, folder), Version: version}
	var files []zip.File
	g.Expect(fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, moduleFile{from, name})
		} else if slices.Contains([]string{".git", "bin", "dist", "reports"}, name) {
			return fs.SkipDir
		}
		return err
	})).To(Succeed())
	var zipped bytes.Buffer
	g.Expect(zip.Create(&zipped, id, files)).To(Succeed())
	goMod, err := os.ReadFile(filepath.Join(from, "go.mod"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(goMod)).To(ContainSubstring("module "+id.Path+"\n"), "a proxy serves a module only under the path of its folder")

	dir, info := filepath.Join(proxy, id.Path, "@v"), fmt.Appendf(nil, `{"Version": %q, "Origin": {"Hash": %q}}`, version, commit)
	g.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	for name, content := range map[string][]byte{version + ".zip": zipped.Bytes(), version + ".mod": goMod, version + ".info": info, commit + ".info": info} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), content, 0o600)).To(Succeed())
	}
}

// importer makes the working directory a module that requires wireproof, and has a module cache of its own.
func importer(t *testing.T, proxy, requirement string) cache.Dir {
	for name, value := range map[string]string{
		"GOPROXY": "file://" + proxy, "GOPRIVATE": "", "GONOPROXY": "", "GONOSUMDB": ownModule, "GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw", "GOWORK": "off",
	} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	goMod := "module example.test/importer\n\ngo " + strings.TrimPrefix(runtime.Version(), "go") + "\n\nrequire " + ownModule + " " + requirement + "\n"
	NewWithT(t).Expect(os.WriteFile("go.mod", []byte(goMod), 0o600)).To(Succeed())
	return cache.Dir(t.TempDir())
}

func TestAnImporterGetsAllThatAClusterIsMadeFrom(t *testing.T) {
	for name, versions := range map[string]struct{ root, nested string }{
		"a release": {"v0.3.0", "v0.3.0"},
		"a release whose nested modules have no tags": {"v0.3.0", "v0.0.0-20260102030405-" + commit},
		"a commit": {"v0.3.1-0.20260102030405-" + commit, "v0.0.0-20260102030405-" + commit},
	} {
		t.Run(name, func(t *testing.T) {
			g, proxy := NewWithT(t), t.TempDir()
			publish(g, proxy, ".", versions.root)
			for _, folder := range ClusterModules {
				publish(g, proxy, folder, versions.nested)
			}
			// With equal keys, an importer and a checkout share what either has built.
			sources := []string{"go.mod", "go.sum", "cmd/agent", "scripts/images", PlatformModule + "/go.sum", PlatformModule + "/coredns", "scripts/modules/kueue/go.mod", "reference/kueue"}
			wanted, err := cache.TreeKey(os.DirFS(checkout), sources...)
			g.Expect(err).NotTo(HaveOccurred())

			tree, err := Find(t.Context(), importer(t, proxy, versions.root), progress.New(io.Discard))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(cache.TreeKey(os.DirFS(tree.Root), sources...)).To(Equal(wanted))
		})
	}
}

func TestAModuleThatIsNotServedIsNamed(t *testing.T) {
	g, proxy := NewWithT(t), t.TempDir()
	publish(g, proxy, ".", "v0.3.0")
	_, err := Find(t.Context(), importer(t, proxy, "v0.3.0"), progress.New(io.Discard))
	g.Expect(err).To(MatchError(ContainSubstring(PlatformModule + "@v0.3.0")))
}

func TestAnInstalledCommandSaysThatItNeedsGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := moduleTree(t.Context(), cache.Dir(t.TempDir()), progress.New(io.Discard), "v0.3.0")
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("needs the go command")))
}

func TestAnImporterThatReplacesWireproofUsesThatCheckout(t *testing.T) {
	g := NewWithT(t)
	root, err := filepath.Abs(checkout)
	g.Expect(err).NotTo(HaveOccurred())
	store := importer(t, t.TempDir(), fmt.Sprintf("v0.0.0\nreplace %s => %q", ownModule, root))
	g.Expect(Find(t.Context(), store, progress.New(io.Discard))).To(HaveField("Root", root))
}
