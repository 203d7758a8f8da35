package images

import (
	"context"
	"os"
	"path/filepath"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

// packages returns the root file systems that built images take from Debian, and gets KubernetesBin from conda-forge.
func (m Maker) packages(ctx context.Context) (toolsTar, nodeTar string, err error) {
	kind, err := m.Tree.Files(ctx, kindFiles)
	if err != nil {
		return "", "", err
	}
	// A checkout and a release hold these files in different places, and share the node that is made from them.
	kindKey, err := cache.TreeKey(os.DirFS(kind), ".")
	if err != nil {
		return "", "", err
	}
	if err := m.getKubernetes(ctx); err != nil {
		return "", "", err
	}
	base, err := m.rootfs(ctx, "base", nil)
	if err != nil {
		return "", "", err
	}
	if toolsTar, err = m.rootfs(ctx, "tools", []string{base}, base); err != nil {
		return "", "", err
	}
	nodeTar, err = m.rootfs(ctx, "node", []string{base, kindKey, BuiltKubernetes}, base, kind, KubernetesBin(m.Tree.Cache), "v"+BuiltKubernetes)
	return toolsTar, nodeTar, err
}

// KubernetesBin is where the cache has kubectl and the rest, once images have been built.
func KubernetesBin(store cache.Dir) string {
	return filepath.Join(store.EntryPath("kubernetes", BuiltKubernetes), "env", "bin")
}

func (m Maker) getKubernetes(ctx context.Context) error {
	_, err := m.Tree.Cache.Entry(ctx, "kubernetes", BuiltKubernetes, func(dir string) error {
		return m.Tree.Log.Step(ctx, "get Kubernetes "+BuiltKubernetes+" from conda-forge", func() error {
			_, err := process.Run(ctx, "micromamba", "create", "--yes", "--quiet", "--no-deps", "--always-copy",
				"--prefix", filepath.Join(dir, "env"), "--root-prefix", filepath.Join(dir, "mamba"),
				"--override-channels", "--channel", "conda-forge",
				"kubernetes-server="+BuiltKubernetes, "kubernetes-node="+BuiltKubernetes, "kubernetes-client="+BuiltKubernetes)
			if err != nil {
				return err
			}
			return os.RemoveAll(filepath.Join(dir, "mamba"))
		})
	})
	return err
}

// rootfs runs a recipe of scripts/images, in namespaces of its own so that no mount or process outlives it.
func (m Maker) rootfs(ctx context.Context, recipe string, inputs []string, args ...string) (string, error) {
	scripts := m.Tree.Path("scripts/images")
	sources, err := cache.TreeKey(os.DirFS(scripts), recipe+".sh", "rootfs.sh")
	if err != nil {
		return "", err
	}
	dir, err := m.Tree.Cache.Entry(ctx, "rootfs-"+recipe, cache.Key(sources, inputs), func(dir string) error {
		return m.Tree.Log.Watch(ctx, "build the "+recipe+" file system from Debian", func(ctx context.Context) error {
			isolated := []string{"--mount", "--pid", "--fork", "--kill-child", "bash", filepath.Join(scripts, recipe+".sh"), dir}
			command := process.Command(ctx, "unshare", append(isolated, args...)...)
			command.Stdout = progress.Lines(ctx, "lines of output")
			_, err := process.Output(command)
			return err
		})
	})
	return filepath.Join(dir, "rootfs.tar"), err
}
