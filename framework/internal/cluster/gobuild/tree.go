// Package gobuild gets Linux programs and upstream files from wireproof's checkout, its Go modules or an unpacked release.
package gobuild

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

// Folders that only a release has. They hold what a checkout compiles or downloads.
const (
	releasedPrograms = "linux"
	releasedUpstream = "upstream"
)

// Tree is a checkout or an unpacked release.
type Tree struct {
	Root     string
	Released bool
	Cache    cache.Dir
	Log      *progress.Log
}

// Find returns the tree that holds this program, else the one that holds the working directory, else that of the module
// which this program was built with. A program made of a downloaded version always gets that version: a tree near it may be of any other.
func Find(ctx context.Context, store cache.Dir, log *progress.Log) (Tree, error) {
	own := linked()
	if own.Sum != "" {
		return moduleTree(ctx, store, log, own.Version)
	}
	executable, err := os.Executable()
	if err != nil {
		return Tree{}, err
	}
	if executable, err = filepath.EvalSymlinks(executable); err != nil {
		return Tree{}, err
	}
	working, err := os.Getwd()
	if err != nil {
		return Tree{}, err
	}
	for _, start := range []string{filepath.Dir(executable), working} {
		for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			released := exists(dir, releasedPrograms) && exists(dir, releasedUpstream)
			if released || exists(dir, PlatformModule) {
				return Tree{Root: dir, Released: released, Cache: store, Log: log}, nil
			}
		}
	}
	tree, err := moduleTree(ctx, store, log, own.Version)
	if err != nil {
		return Tree{}, fmt.Errorf("wireproof needs the files that came with it: keep it in its checkout or its unpacked release, "+
			"or link to it there\nnor could they be had as Go modules: %w",
			err)
	}
	return tree, nil
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// Path returns the place of a file of the tree.
func (t Tree) Path(name string) string { return filepath.Join(t.Root, name) }
