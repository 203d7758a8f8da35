// Package oci assembles images without an engine, and stores them where the cluster's registry serves them.
package oci

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
)

// Files maps a path in an image to a file or folder on this machine. A file replaces that of a folder around it.
type Files map[string]string

// tarLayer is a layer that is never compressed: it travels no further than this machine, where gzip only costs time.
type tarLayer struct {
	path   string
	digest v1.Hash
	size   int64
}

func (l tarLayer) Digest() (v1.Hash, error)             { return l.digest, nil }
func (l tarLayer) DiffID() (v1.Hash, error)             { return l.digest, nil }
func (l tarLayer) Compressed() (io.ReadCloser, error)   { return os.Open(l.path) }
func (l tarLayer) Uncompressed() (io.ReadCloser, error) { return os.Open(l.path) }
func (l tarLayer) Size() (int64, error)                 { return l.size, nil }
func (l tarLayer) MediaType() (types.MediaType, error)  { return types.OCIUncompressedLayer, nil }

// TarLayer returns a tar file of the cache as a layer. Its digest is cached too.
func TarLayer(ctx context.Context, store cache.Dir, archive string) (v1.Layer, error) {
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	dir, err := store.Entry(ctx, "digest", cache.Key(archive, info.ModTime().UnixNano()), func(dir string) error {
		digest, _, err := v1.SHA256(file)
		return errors.Join(err, os.WriteFile(filepath.Join(dir, "digest"), []byte(digest.String()), 0o644))
	})
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(dir, "digest"))
	if err != nil {
		return nil, err
	}
	digest, err := v1.NewHash(string(text))
	return tarLayer{path: archive, digest: digest, size: info.Size()}, err
}

// FilesLayer packs files into a layer whose digest depends only on their paths in the image and their content.
func FilesLayer(ctx context.Context, store cache.Dir, files Files) (v1.Layer, error) {
	flat := Files{}
	stamps := map[string][2]int64{}
	for _, inImage := range slices.Sorted(maps.Keys(files)) {
		root, err := filepath.EvalSymlinks(files[inImage])
		if err != nil {
			return nil, err
		}
		err = filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				flat[path.Join(inImage, strings.TrimPrefix(name, root))] = name
				stamps[name] = [2]int64{info.Size(), info.ModTime().UnixNano()}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	dir, err := store.Entry(ctx, "layer", cache.Key(flat, stamps), func(dir string) error {
		out, err := os.Create(filepath.Join(dir, "layer.tar"))
		if err != nil {
			return err
		}
		return errors.Join(writeTar(out, flat), out.Close())
	})
	if err != nil {
		return nil, err
	}
	return TarLayer(ctx, store, filepath.Join(dir, "layer.tar"))
}

// writeTar makes every file executable, since the module cache keeps no modes.
func writeTar(out io.Writer, files Files) error {
	archive := tar.NewWriter(out)
	if err := archive.WriteHeader(&tar.Header{Name: "tmp/", Typeflag: tar.TypeDir, Mode: 0o1777}); err != nil {
		return err
	}
	for _, inImage := range slices.Sorted(maps.Keys(files)) {
		content, err := os.ReadFile(files[inImage])
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: strings.TrimPrefix(inImage, "/"), Mode: 0o755, Size: int64(len(content))}); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return archive.Close()
}
