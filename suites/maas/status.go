package maas

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Types and statuses of conditions.
const (
	ready          = "Ready"
	tenantsHealthy = "TenantsHealthy"
	degraded       = "Degraded"

	isTrue  = "True"
	isFalse = "False"
)

// splitConditions returns the condition of one type, or nil, and the others as they are.
func splitConditions(object *unstructured.Unstructured, conditionType string) (found map[string]any, others []any) {
	all, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	others = slices.DeleteFunc(all, func(entry any) bool {
		condition, _ := entry.(map[string]any)
		if condition["type"] == conditionType {
			found = condition
		}
		return condition["type"] == conditionType
	})
	return found, others
}

func conditionOf(object *unstructured.Unstructured, conditionType string) map[string]any {
	found, _ := splitConditions(object, conditionType)
	return found
}

// stateOf returns a condition as STATUS/REASON.
func stateOf(object *unstructured.Unstructured, conditionType string) string {
	condition := conditionOf(object, conditionType)
	if condition == nil {
		return "absent"
	}
	return fmt.Sprintf("%v/%v", condition["status"], condition["reason"])
}

func observed(conditionType string) func(*unstructured.Unstructured) error {
	return func(object *unstructured.Unstructured) error {
		generation, carried := conditionOf(object, conditionType)["observedGeneration"]
		if !carried {
			return fmt.Errorf("has no condition %s with an observedGeneration", conditionType)
		}
		if generation != object.GetGeneration() {
			return fmt.Errorf("has %s for generation %v, but is at generation %d", conditionType, generation, object.GetGeneration())
		}
		return nil
	}
}

func phaseOf(object *unstructured.Unstructured) string {
	phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
	return phase
}

// degradedIs takes either sign of it, since the CRD does not say which M-CON-3 means.
func degradedIs(wanted bool) func(*unstructured.Unstructured) error {
	return func(object *unstructured.Unstructured) error {
		if got := phaseOf(object) == degraded || conditionOf(object, degraded)["status"] == isTrue; got != wanted {
			return fmt.Errorf("has the phase %q, and its condition Degraded is %s", phaseOf(object), stateOf(object, degraded))
		}
		return nil
	}
}

func phaseDegradedIs(wanted bool) func(*unstructured.Unstructured) error {
	return func(object *unstructured.Unstructured) error {
		if (phaseOf(object) == degraded) != wanted {
			return fmt.Errorf("has the phase %q", phaseOf(object))
		}
		return nil
	}
}
