package addons

import (
	"context"
	"fmt"
	"net/netip"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
)

// In these Corefiles "rewrite" adds who asked, and "fallthrough" shows the upstream each search. Nothing is cached, so it sees every pod ask.
const (
	clusterCorefile = `.:%d {
    errors
    health
    ready
    prometheus :9153
    rewrite edns0 subnet append 32 128
    kubernetes cluster.local in-addr.arpa ip6.arpa {
        pods insecure
        fallthrough
    }
    forward . %s {
        prefer_udp
    }
}
`
	nodeCacheCorefile = `.:53 {
    bind %[1]s
    errors
    health %[1]s:9253
    rewrite edns0 subnet append 32 128
    forward . 10.96.0.10 {
        force_tcp
    }
}
`
)

// resolver is a workload of CoreDNS. Its first volume is the ConfigMap of the same name.
type resolver struct {
	kind, namespace, name string
	corefile              string
}

func (l Layout) resolvers(upstream netip.AddrPort) []resolver {
	if l.Platform == platform.OpenShift {
		return []resolver{{"DaemonSet", "openshift-dns", "dns-default", fmt.Sprintf(clusterCorefile, 5353, upstream)}}
	}
	all := []resolver{{"Deployment", "kube-system", "coredns", fmt.Sprintf(clusterCorefile, platform.DNSPort, upstream)}}
	if l.CachesDNSOnNodes() {
		all = append(all, resolver{"DaemonSet", "kube-system", "node-local-dns", fmt.Sprintf(nodeCacheCorefile, NodeCacheAddress)})
	}
	return all
}

// ForwardDNS has the cluster's DNS pass what it does not know to one upstream or, given none, do as it did when it was installed.
func (l Layout) ForwardDNS(ctx context.Context, cluster *kube.Cluster, upstream netip.AddrPort) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, one := range l.resolvers(upstream) {
		group.Go(func() error {
			config := kube.Object("v1", "ConfigMap", client.ObjectKey{Namespace: one.namespace, Name: one.name + "-wireproof"})
			config.Object["data"] = map[string]any{"Corefile": one.corefile}
			if !upstream.IsValid() {
				return one.mount(ctx, cluster, one.name)
			}
			if err := cluster.Install(ctx, config); err != nil {
				return err
			}
			return one.mount(ctx, cluster, config.GetName())
		})
	}
	return group.Wait()
}

// mount rolls the pods over to another ConfigMap.
func (r resolver) mount(ctx context.Context, cluster *kube.Cluster, config string) error {
	workload := kube.Object("apps/v1", r.kind, client.ObjectKey{Namespace: r.namespace, Name: r.name})
	patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/template/spec/volumes/0/configMap/name", "value": %q}]`, config)
	if err := cluster.Patch(ctx, workload, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return err
	}
	return awaitWorkload(ctx, cluster, workload)
}
