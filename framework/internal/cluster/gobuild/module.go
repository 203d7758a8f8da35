package gobuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"

	"golang.org/x/mod/module"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

const ownModule = "github.com/wireproof/wireproof"

// ClusterModules are the folders that a cluster is made from and that have a go.mod, which keeps them out of the main module's zip.
var ClusterModules = []string{PlatformModule, "scripts/modules/kueue", "reference"}

// LinkedVersion is the version of wireproof in this program, which may be another module's. It is empty if the build recorded none.
func LinkedVersion() string { return linked().Version }

// linked has a Sum only if the go command downloaded wireproof, as `go install` does.
func linked() debug.Module {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return debug.Module{}
	}
	for _, one := range append(info.Deps, &info.Main) {
		if one.Path == ownModule && one.Replace == nil && one.Version != "(devel)" {
			return *one
		}
	}
	return debug.Module{}
}

// moduleTree returns the checkout of a version or, given none, of the one that the working directory's module uses.
func moduleTree(ctx context.Context, store cache.Dir, log *progress.Log, version string) (Tree, error) {
	tree := Tree{Cache: store, Log: log}
	if version == "" {
		var used struct{ Version, Dir string }
		if err := goJSON(process.Command(ctx, "go", "list", "-m", "-json", ownModule), &used); err != nil {
			return tree, err
		}
		// A replace line or a workspace may name a whole checkout.
		if used.Dir != "" && exists(used.Dir, PlatformModule) {
			tree.Root = used.Dir
			return tree, nil
		}
		version = used.Version
	}
	err := log.Watch(ctx, "get the sources of wireproof "+version, func(ctx context.Context) (err error) {
		tree.Root, err = store.Entry(ctx, "checkout", version, func(dir string) error { return assemble(ctx, dir, version) })
		return err
	})
	return tree, err
}

// assemble puts a checkout together from its modules. Each is then built as a main module, so its replace lines apply.
func assemble(ctx context.Context, dir, version string) error {
	root, err := downloadModule(ctx, os.TempDir(), ownModule+"@"+version)
	if err != nil {
		return fmt.Errorf("%w\nwireproof downloads and compiles what it runs in a cluster, so it needs the go command and your GOPROXY. "+
			"A release archive needs neither", err)
	}
	for _, folder := range ClusterModules {
		nested, err := downloadNested(ctx, folder, version, root.Origin.Hash)
		if err != nil {
			return err
		}
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(nested.Dir)); err != nil {
			return err
		}
	}
	return os.CopyFS(dir, os.DirFS(root.Dir))
}

// downloadNested gets the module of a folder as it is in a version of wireproof. The commit is empty if the proxy did not name it.
func downloadNested(ctx context.Context, folder, version, commit string) (downloaded, error) {
	at := func(revision string) (downloaded, error) {
		return downloadModule(ctx, os.TempDir(), path.Join(ownModule, folder)+"@"+revision)
	}
	// A nested module has pseudo-versions of its own.
	if revision, err := module.PseudoVersionRev(version); err == nil {
		return at(revision)
	}
	// It has tags of its own too, but gets them only some time after wireproof does.
	nested, err := at(version)
	if err == nil || commit == "" {
		return nested, err
	}
	nested, commitErr := at(commit)
	if commitErr != nil {
		return nested, errors.Join(err, commitErr)
	}
	return nested, nil
}
