// Package gather saves what is needed to debug a run once its cluster is gone, in must-gather layout.
package gather

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/report"
)

// atOnce is how many requests the API server gets at a time.
const atOnce = 8

var (
	namespacedKinds = []string{
		"Pod.v1.", "Service.v1.", "ConfigMap.v1.", "Secret.v1.", "Event.v1.", "Deployment.v1.apps", "DaemonSet.v1.apps", "StatefulSet.v1.apps",
		"ReplicaSet.v1.apps", "EndpointSlice.v1.discovery.k8s.io", "NetworkPolicy.v1.networking.k8s.io", "CiliumNetworkPolicy.v2.cilium.io",
		"Certificate.v1.cert-manager.io", "ServiceMonitor.v1.monitoring.coreos.com",
	}
	clusterKinds = []string{
		"Namespace.v1.", "Node.v1.", "APIService.v1.apiregistration.k8s.io",
		"MutatingWebhookConfiguration.v1.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.v1.admissionregistration.k8s.io",
	}
)

// Folder is the root of a must-gather.
type Folder string

// Write saves one file, with keys and tokens taken out.
func (f Folder) Write(name, content string) error {
	file := filepath.Join(string(f), name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(report.Redact(content)), 0o644)
}

// Cluster saves the objects, events and logs of some namespaces, and the cluster-scoped objects of further kinds.
// It saves all that it can, and returns what it could not.
func (f Folder) Cluster(ctx context.Context, cluster *kube.Cluster, namespaces []string, further []schema.GroupVersionKind) error {
	parts := []func() error{func() error { return f.Write("timestamp", time.Now().UTC().String()+"\n") }}
	for kind := range sets.New(append(parseKinds(clusterKinds), further...)...) {
		parts = append(parts, func() error { return f.clusterScoped(ctx, cluster, kind) })
	}
	for _, namespace := range sets.List(sets.New(namespaces...)) {
		parts = append(parts, func() error { return f.logs(ctx, cluster, namespace) })
		for _, kind := range parseKinds(namespacedKinds) {
			parts = append(parts, func() error { return f.namespaced(ctx, cluster, kind, namespace) })
		}
	}
	errs := make([]error, len(parts))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, part := range parts {
		group.Go(func() error { errs[i] = part(); return nil })
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}

func (f Folder) clusterScoped(ctx context.Context, cluster *kube.Cluster, kind schema.GroupVersionKind) error {
	objects, folder, err := list(ctx, cluster, kind, "")
	err = ignoreUnseen(err)
	for _, object := range objects.Items {
		err = errors.Join(err, f.save(filepath.Join("cluster-scoped-resources", folder, object.GetName()), &object))
	}
	return err
}

func (f Folder) namespaced(ctx context.Context, cluster *kube.Cluster, kind schema.GroupVersionKind, namespace string) error {
	objects, file, err := list(ctx, cluster, kind, namespace)
	if err != nil {
		return ignoreUnseen(err)
	}
	return f.save(filepath.Join("namespaces", namespace, file), objects)
}

// ignoreUnseen drops the error of a kind that is not served, or that the run has no right to: a dump need not hold every kind.
func ignoreUnseen(err error) error {
	if apierrors.IsForbidden(err) || kube.IsOutOfReach(err) {
		return nil
	}
	return kube.IgnoreAbsent(err)
}

func parseKinds(names []string) []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	for _, name := range names {
		parts := strings.SplitN(name, ".", 3)
		kinds = append(kinds, schema.GroupVersionKind{Kind: parts[0], Version: parts[1], Group: parts[2]})
	}
	return kinds
}

// list also returns GROUP/PLURAL, the kind's place in the layout.
func list(ctx context.Context, cluster *kube.Cluster, kind schema.GroupVersionKind, namespace string) (*unstructured.UnstructuredList, string, error) {
	objects := &unstructured.UnstructuredList{}
	objects.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	mapping, err := cluster.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return objects, "", err
	}
	err = cluster.List(ctx, objects, client.InNamespace(namespace))
	for i := range objects.Items {
		if objects.Items[i].SetManagedFields(nil); kind.Kind == "Secret" {
			elide(&objects.Items[i])
		}
	}
	return objects, filepath.Join(cmp.Or(kind.Group, "core"), mapping.Resource.Resource), err
}

// elide keeps a Secret's certificates. Of every other value it keeps the length, as must-gather does.
func elide(secret *unstructured.Unstructured) {
	annotations := secret.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	delete(annotations, "openshift.io/token-secret.value")
	secret.SetAnnotations(annotations)
	data, _ := secret.Object["data"].(map[string]any)
	for key, value := range data {
		if key != corev1.TLSCertKey && key != "ca.crt" && key != "service-ca.crt" {
			data[key] = []byte(strconv.Itoa(len(strings.TrimRight(fmt.Sprint(value), "="))*3/4) + " bytes long")
		}
	}
}

func (f Folder) save(name string, object any) error {
	content, err := yaml.Marshal(object)
	return errors.Join(err, f.Write(name+".yaml", string(content)))
}
