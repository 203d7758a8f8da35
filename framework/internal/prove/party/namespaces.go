package party

import (
	"context"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

// StandInLabel marks a namespace or CRD that only imitates a real one.
const StandInLabel = "wireproof.dev/stand-in"

// ensureNamespace never relabels a namespace that it did not create: the labels may be what is under test.
func (s *StandIns) ensureNamespace(ctx context.Context, of *contract.Contract, name string) error {
	wanted := namespaceLabels(of, name)
	// The annotation records a contract's labels, so that one that is edited out of it can be taken off again.
	record := of.Name + ".wireproof.dev/labels"
	namespace := kube.Object("v1", "Namespace", client.ObjectKey{Name: name})
	namespace.SetLabels(labels.Merge(wanted, labels.Set{StandInLabel: "true"}))
	namespace.SetAnnotations(map[string]string{record: wanted.String()})
	if err := s.Cluster.Create(ctx, namespace); !apierrors.IsAlreadyExists(err) {
		if err == nil {
			s.remember(namespace.GetKind(), namespace)
		}
		return err
	}
	if err := s.Cluster.Get(ctx, client.ObjectKeyFromObject(namespace), namespace); err != nil {
		return err
	}
	has, recorded := namespace.GetLabels(), namespace.GetAnnotations()[record]
	switch {
	case labels.SelectorFromSet(wanted).Matches(labels.Set(has)) && (recorded == "" || recorded == wanted.String()):
		return nil
	case has[StandInLabel] == "":
		return fmt.Errorf("a stand-in needs the labels %v on the namespace %s, which exists without them", wanted, name)
	default:
		earlier, _ := labels.ConvertSelectorToLabelsMap(recorded)
		maps.DeleteFunc(has, func(key, _ string) bool { return earlier.Has(key) })
		namespace.SetLabels(labels.Merge(has, wanted))
		namespace.SetAnnotations(labels.Merge(namespace.GetAnnotations(), labels.Set{record: wanted.String()}))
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
