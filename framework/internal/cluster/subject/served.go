package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// served says why the API server cannot yet use the webhooks, APIServices and certificates among some objects.
// A pod is often ready before its CA is injected, its webhook listens, or kube-proxy leads its Service there.
func served(ctx context.Context, caller apicall.Caller, objects kube.Objects) error {
	for _, object := range ofKinds(objects, "Certificate") {
		if object.GroupVersionKind().Group != certManager {
			continue
		}
		certificate := object.DeepCopy()
		if err := caller.Cluster.Get(ctx, client.ObjectKeyFromObject(object), certificate); err != nil {
			return err
		}
		if !meta.IsStatusConditionTrue(kube.Conditions(certificate), "Ready") {
			return fmt.Errorf("%s is not Ready", kube.Describe(object))
		}
	}
	hooks, err := apihook.All(ctx, caller.Cluster)
	if err != nil {
		return err
	}
	calls, err := caller.Plan(slices.DeleteFunc(hooks, func(hook apihook.Hook) bool {
		return hook.Service.Name == "" || !slices.ContainsFunc(objects, sameAs(registrationOf(hook)))
	}))
	for i, outcome := range caller.ThroughServices(ctx, calls) {
		if apicall.IsFailure(outcome) {
			err = errors.Join(err, fmt.Errorf("%s does not answer: %w", calls[i], outcome))
		}
	}
	return err
}

// registrationOf names the object that holds a hook.
func registrationOf(hook apihook.Hook) *unstructured.Unstructured {
	group := cmp.Or(map[string]string{"APIService": "apiregistration", crdKind: "apiextensions"}[hook.Kind], "admissionregistration")
	return kube.Object(group+".k8s.io/v1", hook.Kind, client.ObjectKey{Name: hook.Name})
}
