package images

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
)

// Archive writes a program's image for the Maker's architecture and some others to a file, under the name wireproof-NAME.
func (m Maker) Archive(ctx context.Context, program gobuild.Program, entrypoint, file string, others ...string) error {
	var all []v1.Image
	for _, m.Arch = range append([]string{m.Arch}, others...) {
		binary, err := m.Tree.Binary(ctx, program, m.Arch)
		if err != nil {
			return err
		}
		image, err := m.assemble(ctx, nil, oci.NonRoot, []string{entrypoint}, oci.Files{entrypoint: binary})
		if err != nil {
			return err
		}
		all = append(all, image)
	}
	return writeArchive(file, "wireproof-"+program.Name+":latest", all)
}

// writeArchive writes what docker save does: an OCI layout with an index of all the images, and for the tools that read no index
// a manifest.json of the first.
func writeArchive(file, tag string, all []v1.Image) error {
	dir, err := os.MkdirTemp("", "wireproof-image-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var index v1.ImageIndex = empty.Index
	for _, image := range all {
		config, err := image.ConfigFile()
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	folder, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	names := map[string]string{"io.containerd.image.name": "docker.io/library/" + tag, "org.opencontainers.image.ref.name": "latest"}
	if err := errors.Join(folder.AppendIndex(index, layout.WithAnnotations(names)), writeDockersManifest(folder, tag, all[0])); err != nil {
		return err
	}
	return pack(dir, file)
}

// pack writes a folder to a tar file.
func pack(dir, file string) error {
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(out)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), out.Close())
}

func writeDockersManifest(folder layout.Path, tag string, image v1.Image) error {
	manifest, err := image.Manifest()
	if err != nil {
		return err
	}
	blob := func(of v1.Descriptor) string { return path.Join("blobs", of.Digest.Algorithm, of.Digest.Hex) }
	entry := tarball.Descriptor{Config: blob(manifest.Config), RepoTags: []string{tag}}
	for _, layer := range manifest.Layers {
		entry.Layers = append(entry.Layers, blob(layer))
	}
	content, err := json.Marshal(tarball.Manifest{entry})
	if err != nil {
		return err
	}
	return folder.WriteFile("manifest.json", content, 0o644)
}
