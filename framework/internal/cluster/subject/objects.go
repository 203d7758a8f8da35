package subject

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

const (
	crdKind       = "CustomResourceDefinition"
	namespaceKind = "Namespace"
)

var admissionKinds = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}

func where(objects kube.Objects, keep func(*unstructured.Unstructured) bool) kube.Objects {
	return slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool { return !keep(object) })
}

func ofKinds(objects kube.Objects, kinds ...string) kube.Objects {
	return where(objects, func(object *unstructured.Unstructured) bool { return slices.Contains(kinds, object.GetKind()) })
}

func without(objects, others kube.Objects) kube.Objects {
	return where(objects, func(object *unstructured.Unstructured) bool { return !slices.ContainsFunc(others, sameAs(object)) })
}

func namespacesOf(objects kube.Objects) (names []string) {
	for _, object := range objects {
		names = append(names, object.GetNamespace())
	}
	return distinct(names)
}

func namespaceObject(name string) *unstructured.Unstructured {
	return kube.Object("v1", namespaceKind, client.ObjectKey{Name: name})
}

// Namespaces returns the Namespace objects of the manifests, and a bare one for each other that they put something in.
func (p Prepared) Namespaces() kube.Objects {
	shipped := ofKinds(p.Manifests, namespaceKind)
	var needed kube.Objects
	for _, name := range namespacesOf(slices.Concat(p.Manifests, p.Hooks, p.Resources)) {
		needed = append(needed, namespaceObject(name))
	}
	return append(shipped, without(needed, shipped)...)
}

// HasAdmissionWebhooks reports whether the subject has a say in what is created in the cluster.
func (p Prepared) HasAdmissionWebhooks() bool {
	return len(ofKinds(p.Manifests, admissionKinds...)) > 0
}

// ownResources are the objects of the manifests whose CRDs come with them.
func (p Prepared) ownResources() kube.Objects {
	groups := groupsDefinedIn(p.Manifests)
	return where(p.Manifests, func(object *unstructured.Unstructured) bool {
		return slices.Contains(groups, object.GroupVersionKind().Group)
	})
}

// runsIn lists the namespaces of the workloads.
func (p Prepared) runsIn() []string {
	return namespacesOf(where(slices.Concat(p.Manifests, p.Hooks), kube.IsWorkload))
}
