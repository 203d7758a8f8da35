package gobuild

import (
	"context"
	"path"
	"path/filepath"
)

// Upstream is a file or folder of a pinned module.
type Upstream struct {
	// PinnedBy is the folder, in the tree, of the go.mod that pins it.
	PinnedBy string `json:"pinnedBy"`
	Module   string `json:"module"`
	Path     string `json:"path"`
}

// Files returns the place of upstream files on this machine, downloading their module if need be.
func (t Tree) Files(ctx context.Context, upstream Upstream) (string, error) {
	if t.Released {
		return t.Path(ReleasedFiles(upstream)), nil
	}
	module, err := downloadModule(ctx, t.Path(upstream.PinnedBy), upstream.Module)
	return filepath.Join(module.Dir, upstream.Path), err
}

type downloaded struct {
	Dir    string
	Origin struct{ Hash string }
}

// downloadModule gets a module, as the go command finds it from dir.
func downloadModule(ctx context.Context, dir, query string) (downloaded, error) {
	var module downloaded
	err := goJSON(goCommand(ctx, dir, "mod", "download", "-json", query), &module)
	return module, err
}

// ReleasedFiles is where a release keeps upstream files.
func ReleasedFiles(upstream Upstream) string {
	return path.Join(releasedUpstream, upstream.Module, upstream.Path)
}
