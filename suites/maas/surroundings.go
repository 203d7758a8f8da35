package maas

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
)

const (
	imitationLabel = "wireproof.dev/stand-in"
	// ourReason tells the conditions that a spec has set from those of a controller.
	ourReason = "SetByWireproof"
	// unset is the status of a condition that is to be absent.
	unset = ""
)

// input is a condition that the controller reads and a spec sets.
type input struct {
	of            ref
	conditionType string
}

// inputs are those that a spec has borrowed.
type inputs []input

// borrowInputs sets conditions True, and has them removed and Config put back when the spec ends.
// It skips the spec where their CRD is the real one.
func borrowInputs(ctx context.Context, borrowed ...input) inputs {
	GinkgoHelper()
	for _, one := range borrowed {
		needsImitation(ctx, one.of)
	}
	inputs(borrowed).mustBeOurs(ctx)
	found := borrowConfig(ctx)
	for _, one := range borrowed {
		checks.BorrowCondition(ctx, one.of.object(), one.conditionType)
		one.set(ctx, isTrue)
	}
	catchUp(ctx, found)
	return borrowed
}

func needsImitation(ctx context.Context, of ref) {
	GinkgoHelper()
	kind := of.object().GroupVersionKind()
	mapping, err := suite.Cluster().RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	suite.Must(err)
	var crd apiextensionsv1.CustomResourceDefinition
	suite.Must(suite.Cluster().Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, &crd))
	hasSchema := func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return len(version.Schema.OpenAPIV3Schema.Properties) > 0
	}
	// Applying the real CRD over an imitation can leave the label, but brings a schema.
	if crd.Labels[imitationLabel] == "" || slices.ContainsFunc(crd.Spec.Versions, hasSchema) {
		suite.NotApplicable(fmt.Sprintf("the CRD %s is the real one, so a real controller owns the status of %s", crd.Name, of))
	}
}

// mustBeOurs makes the spec inconclusive if anything else writes an input: on an imitated CRD, that can be the subject.
func (in inputs) mustBeOurs(ctx context.Context) {
	for _, one := range in {
		// An object that cannot be read shows no owner. Writing to it will say what is wrong.
		object, _ := one.of.read(ctx)
		if condition := suite.ConditionOf(object, one.conditionType); condition.Type != "" && condition.Reason != ourReason {
			suite.Must(fmt.Errorf("a controller owns the condition %s of %s, and has set it to %s",
				one.conditionType, one.of, stateOf(object, one.conditionType)))
		}
	}
}

// await is suite.Await, but inconclusive if a controller takes over an input meanwhile.
func (in inputs) await(ctx context.Context, what string, check suite.Check) {
	GinkgoHelper()
	suite.Await(ctx, what, suite.Reconciled, func(ctx context.Context) error {
		err := check(ctx)
		in.mustBeOurs(ctx)
		return err
	})
}

// set retries, since the controller writes other conditions of the same status.
func (i input) set(ctx context.Context, status string) {
	GinkgoHelper()
	suite.Must(suite.Within(ctx, suite.Exchange, func(ctx context.Context) error {
		object, err := i.of.read(ctx)
		if err != nil {
			return err
		}
		conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
		conditions = slices.DeleteFunc(conditions, func(entry any) bool {
			fields, _ := entry.(map[string]any)
			return fields["type"] == i.conditionType
		})
		if status != unset {
			conditions = append(conditions, map[string]any{
				"type": i.conditionType, "status": status, "reason": ourReason, "message": "",
				"observedGeneration": object.GetGeneration(), "lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
			})
		}
		return errors.Join(unstructured.SetNestedSlice(object.Object, conditions, "status", "conditions"), suite.Cluster().Status().Update(ctx, object))
	}))
}

// borrowTelemetry turns the default tenant's telemetry on, and has it put back when the spec ends.
func borrowTelemetry(ctx context.Context) {
	GinkgoHelper()
	checks.Borrow(ctx, tenantConfig().object(), "spec", "telemetry")
	setTelemetry(ctx, map[string]any{"enabled": true})
}

func setTelemetry(ctx context.Context, telemetry map[string]any) {
	GinkgoHelper()
	suite.Must(checks.Replace(ctx, tenantConfig().object(), "/spec/telemetry", telemetry))
}
