package images

import (
	"debug/elf"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
)

func TestEachFormOfAnImageGivesTheSameImage(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	image, _ := random.Image(256, 1)
	config, _ := image.ConfigName()
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, _ := name.NewTag(strings.TrimPrefix(server.URL, "http://") + "/operator:1")
	g.Expect(remote.Write(tag, image)).To(Succeed())
	g.Expect(tarball.WriteToFile(dir+"/docker.tar", tag, image)).To(Succeed())
	g.Expect(exec.Command("gzip", "-k", dir+"/docker.tar").Run()).To(Succeed())
	folder, _ := layout.Write(dir+"/layout", empty.Index)
	g.Expect(folder.AppendImage(image)).To(Succeed())
	g.Expect(exec.Command("tar", "-cf", dir+"/oci.tar", "-C", string(folder), ".").Run()).To(Succeed())

	for _, given := range []string{dir + "/docker.tar", dir + "/docker.tar.gz", dir + "/oci.tar", tag.String()} {
		if !filepath.IsAbs(given) {
			// No engine is asked.
			t.Setenv("PATH", "")
		}
		maker := Maker{Registry: oci.Registry(t.TempDir()), Arch: "amd64"}
		g.Expect(maker.FromUser(t.Context(), "subject", given, "/operator")).To(HavePrefix("wireproof.test/subject@sha256:"), given)
		g.Expect(filepath.Join(string(maker.Registry), "blobs", "sha256", config.Hex)).To(BeARegularFile(), given)
	}
}

func TestWhatCannotRunIsRefusedWithTheCause(t *testing.T) {
	g, script := NewWithT(t), filepath.Join(t.TempDir(), "operator")
	g.Expect(os.WriteFile(script, []byte("#!/bin/sh\n"), 0o755)).To(Succeed())
	g.Expect(Maker{}.FromUser(t.Context(), "subject", script, "/operator")).Error().To(MatchError(ContainSubstring("neither a Linux binary nor an image archive")))

	binary := &elf.File{FileHeader: elf.FileHeader{Machine: elf.EM_X86_64}}
	g.Expect(runnable(binary, "amd64")).To(Succeed())
	g.Expect(runnable(binary, "arm64")).To(MatchError(ContainSubstring("the engine runs arm64")))
	binary.Progs = []*elf.Prog{{ProgHeader: elf.ProgHeader{Type: elf.PT_INTERP}}}
	g.Expect(runnable(binary, "amd64")).To(MatchError(ContainSubstring("CGO_ENABLED=0")))
}
