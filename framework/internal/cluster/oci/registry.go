package oci

import (
	"errors"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Host is the name by which nodes know the cluster's own registry. The .test domain resolves nowhere.
const Host = "wireproof.test"

// Users of an image. They are numeric, or the kubelet cannot check runAsNonRoot.
const (
	Root    = "0"
	NonRoot = "65532:65532"
)

// Assemble makes a Linux image out of layers.
func Assemble(arch, user string, entrypoint []string, layers ...v1.Layer) (v1.Image, error) {
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: user, Entrypoint: entrypoint, Env: []string{"HOME=/tmp", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layers...)
}

// Registry is the folder that the agent serves to the nodes: blobs/sha256/HEX, and links tags/NAME/TAG to manifests.
type Registry string

// Publish stores an image, and returns its reference by digest.
func (r Registry) Publish(name string, image v1.Image) (string, error) {
	layers, err := image.Layers()
	if err = errors.Join(err, os.MkdirAll(r.blob(""), 0o755)); err != nil {
		return "", err
	}
	for _, layer := range layers {
		// WriteImage then finds the blob in place, and copies nothing.
		if cached, ok := layer.(tarLayer); ok {
			if err := os.Link(cached.path, r.blob(cached.digest.Hex)); err != nil && !errors.Is(err, os.ErrExist) {
				return "", err
			}
		}
	}
	digest, err := image.Digest()
	return Host + "/" + name + "@" + digest.String(), errors.Join(err, layout.Path(r).WriteImage(image))
}

// PublishTagged stores an image under a tag, for kubeadm, which cannot be given digests.
func (r Registry) PublishTagged(name, tag string, image v1.Image) error {
	_, publishErr := r.Publish(name, image)
	digest, err := image.Digest()
	dir := filepath.Join(string(r), "tags", name)
	if err = errors.Join(publishErr, err, os.MkdirAll(dir, 0o755), os.RemoveAll(filepath.Join(dir, tag))); err != nil {
		return err
	}
	return os.Link(r.blob(digest.Hex), filepath.Join(dir, tag))
}

func (r Registry) blob(hex string) string { return filepath.Join(string(r), "blobs", "sha256", hex) }
