package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// Target is the machine that a release is for. Its engine runs Linux on the same architecture.
type Target struct{ OS, Arch string }

// pack writes wireproof-OS-ARCH.tar.gz, which runs with no Go and no checkout, and returns its path.
func (target Target) pack(ctx context.Context, tree gobuild.Tree, dist string) (string, error) {
	name := fmt.Sprintf("wireproof-%s-%s", target.OS, target.Arch)
	staging, err := os.MkdirTemp("", name)
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	contents, err := contents(ctx, tree, target.Arch)
	if err != nil {
		return "", err
	}
	for inRelease, here := range contents {
		if err := copyTree(filepath.Join(staging, name, inRelease), here); err != nil {
			return "", err
		}
	}
	archive := filepath.Join(dist, name+".tar.gz")
	return archive, tree.Log.Step(ctx, "pack "+name, func() error {
		_, err := process.Run(ctx, "env", "CGO_ENABLED=0", "GOOS="+target.OS, "GOARCH="+target.Arch,
			"go", "-C", tree.Root, "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(staging, name, "wireproof"), "./cmd/wireproof")
		if err == nil {
			_, err = process.Run(ctx, "tar", "-czf", archive, "-C", staging, name)
		}
		return err
	})
}

// contents maps each path of a release to where it is now.
func contents(ctx context.Context, tree gobuild.Tree, arch string) (files map[string]string, err error) {
	// The scripts let a release find images that were built on its machine before.
	own := []string{"LICENSE", "README.md", "docs", "examples", "scripts"}
	programs, upstreams := []gobuild.Program{images.Agent, images.CertManager, images.KonnectivityServer, images.KonnectivityAgent}, images.Upstreams()
	for _, name := range []string{"kueue", "maas"} {
		suite, err := subject.BuiltIn(name)
		if err != nil {
			return nil, err
		}
		if reference := suite.Bundle.Reference; reference != nil {
			own = slices.AppendSeq(append(own, reference.Manifests), maps.Values(reference.Files))
			programs, upstreams = append(programs, reference.Program), slices.AppendSeq(upstreams, maps.Values(reference.Upstream))
		}
	}
	files = map[string]string{}
	for _, name := range own {
		files[name] = tree.Path(name)
	}
	for _, program := range programs {
		if files[gobuild.ReleasedBinary(program, arch)], err = tree.Binary(ctx, program, arch); err != nil {
			return nil, err
		}
	}
	for _, other := range party.Architectures {
		if files[gobuild.ReleasedBinary(images.Agent, other)], err = tree.Binary(ctx, images.Agent, other); err != nil {
			return nil, err
		}
	}
	for _, upstream := range upstreams {
		for _, upstream.Path = range []string{upstream.Path, "LICENSE"} {
			if files[gobuild.ReleasedFiles(upstream)], err = tree.Files(ctx, upstream); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// copyTree copies a file or folder. The copy is writable, as files of the module cache are not.
func copyTree(to, from string) error {
	return filepath.Walk(from, func(name string, info fs.FileInfo, err error) error {
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		copied := to + name[len(from):]
		content, err := os.ReadFile(name)
		return errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o755), os.WriteFile(copied, content, info.Mode().Perm()|0o644))
	})
}
