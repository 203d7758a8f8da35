package addons

import (
	"bytes"
	"context"
	"errors"
	"text/template"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/manifests"
)

// Addon is one embedded manifest, with the values of its template.
type Addon struct {
	file   string
	values map[string]any
	// crds is a folder of CRDs that go in first.
	crds string
}

// MonitoringAPIs are the CRDs of Prometheus's operator, for the monitors that a subject ships.
func MonitoringAPIs() Addon { return Addon{file: "monitoring-apis.yaml"} }

// OpenShiftAPIs are the CRDs by which an operator recognises OpenShift.
func OpenShiftAPIs() Addon { return Addon{file: "openshift-apis.yaml"} }

// OpenShiftDNS is the cluster's DNS, with a Service in each family.
func OpenShiftDNS(image string, stack netpol.Stack) Addon {
	values := map[string]any{"Image": image, "Address": openShiftResolver(stack), "DualStack": stack == netpol.DualStack}
	return Addon{file: "openshift-dns.yaml", values: values}
}

// NodeCache answers DNS on every node, and asks kube-dns.
func NodeCache(image string) Addon {
	return Addon{file: "node-local-dns.yaml", values: map[string]any{"Image": image, "Address": NodeCacheAddress}}
}

// APIServerAt makes the Service default/kubernetes lead to port 443 of an address.
func APIServerAt(address string) Addon {
	return Addon{file: "api-server-outside.yaml", values: map[string]any{"Address": address}}
}

// Konnectivity carries the API server's calls into the cluster. Its server runs on the control-plane node, at the given address.
func Konnectivity(serverImage, agentImage, controlPlane string) Addon {
	values := map[string]any{"ServerImage": serverImage, "AgentImage": agentImage, "ControlPlane": controlPlane}
	return Addon{file: "konnectivity.yaml", values: values}
}

// KubeRouter enforces policies on every node.
func KubeRouter(image string) Addon {
	return Addon{file: "kube-router.yaml", values: map[string]any{"Image": image}}
}

// NodeAgents runs the agent on every node.
func NodeAgents(image string) Addon {
	return Addon{file: "node-agents.yaml", values: map[string]any{"Image": image}}
}

// CertManager is cert-manager's CRDs and controllers.
func CertManager(image, crds string) Addon {
	return Addon{file: "cert-manager.yaml", values: map[string]any{"Image": image}, crds: crds}
}

// Expand fills in the template of an embedded file.
func Expand(file string, values any) ([]byte, error) {
	parsed, err := template.ParseFS(manifests.Files, file)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = parsed.Option("missingkey=error").Execute(&text, values)
	return text.Bytes(), err
}

// Objects returns what the addon consists of, but for its folder of CRDs.
func (a Addon) Objects() (kube.Objects, error) {
	text, err := Expand("platform/"+a.file, a.values)
	if err != nil {
		return nil, err
	}
	return kube.Decode(text)
}

const digestAnnotation = "wireproof.dev/digest"

// missingCRDs leaves out those that a kept cluster has, since applying a large one is slow even when nothing changes.
func (a Addon) missingCRDs(ctx context.Context, cluster *kube.Cluster) (missing kube.Objects, err error) {
	if a.crds == "" {
		return nil, nil
	}
	crds, err := render.Path(a.crds, render.Options{Flat: true})
	if err != nil {
		return nil, err
	}
	for _, crd := range render.Plain(crds.Objects) {
		digest, present := cache.Key(crd.Object), &metav1.PartialObjectMetadata{}
		present.SetGroupVersionKind(crd.GroupVersionKind())
		if cluster.Get(ctx, client.ObjectKeyFromObject(crd), present) != nil || present.Annotations[digestAnnotation] != digest {
			err = errors.Join(err, unstructured.SetNestedField(crd.Object, digest, "metadata", "annotations", digestAnnotation))
			missing = append(missing, crd)
		}
	}
	return missing, err
}

// Install applies an addon, and waits until its workloads are ready.
func (a Addon) Install(ctx context.Context, cluster *kube.Cluster) error {
	objects, err := a.Objects()
	crds, crdsErr := a.missingCRDs(ctx, cluster)
	if err = errors.Join(err, crdsErr); err != nil {
		return err
	}
	return install(ctx, cluster, append(objects, crds...))
}

func install(ctx context.Context, cluster *kube.Cluster, objects kube.Objects) error {
	if err := cluster.Install(ctx, objects...); err != nil {
		return err
	}
	for _, object := range objects {
		if kind := object.GetKind(); kind != "Deployment" && kind != "DaemonSet" {
			continue
		}
		if err := awaitWorkload(ctx, cluster, object); err != nil {
			return err
		}
	}
	return nil
}

// AwaitKubeDNS waits for the CoreDNS that kubeadm installs.
func AwaitKubeDNS(ctx context.Context, cluster *kube.Cluster) error {
	return awaitWorkload(ctx, cluster, kube.Object("apps/v1", "Deployment", client.ObjectKey{Namespace: "kube-system", Name: "coredns"}))
}

func awaitWorkload(ctx context.Context, cluster *kube.Cluster, workload *unstructured.Unstructured) error {
	return cluster.AwaitPlatform(ctx, workload.GetNamespace(), func(ctx context.Context) error {
		return kube.ReadyOnANode(ctx, cluster, workload)
	})
}
