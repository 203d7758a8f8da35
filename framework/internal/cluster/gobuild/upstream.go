package gobuild

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"

	"github.com/wireproof/wireproof/framework/internal/process"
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
	described, err := process.Output(goCommand(ctx, t.Path(upstream.PinnedBy), "mod", "download", "-json", upstream.Module))
	if err != nil {
		return "", err
	}
	var module struct{ Dir string }
	err = json.Unmarshal([]byte(described), &module)
	return filepath.Join(module.Dir, upstream.Path), err
}

// ReleasedFiles is where a release keeps upstream files.
func ReleasedFiles(upstream Upstream) string {
	return path.Join(releasedUpstream, upstream.Module, upstream.Path)
}
