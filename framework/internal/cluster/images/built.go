package images

import (
	"context"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
)

var builtTags = KubeadmTags{Etcd: builtEtcdTag, CoreDNS: "v" + CoreDNSVersion, Pause: "3.10.1"}

// Built makes drop-in images from Debian, conda-forge and the pinned modules, and publishes them. Their plugin is Cilium or kube-router.
func (m Maker) Built(ctx context.Context, withKubeRouter bool) (Platform, error) {
	var toolsTar, nodeTar string
	binaries := map[string]string{}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		toolsTar, nodeTar, err = m.packages(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		for _, program := range builtPrograms(withKubeRouter) {
			if binaries[program.Name], err = m.Tree.Binary(groupCtx, program, m.Arch); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return Platform{}, err
	}
	tools, err := oci.TarLayer(ctx, m.Tree.Cache, toolsTar)
	if err != nil {
		return Platform{}, err
	}
	all := recipes(tools, binaries, KubernetesBin(m.Tree.Cache))
	if withKubeRouter {
		const path = "/usr/local/bin/kube-router"
		all["kube-router"] = recipe{tag: "v" + KubeRouterVersion, user: oci.Root, base: []v1.Layer{tools},
			entrypoint: []string{path}, files: oci.Files{path: binaries[kubeRouter.Name]}}
	} else if err := m.addCilium(ctx, all, tools, binaries); err != nil {
		return Platform{}, err
	}
	references := map[string]string{}
	for name, recipe := range all {
		image, err := m.assemble(ctx, recipe.base, recipe.user, recipe.entrypoint, recipe.files)
		if err == nil {
			err = m.Registry.PublishTagged(name, recipe.tag, image)
		}
		if err != nil {
			return Platform{}, err
		}
		references[name] = oci.Host + "/" + name + ":" + recipe.tag
	}
	return Platform{
		Node:        "localhost/wireproof-node:" + filepath.Base(filepath.Dir(nodeTar)),
		NodeArchive: nodeTar,
		Cilium:      references["cilium"], CiliumOperator: references["cilium-operator"], CoreDNS: references["coredns"],
		KubeRouter: references["kube-router"], Kubeadm: &builtTags,
	}, nil
}

type recipe struct {
	tag        string
	user       string
	base       []v1.Layer
	entrypoint []string
	files      oci.Files
}

func recipes(tools v1.Layer, binaries map[string]string, kubernetesBin string) map[string]recipe {
	onTools := []v1.Layer{tools}
	all := map[string]recipe{
		"etcd":    {tag: builtTags.Etcd, user: oci.Root, base: onTools},
		"pause":   {tag: builtTags.Pause, user: oci.NonRoot, entrypoint: []string{"/agent", "idle"}, files: oci.Files{"/agent": binaries["agent"]}},
		"coredns": {tag: builtTags.CoreDNS, user: oci.Root, entrypoint: []string{"/coredns"}, files: oci.Files{"/coredns": binaries["coredns"]}},
	}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"} {
		all[name] = recipe{tag: "v" + BuiltKubernetes, user: oci.Root, base: onTools,
			files: oci.Files{"/usr/local/bin/" + name: filepath.Join(kubernetesBin, name)}}
	}
	return all
}

func (m Maker) addCilium(ctx context.Context, all map[string]recipe, tools v1.Layer, binaries map[string]string) error {
	files := oci.Files{}
	for inImage, program := range CiliumPrograms {
		files[inImage] = binaries[program.Name]
	}
	all["cilium"] = recipe{tag: "v" + CiliumVersion, user: oci.Root, base: []v1.Layer{tools}, files: files}
	all["cilium-operator"] = recipe{tag: "v" + CiliumVersion, user: oci.NonRoot,
		files: oci.Files{"/usr/bin/" + ciliumOperator.Name: binaries[ciliumOperator.Name]}}
	return m.AddUpstream(ctx, files, CiliumFiles)
}
