// Package cache keeps what is slow to make, keyed by what it was made from.
package cache

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Entries that go unused this long are removed when another of their kind is built.
const unusedFor = 14 * 24 * time.Hour

// Dir is the root of a cache.
type Dir string

// Default returns $WIREPROOF_CACHE, or a folder in the user's cache directory.
func Default() (Dir, error) {
	user, err := os.UserCacheDir()
	chosen := os.Getenv("WIREPROOF_CACHE")
	if chosen == "" && err != nil {
		return "", err
	}
	root, err := filepath.Abs(cmp.Or(chosen, filepath.Join(user, "wireproof")))
	return Dir(root), err
}

// Path returns a path in the cache.
func (d Dir) Path(elements ...string) string {
	return filepath.Join(append([]string{string(d)}, elements...)...)
}

// EntryPath is where an entry is, once it has been built.
func (d Dir) EntryPath(kind, key string) string { return d.Path("entries", kind, key) }

// Entry returns the folder of an entry, calling build to fill it when it is not there.
// An entry gets its name only once it is whole, so one that was cut off is built again.
func (d Dir) Entry(ctx context.Context, kind, key string, build func(dir string) error) (string, error) {
	dir := d.EntryPath(kind, key)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()

	if err := os.Chtimes(dir, time.Time{}, time.Now()); !errors.Is(err, os.ErrNotExist) {
		return dir, err
	}
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o755), removeUnused(filepath.Dir(dir))); err != nil {
		return "", err
	}
	if err := build(partial); err != nil {
		return "", errors.Join(err, os.RemoveAll(partial))
	}
	return dir, os.Rename(partial, dir)
}

func removeUnused(parent string) error {
	entries, err := os.ReadDir(parent)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && entry.IsDir() && time.Since(info.ModTime()) > unusedFor {
			err = errors.Join(err, os.RemoveAll(filepath.Join(parent, entry.Name())))
		}
	}
	return err
}
