package platform

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// State is what stands around Config at one moment. An absent object has no content.
type State struct {
	Tenants        []unstructured.Unstructured
	TenantConfig   unstructured.Unstructured
	Initialization unstructured.Unstructured
}

// Telemetry is what the default tenant asks to have recorded.
type Telemetry struct {
	Enabled     bool
	CaptureUser bool
}

// Read fetches the State.
func Read(ctx context.Context, reader client.Reader) (State, error) {
	var tenants unstructured.UnstructuredList
	tenants.SetGroupVersionKind(DefaultTenant.Kind.GroupVersion().WithKind(DefaultTenant.Kind.Kind + "List"))
	if err := reader.List(ctx, &tenants); err != nil {
		return State{}, fmt.Errorf("list AITenants: %w", err)
	}
	tenantConfig, err := readIfPresent(ctx, reader, DefaultTenantConfig)
	if err != nil {
		return State{}, err
	}
	initialization, err := readIfPresent(ctx, reader, Initialization)
	if err != nil {
		return State{}, err
	}
	return State{Tenants: tenants.Items, TenantConfig: tenantConfig, Initialization: initialization}, nil
}

func readIfPresent(ctx context.Context, reader client.Reader, ref Ref) (unstructured.Unstructured, error) {
	object := ref.Object()
	if err := reader.Get(ctx, ref.Key(), object); err != nil {
		return unstructured.Unstructured{}, client.IgnoreNotFound(fmt.Errorf("read %s: %w", ref, err))
	}
	return *object, nil
}

// Telemetry returns the default tenant's settings. Anything but true is off.
func (s State) Telemetry() Telemetry {
	enabled, _, _ := unstructured.NestedBool(s.TenantConfig.Object, "spec", "telemetry", "enabled")
	captureUser, _, _ := unstructured.NestedBool(s.TenantConfig.Object, "spec", "telemetry", "logs", "captureUser")
	return Telemetry{Enabled: enabled, CaptureUser: captureUser}
}
