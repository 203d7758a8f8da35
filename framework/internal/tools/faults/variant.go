package faults

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
)

// edit replaces the one place where a file of a reference operator has the old text.
type edit struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// edited returns the new content of each edited file, by its path in the tree.
func edited(root, suite string, edits []edit) (map[string]string, error) {
	files := map[string]string{}
	for _, edit := range edits {
		name := path.Join("reference", suite, edit.File)
		if _, read := files[name]; !read {
			content, err := os.ReadFile(filepath.Join(root, name))
			if err != nil {
				return nil, err
			}
			files[name] = string(content)
		}
		if count := strings.Count(files[name], edit.Old); count != 1 {
			return nil, fmt.Errorf("%s has the text %q %d times, and an edit needs it once", name, edit.Old, count)
		}
		files[name] = strings.Replace(files[name], edit.Old, edit.New, 1)
	}
	return files, nil
}

// build makes a variant of a suite's reference operator, and leaves the tree as it is.
func build(ctx context.Context, maker images.Maker, suite subject.Suite, edits []edit) (subject.Prepared, error) {
	files, err := edited(maker.Tree.Root, suite.Name(), edits)
	if err != nil {
		return subject.Prepared{}, err
	}
	reference := *suite.Bundle.Reference
	suite.Bundle.Reference = &reference
	if code := filesThat(files, func(name string) bool { return path.Ext(name) == ".go" }); len(code) > 0 {
		reference.Program.Overlay = code
	}
	if reference.Manifests, err = patched(ctx, maker.Tree, reference.Manifests, files); err != nil {
		return subject.Prepared{}, err
	}
	reference.Files = maps.Clone(reference.Files)
	for inImage, folder := range reference.Files {
		if reference.Files[inImage], err = patched(ctx, maker.Tree, folder, files); err != nil {
			return subject.Prepared{}, err
		}
	}
	return suite.Prepare(ctx, maker)
}

func filesThat(files map[string]string, keep func(name string) bool) map[string]string {
	kept := maps.Clone(files)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !keep(name) })
	return kept
}

// patched returns a folder that has the edited files: the tree's own, or a copy. Its path starts at the tree's root.
func patched(ctx context.Context, tree gobuild.Tree, folder string, files map[string]string) (string, error) {
	files = filesThat(files, func(name string) bool { return path.Dir(name) == folder })
	if len(files) == 0 {
		return folder, nil
	}
	original := os.DirFS(tree.Path(folder))
	key, err := cache.TreeKey(original, ".")
	if err != nil {
		return "", err
	}
	dir, err := tree.Cache.Entry(ctx, "variant", cache.Key(key, files), func(dir string) error {
		if err := os.CopyFS(dir, original); err != nil {
			return err
		}
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(dir, path.Base(name)), []byte(content), 0o644); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return filepath.Rel(tree.Root, dir)
}
