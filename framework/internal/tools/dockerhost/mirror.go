package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
)

const mirrorPrefix = "/upstream"

// builtFor has the built image that is served for every tag of an upstream repository.
var builtFor = map[string]string{
	"kindest/node":            "node",
	"cilium/cilium":           "cilium",
	"cilium/operator-generic": "cilium-operator",
	"coredns/coredns":         "coredns",
	"etcd":                    "newer-etcd",
	"pause":                   "pause",
	"kube-apiserver":          "kube-apiserver",
	"kube-controller-manager": "kube-controller-manager",
	"kube-scheduler":          "kube-scheduler",
	"kube-proxy":              "kube-proxy",
}

// newerEtcd leaves out the flags that kubeadm gives upstream's etcd, and that Debian's does not know.
const newerEtcd = `#!/bin/sh
for flag; do
	shift
	case $flag in --feature-gates=* | --watch-progress-notify-interval=*) ;; *) set -- "$@" "$flag" ;; esac
done
exec /usr/bin/etcd "$@"
`

func fillMirror(ctx context.Context, maker images.Maker) error {
	if err := maker.Tree.Resolve(ctx, maker.Arch, maker.PlatformNeeds(false)); err != nil {
		return err
	}
	built, err := maker.Built(ctx, false)
	if err != nil {
		return err
	}
	return errors.Join(publishNode(ctx, maker, built.NodeArchive), publishNewerEtcd(ctx, maker, built.Kubeadm.Etcd))
}

func publishNode(ctx context.Context, maker images.Maker, archive string) error {
	files, err := oci.TarLayer(ctx, maker.Tree.Cache, archive)
	if err != nil {
		return err
	}
	node, err := oci.Assemble(maker.Arch, oci.Root, nil, files)
	if err != nil {
		return err
	}
	node, err = mutate.Config(node, v1.Config{
		Entrypoint: []string{"/usr/local/bin/entrypoint", "/sbin/init"},
		Env:        []string{"container=docker", "PATH=/usr/local/sbin:/usr/local/bin:" + systemPath},
	})
	if err != nil {
		return err
	}
	return maker.Registry.PublishTagged("node", "latest", node)
}

func publishNewerEtcd(ctx context.Context, maker images.Maker, builtTag string) error {
	dir := string(maker.Registry)
	manifest, err := os.ReadFile(filepath.Join(dir, "tags", "etcd", builtTag))
	if err != nil {
		return err
	}
	folder, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	built := v1.Descriptor{MediaType: types.OCIManifestSchema1, Digest: digestOf(manifest)}
	if err := folder.AppendDescriptor(built); err != nil {
		return err
	}
	etcd, err := folder.Image(built.Digest)
	script := filepath.Join(dir, "etcd")
	if err := errors.Join(err, os.WriteFile(script, []byte(newerEtcd), 0o644)); err != nil {
		return err
	}
	layer, err := oci.FilesLayer(ctx, maker.Tree.Cache, oci.Files{"/usr/local/bin/etcd": script})
	if err != nil {
		return err
	}
	if etcd, err = mutate.AppendLayers(etcd, layer); err != nil {
		return err
	}
	return maker.Registry.PublishTagged("newer-etcd", "latest", etcd)
}

func digestOf(content []byte) v1.Hash {
	return v1.Hash{Algorithm: "sha256", Hex: fmt.Sprintf("%x", sha256.Sum256(content))}
}

var pull = regexp.MustCompile(`^/v2` + mirrorPrefix + `/(.+)/(manifests|blobs)/(?:sha256:(\w+)|[\w.-]+)$`)

// mirror serves the folder of an oci.Registry under the upstream names.
func mirror(store fs.FS) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v2/" {
			return
		}
		asked := pull.FindStringSubmatch(r.URL.Path)
		if asked == nil || builtFor[asked[1]] == "" {
			http.NotFound(w, r)
			return
		}
		repository, kind, digest := asked[1], asked[2], asked[3]
		file := path.Join("blobs/sha256", digest)
		if tags, _ := fs.Glob(store, path.Join("tags", builtFor[repository], "*")); digest == "" && len(tags) > 0 {
			file = tags[0]
		}
		if kind == "manifests" {
			manifest, _ := fs.ReadFile(store, file) // ServeFileFS reports it.
			w.Header().Set("Content-Type", string(types.OCIManifestSchema1))
			w.Header().Set("Docker-Content-Digest", digestOf(manifest).String())
		}
		http.ServeFileFS(w, r, store, file)
	}
}
