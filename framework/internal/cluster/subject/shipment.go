package subject

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/render"
)

// shipment is all of a choice's manifests, rendered.
type shipment struct {
	objects []render.Object
	digests []string
	// hasChart is set when the objects may depend on the cluster.
	hasChart bool
	// unanswered has an entry for each path.
	unanswered map[string]render.Unanswered
}

// add lets each object replace an earlier one of its name.
func (s *shipment) add(objects ...render.Object) {
	added := render.Plain(objects)
	s.objects = slices.DeleteFunc(s.objects, func(earlier render.Object) bool {
		return slices.ContainsFunc(added, sameAs(earlier.Unstructured))
	})
	s.objects = append(s.objects, objects...)
}

func (c Choice) render(of *contract.Contract, target render.Target) (*shipment, error) {
	target.MoreAPIVersions = append(slices.Clone(target.MoreAPIVersions), "monitoring.coreos.com/v1", "monitoring.coreos.com/v1/ServiceMonitor")
	if of.Install.CertManager {
		for _, kind := range []string{"", "/Certificate", "/Issuer", "/ClusterIssuer"} {
			target.MoreAPIVersions = append(target.MoreAPIVersions, certManager+"/v1"+kind)
		}
	}
	all := &shipment{unanswered: map[string]render.Unanswered{}}
	for _, path := range c.Manifests {
		options, format := c.Options, render.FormatOf(path)
		options.Target, options.Namespace = target, defaultNamespace(of, format)
		rendering, err := render.Path(path, options)
		if err != nil {
			return nil, err
		}
		all.add(rendering.Objects...)
		all.unanswered[path] = rendering.Unanswered
		all.digests, all.hasChart = append(all.digests, rendering.Digest), all.hasChart || format == render.Chart
	}
	return all, nil
}

// defaultNamespace is the stated one, else the operator's, else that of the first restricted party that is a workload.
func defaultNamespace(of *contract.Contract, format render.Format) string {
	if of.Install.AsKubectl && format == render.Manifests {
		return cmp.Or(of.Install.Namespace, "default")
	}
	namespace := cmp.Or(of.Install.Namespace, of.Install.Operator.Key().Namespace)
	for _, name := range of.RestrictedParties() {
		namespace = cmp.Or(namespace, of.Parties[name].Workload().Key().Namespace)
	}
	if format == render.Bundle {
		return namespace
	}
	return cmp.Or(namespace, "default")
}

func sameAs(object *unstructured.Unstructured) func(*unstructured.Unstructured) bool {
	return func(other *unstructured.Unstructured) bool {
		return other.GetName() == object.GetName() && other.GetNamespace() == object.GetNamespace() &&
			other.GroupVersionKind().GroupKind() == object.GroupVersionKind().GroupKind()
	}
}

// take makes copies of a shipment's objects the ones to install.
func (p *Prepared) take(shipped *shipment) {
	p.Manifests, p.Hooks, p.Kept, p.Files = nil, nil, nil, map[string]string{}
	for _, object := range shipped.objects {
		p.Files[kube.Describe(object.Unstructured)] = object.File
		if object.IsHook {
			p.Hooks = append(p.Hooks, object.DeepCopy())
		} else {
			p.Manifests = append(p.Manifests, object.DeepCopy())
		}
		if object.IsKept {
			p.Kept = append(p.Kept, kube.Object(object.GetAPIVersion(), object.GetKind(), client.ObjectKeyFromObject(object)))
		}
	}
}
