package party

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
)

// StandInLabel marks a namespace or CRD that only imitates a real one.
const StandInLabel = "wireproof.dev/stand-in"

// nodeSelectorAnnotation, when empty, keeps OpenShift from giving a namespace's pods the cluster's default node selector.
const nodeSelectorAnnotation = "openshift.io/node-selector"

// newNamespace is one in which wireproof chooses the nodes.
func newNamespace(name string, has labels.Set) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: has, Annotations: map[string]string{nodeSelectorAnnotation: ""}}}
}

// recordOf names the annotation that records a contract's labels, so that one that is edited out of it can be taken off again.
func recordOf(of *contract.Contract) string { return of.Name + ".wireproof.dev/labels" }

// namespace returns a stand-in's namespace as it is, or as it is to be created.
func (s *StandIns) namespace(ctx context.Context, of *contract.Contract, name string) (*corev1.Namespace, error) {
	namespace, wanted := &corev1.Namespace{}, namespaceLabels(of, name)
	if err := s.Cluster.Get(ctx, client.ObjectKey{Name: name}, namespace); !apierrors.IsNotFound(err) {
		return namespace, err
	}
	namespace = newNamespace(name, labels.Merge(wanted, labels.Set{StandInLabel: "true"}))
	namespace.Annotations[recordOf(of)] = wanted.String()
	return namespace, nil
}

// ensureNamespace never relabels a namespace that it did not create: the labels may be what is under test.
func (s *StandIns) ensureNamespace(ctx context.Context, of *contract.Contract, namespace *corev1.Namespace) error {
	if namespace.UID == "" {
		if err := s.Cluster.Make(ctx, namespace); !apierrors.IsAlreadyExists(err) {
			return err
		}
		key := client.ObjectKeyFromObject(namespace)
		*namespace = corev1.Namespace{}
		if err := s.Cluster.Get(ctx, key, namespace); err != nil {
			return err
		}
	}
	wanted, recorded := namespaceLabels(of, namespace.Name), namespace.Annotations[recordOf(of)]
	switch {
	case labels.SelectorFromSet(wanted).Matches(labels.Set(namespace.Labels)) && (recorded == "" || recorded == wanted.String()):
		return nil
	case namespace.Labels[StandInLabel] == "" || !s.Cluster.Run.Made(namespace):
		return fmt.Errorf("a stand-in needs the labels %v on the namespace %s, which exists without them", wanted, namespace.Name)
	default:
		earlier, _ := labels.ConvertSelectorToLabelsMap(recorded)
		maps.DeleteFunc(namespace.Labels, func(key, _ string) bool { return earlier.Has(key) })
		namespace.Labels = labels.Merge(namespace.Labels, wanted)
		namespace.Annotations = labels.Merge(namespace.Annotations, labels.Set{recordOf(of): wanted.String()})
		return s.Cluster.Update(ctx, namespace)
	}
}

// namespaceLabels returns the labels that all of a contract's stand-ins give a namespace.
func namespaceLabels(of *contract.Contract, name string) labels.Set {
	all := labels.Set{}
	for _, party := range of.Parties {
		if party.StandIn != nil && party.StandIn.Namespace == name {
			maps.Copy(all, party.StandIn.NamespaceLabels)
		}
	}
	return all
}

// LabelsOfNamespace has none for a namespace that cannot be read, as one that a dump lacks.
func LabelsOfNamespace(ctx context.Context, reader client.Reader, name string) map[string]string {
	var namespace corev1.Namespace
	_ = reader.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	return namespace.Labels
}
