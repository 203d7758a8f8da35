// Package conditions holds the status conditions of objects to those of a contract.
package conditions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

// Moment holds the objects that one check has read, so that an object's conditions are judged from one state of it.
type Moment map[corev1.ObjectReference]*unstructured.Unstructured

// ObjectOf returns a condition's object, and reads it only the first time.
func (m Moment) ObjectOf(ctx context.Context, reader client.Reader, condition contract.Condition) (*unstructured.Unstructured, error) {
	key := condition.Name.Key()
	reference := corev1.ObjectReference{APIVersion: condition.APIVersion, Kind: condition.Kind, Namespace: key.Namespace, Name: key.Name}
	if m[reference] == nil {
		object := kube.Object(condition.APIVersion, condition.Kind, key)
		if err := reader.Get(ctx, key, object); err != nil {
			return nil, err
		}
		m[reference] = object
	}
	return m[reference], nil
}

// Has says how an object's condition differs from the wanted one. A stale observedGeneration is refused.
// If the type is repeated, clients differ on which one they read, so each must be as wanted.
func Has(object *unstructured.Unstructured, wanted contract.Condition) error {
	var others []string
	var ofType []metav1.Condition
	for _, condition := range kube.Conditions(object) {
		if condition.Type == wanted.Type {
			ofType = append(ofType, condition)
		} else {
			others = append(others, fmt.Sprintf("%s=%s", condition.Type, condition.Status))
		}
	}
	if len(ofType) == 0 {
		return fmt.Errorf("%s has no condition %s%s", kube.Describe(object), wanted.Type, prose.Prefixed(", only ", strings.Join(others, ", ")))
	}
	for _, got := range slices.Backward(ofType) {
		difference := differenceOf(object, got, wanted)
		switch {
		case difference == "":
		case len(ofType) == 1:
			return fmt.Errorf("%s has %s", kube.Describe(object), difference)
		default:
			age := "an earlier"
			if !slices.ContainsFunc(ofType, func(other metav1.Condition) bool { return got.LastTransitionTime.Before(&other.LastTransitionTime) }) {
				age = "the later"
			}
			return fmt.Errorf("%s has %d %s conditions, and %s one is %s", kube.Describe(object), len(ofType), wanted.Type, age, difference)
		}
	}
	return nil
}

func differenceOf(object *unstructured.Unstructured, got metav1.Condition, wanted contract.Condition) string {
	if string(got.Status) != wanted.Status || (wanted.Reason != "" && got.Reason != wanted.Reason) {
		expected := wanted.Status + prose.Prefixed("/", wanted.Reason)
		return fmt.Sprintf("%s %s/%s (%q), expected %s", got.Type, got.Status, got.Reason, safe.Value(got.Message), expected)
	}
	if observed, stale := kube.StaleGeneration(object, got); stale {
		return fmt.Sprintf("%s for generation %d, but is at generation %d", got.Type, observed, object.GetGeneration())
	}
	return ""
}
