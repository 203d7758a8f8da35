// Package gather saves what is needed to debug a run once its cluster is gone, in must-gather layout.
package gather

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

// atOnce is how many requests the API server gets at a time.
const atOnce = 8

var usualKinds = []string{
	"Namespace.v1.", "Node.v1.", "Pod.v1.", "Service.v1.", "ConfigMap.v1.", "Secret.v1.", "Event.v1.",
	"Deployment.v1.apps", "DaemonSet.v1.apps", "StatefulSet.v1.apps", "ReplicaSet.v1.apps",
	"EndpointSlice.v1.discovery.k8s.io",
	"Certificate.v1.cert-manager.io", "ServiceMonitor.v1.monitoring.coreos.com", "APIService.v1.apiregistration.k8s.io",
	"MutatingWebhookConfiguration.v1.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.v1.admissionregistration.k8s.io",
}

const whatIsLeftOut = `These objects have only the fields that are known to hold no secret. Left out are logs, messages, commands, arguments,
the values of env and of ConfigMaps, most annotations, and most of each custom resource. --include-values saves them too.
`

// Folder is the root of a must-gather.
type Folder string

// Write saves one file, which only its owner can read.
func (f Folder) Write(name, content string) error {
	file := filepath.Join(string(f), name)
	// The folder above holds the reports, which others may read.
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o755); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(content), 0o600)
}

// Cluster saves the objects of some namespaces, with those of further kinds, and their logs if the user asked for values.
// It saves all that it can, and returns what it could not.
func (f Folder) Cluster(ctx context.Context, cluster *kube.Cluster, namespaces []string, further []schema.GroupVersionKind) error {
	parts := []func() error{func() error { return f.Write("timestamp", time.Now().UTC().String()+"\n") }}
	namespaces = sets.List(sets.New(namespaces...))
	var usual []schema.GroupVersionKind
	for _, name := range usualKinds {
		kind, _ := schema.ParseKindArg(name)
		usual = append(usual, *kind)
	}
	// All versions of a kind have one file, so the first that is served is saved.
	saved := map[schema.GroupKind]bool{}
	for _, kind := range slices.Concat(usual, policyKinds(), further) {
		if saved[kind.GroupKind()] {
			continue
		}
		mapping, err := cluster.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		saved[kind.GroupKind()] = err == nil
		switch {
		case err != nil:
			parts = append(parts, func() error { return ignoreUngatherable(err) })
		case mapping.Scope.Name() == meta.RESTScopeNameRoot:
			parts = append(parts, func() error { return f.objects(ctx, cluster, mapping, "") })
		default:
			for _, namespace := range namespaces {
				parts = append(parts, func() error { return f.objects(ctx, cluster, mapping, namespace) })
			}
		}
	}
	if safe.ValuesIncluded() {
		for _, namespace := range namespaces {
			parts = append(parts, func() error { return f.logs(ctx, cluster, namespace) })
		}
	} else {
		parts = append(parts, func() error { return f.Write("left-out.txt", whatIsLeftOut) })
	}
	errs := make([]error, len(parts))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, part := range parts {
		group.Go(func() error { errs[i] = part(); return nil })
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}

// objects saves a namespace's objects of a kind in one file. With no namespace, each object has its own.
func (f Folder) objects(ctx context.Context, cluster *kube.Cluster, kind *meta.RESTMapping, namespace string) (err error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersionKind.GroupVersion().WithKind(kind.GroupVersionKind.Kind + "List"))
	if err := cluster.List(ctx, list, client.InNamespace(namespace)); err != nil {
		return ignoreUngatherable(err)
	}
	for i := range list.Items {
		reduce(&list.Items[i])
	}
	place := filepath.Join(cmp.Or(kind.Resource.Group, "core"), kind.Resource.Resource)
	if kind.Scope.Name() != meta.RESTScopeNameRoot {
		return f.save(filepath.Join("namespaces", namespace, place), list)
	}
	for _, object := range list.Items {
		err = errors.Join(err, f.save(filepath.Join("cluster-scoped-resources", place, object.GetName()), &object))
	}
	return err
}

// ignoreUngatherable drops the error of a kind that is not served, or that the run has no right to: a dump need not hold every kind.
func ignoreUngatherable(err error) error {
	if apierrors.IsForbidden(err) || kube.IsOutOfReach(err) {
		return nil
	}
	return kube.IgnoreAbsent(err)
}

// policyKinds are all that a run reads. Without one, an audit of the folder would find closed what it opens.
func policyKinds() (kinds []schema.GroupVersionKind) {
	for _, kind := range netpol.Kinds() {
		for _, version := range kind.Versions {
			kinds = append(kinds, kind.WithVersion(version))
		}
	}
	return kinds
}

func (f Folder) save(name string, object any) error {
	content, err := yaml.Marshal(object)
	return errors.Join(err, f.Write(name+".yaml", string(content)))
}
