package gobuild

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"

	"golang.org/x/mod/module"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/process"
)

const ownModule = "github.com/wireproof/wireproof"

// clusterModules are the folders that a cluster is made from and that have a go.mod, which keeps them out of ownModule's zip.
var clusterModules = []string{PlatformModule, "scripts/modules/kueue", "reference"}

// LinkedVersion is the version of wireproof in this program, which may be another module's. It is empty if the build recorded none.
func LinkedVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, linked := range append(info.Deps, &info.Main) {
		if linked.Path == ownModule && linked.Replace == nil && linked.Version != "(devel)" {
			return linked.Version
		}
	}
	return ""
}

// moduleTree returns the checkout of a version or, given none, of the one that the working directory's module uses.
func moduleTree(ctx context.Context, store cache.Dir, version string) (string, error) {
	if version == "" {
		var used struct{ Version, Dir string }
		if err := goJSON(process.Command(ctx, "go", "list", "-m", "-json", ownModule), &used); err != nil {
			return "", err
		}
		// A replace line or a workspace may name a whole checkout.
		if used.Dir != "" && exists(used.Dir, PlatformModule) {
			return used.Dir, nil
		}
		version = used.Version
	}
	return store.Entry(ctx, "checkout", version, func(dir string) error { return assemble(ctx, dir, version) })
}

// assemble puts a checkout together from its modules. Each is then built as a main module, so its replace lines apply.
func assemble(ctx context.Context, dir, version string) error {
	// A nested module has pseudo-versions of its own, so it is asked for by commit. A release tags each module.
	nested := version
	if commit, err := module.PseudoVersionRev(version); err == nil {
		nested = commit
	}
	for _, folder := range clusterModules {
		if err := copyModule(ctx, filepath.Join(dir, folder), path.Join(ownModule, folder)+"@"+nested); err != nil {
			return err
		}
	}
	return copyModule(ctx, dir, ownModule+"@"+version)
}

func copyModule(ctx context.Context, to, query string) error {
	from, err := downloadModule(ctx, os.TempDir(), query)
	if err != nil {
		return err
	}
	return os.CopyFS(to, os.DirFS(from))
}
