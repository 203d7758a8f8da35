package images

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
	"github.com/wireproof/wireproof/framework/internal/process"
)

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64, "ppc64le": elf.EM_PPC64, "s390x": elf.EM_S390}

// FromUser publishes a user's image: a reference, or the absolute path of an archive or of a Linux binary.
// A binary is installed as command.
func (m Maker) FromUser(ctx context.Context, as, given, command string) (string, error) {
	if binary, notELF := elf.Open(given); filepath.IsAbs(given) && notELF == nil {
		if err := errors.Join(runnable(binary, m.Arch), binary.Close()); err != nil {
			return "", fmt.Errorf("%s: %w", given, err)
		}
		return m.FromFiles(ctx, as, command, oci.Files{command: given})
	}
	scratch, err := os.MkdirTemp("", "wireproof-image-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	load := m.fromReference
	if filepath.IsAbs(given) {
		load = fromArchive
	}
	image, err := load(ctx, given, scratch)
	if err != nil {
		return "", fmt.Errorf("%s: %w", given, err)
	}
	return m.Registry.Publish(as, image)
}

func runnable(binary *elf.File, arch string) error {
	if binary.Machine != machines[arch] {
		return fmt.Errorf("it is built for %s, and the engine runs %s", binary.Machine, arch)
	}
	if slices.ContainsFunc(binary.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) {
		return errors.New("it is dynamically linked, and its image would hold no libraries: build it with CGO_ENABLED=0, or give an image")
	}
	return nil
}

// fromReference prefers the user's engine, which holds the images that were built here and never pushed.
func (m Maker) fromReference(ctx context.Context, given, scratch string) (v1.Image, error) {
	saved := filepath.Join(scratch, "saved.tar")
	for _, program := range []string{engine.Docker, engine.Podman} {
		if _, notThere := process.Run(ctx, program, "save", "--output", saved, given); notThere == nil {
			return tarball.ImageFromPath(saved, nil)
		}
	}
	reference, err := name.ParseReference(given)
	if err != nil {
		return nil, err
	}
	return remote.Image(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: m.Arch}))
}

// fromArchive reads what docker save or podman save wrote, in either format, compressed or not.
func fromArchive(ctx context.Context, given, scratch string) (v1.Image, error) {
	unpacked, plain := filepath.Join(scratch, "unpacked"), filepath.Join(scratch, "plain.tar")
	if err := os.Mkdir(unpacked, 0o700); err != nil {
		return nil, err
	}
	if _, err := process.Run(ctx, "tar", "-xf", given, "-C", unpacked); err != nil {
		return nil, errors.New("it is neither a Linux binary nor an image archive")
	}
	if _, notDockers := os.Stat(filepath.Join(unpacked, "manifest.json")); notDockers != nil {
		return fromLayout(unpacked)
	}
	if err := pack(unpacked, plain); err != nil {
		return nil, err
	}
	return tarball.ImageFromPath(plain, nil)
}

func fromLayout(dir string) (v1.Image, error) {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, errors.New("the archive holds no image: it has neither manifest.json nor index.json")
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	if len(listed.Manifests) != 1 {
		return nil, fmt.Errorf("the archive holds %d images, and must hold one", len(listed.Manifests))
	}
	return index.Image(listed.Manifests[0].Digest)
}
