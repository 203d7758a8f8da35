package workload

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// kind is a kind of workload, with kubectl's short name for it.
type kind struct{ name, short, apiVersion string }

var kinds = []kind{
	{"Pod", "po", "v1"},
	{"Deployment", "deploy", "apps/v1"},
	{"DaemonSet", "ds", "apps/v1"},
	{"StatefulSet", "sts", "apps/v1"},
	{"ReplicaSet", "rs", "apps/v1"},
	{"ReplicationController", "rc", "v1"},
	{"Job", "job", "batch/v1"},
	{"CronJob", "cj", "batch/v1"},
	{"DeploymentConfig", "dc", "apps.openshift.io/v1"},
	{"Rollout", "ro", "argoproj.io/v1alpha1"},
}

// PartyKinds are the kinds of workload that keep a number of pods running.
var PartyKinds = []string{"Deployment", "DaemonSet", "StatefulSet"}

// Kind returns the kind that kubectl means by a word such as "deploy", "deployments" or "deployment.apps", or "".
func Kind(word string) string { return kindOf(word).name }

func kindOf(word string) kind {
	word, _, _ = strings.Cut(strings.ToLower(word), ".")
	for _, k := range kinds {
		if name := strings.ToLower(k.name); slices.Contains([]string{name, name + "s", k.short}, word) {
			return k
		}
	}
	return kind{}
}

// empty returns an object of the kind or, with the suffix "List", a list. It is typed if client-go has the type.
func (k kind) empty(suffix string) runtime.Object {
	gvk := schema.FromAPIVersionAndKind(k.apiVersion, k.name+suffix)
	if typed, err := scheme.Scheme.New(gvk); err == nil {
		return typed
	}
	return &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": k.apiVersion, "kind": gvk.Kind}}
}

// List returns the pods and workloads of a namespace, or of all, pods first. Given some kinds, it reads only those.
// It returns a *kube.NotCollectedError only if no kind was collected there.
func List(ctx context.Context, reader client.Reader, namespace string, only ...string) ([]*Workload, error) {
	var workloads []*Workload
	var missing error
	collected := false
	for _, k := range kinds {
		if len(only) > 0 && !slices.Contains(only, k.name) {
			continue
		}
		found, err := k.list(ctx, reader, namespace)
		switch {
		case kube.IsNotCollected(err):
			missing = cmp.Or(missing, err)
		case meta.IsNoMatchError(err):
		case err != nil:
			return nil, err
		default:
			workloads, collected = append(workloads, found...), true
		}
	}
	if !collected {
		return nil, missing
	}
	return workloads, nil
}

// WithGone adds to the workloads of a namespace, or of all, the Jobs and pods among some objects that are there no longer.
func WithGone(workloads []*Workload, objects kube.Objects, namespace string) []*Workload {
	for _, object := range objects {
		ref := Ref{object.GetKind(), client.ObjectKeyFromObject(object)}
		if !kube.IsWorkload(object) || slices.Contains(PartyKinds, ref.Kind) || namespace != "" && ref.Key.Namespace != namespace ||
			slices.ContainsFunc(workloads, func(w *Workload) bool { return w.Ref() == ref }) {
			continue
		}
		typed := kindOf(ref.Kind).empty("").(client.Object)
		// The API server would refuse one that does not convert.
		if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) == nil {
			workloads = append(workloads, newWorkload(ref.Kind, typed))
		}
	}
	return workloads
}

// list reads a page at a time, since a whole pod is many times the size of what is kept of it.
func (k kind) list(ctx context.Context, reader client.Reader, namespace string) ([]*Workload, error) {
	const pageSize = 2000
	var workloads []*Workload
	for next := ""; ; {
		page := k.empty("List").(client.ObjectList)
		if err := reader.List(ctx, page, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
			return nil, err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			if untyped, is := item.(*unstructured.Unstructured); is {
				item = &custom{}
				if err := runtime.DefaultUnstructuredConverter.FromUnstructured(untyped.Object, item); err != nil {
					return err
				}
			}
			workloads = append(workloads, newWorkload(k.name, item.(client.Object)))
			return nil
		})
		if next = page.GetContinue(); next == "" || err != nil {
			return workloads, err
		}
	}
}
