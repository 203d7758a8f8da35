package platform

import (
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// IsTrue reports whether the object has a condition of this type with status True.
func IsTrue(object unstructured.Unstructured, conditionType string) bool {
	_, condition := findCondition(object, conditionType)
	return condition["status"] == string(metav1.ConditionTrue)
}

// SetCondition adds or replaces one condition. The others have other writers, so they are
// not decoded and stay exactly as they are.
func SetCondition(object *unstructured.Unstructured, condition metav1.Condition, now time.Time) error {
	conditions, current := findCondition(*object, condition.Type)
	if current == nil {
		current = map[string]any{}
		conditions = append(conditions, current)
	}
	if current["status"] != string(condition.Status) {
		current["lastTransitionTime"] = now.UTC().Format(time.RFC3339)
	}
	maps.Copy(current, map[string]any{
		"type":               condition.Type,
		"status":             string(condition.Status),
		"reason":             condition.Reason,
		"message":            condition.Message,
		"observedGeneration": object.GetGeneration(),
	})
	return unstructured.SetNestedSlice(object.Object, conditions, "status", "conditions")
}

// findCondition returns a copy of all conditions and, within it, the one of this type or nil.
func findCondition(object unstructured.Unstructured, conditionType string) (all []any, found map[string]any) {
	all, _, _ = unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, entry := range all {
		if condition, ok := entry.(map[string]any); ok && condition["type"] == conditionType {
			return all, condition
		}
	}
	return all, nil
}
