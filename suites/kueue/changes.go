package kueue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func mergePatch(ctx context.Context, object client.Object, patch map[string]any) error {
	encoded, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return suite.Cluster().Patch(ctx, object, client.RawPatch(types.MergePatchType, encoded))
}

// nested returns a value under a path of keys, as a merge patch needs it.
func nested(value any, path ...string) map[string]any {
	if len(path) > 1 {
		value = nested(value, path[1:]...)
	}
	return map[string]any{path[0]: value}
}

// gone passes when none of the objects exists.
func gone(objects ...*unstructured.Unstructured) suite.Check {
	return func(ctx context.Context) (misses error) {
		for _, object := range objects {
			left := object.DeepCopy()
			err := suite.Objects().Get(ctx, client.ObjectKeyFromObject(object), left)
			if err == nil {
				err = fmt.Errorf("the %s %s is still there", object.GetKind(), object.GetName())
			}
			misses = errors.Join(misses, client.IgnoreNotFound(err))
		}
		return misses
	}
}

// recreate makes objects again as they were saved, unless they exist. It waits for one that is being deleted.
func recreate(saved ...*unstructured.Unstructured) suite.Check {
	return func(ctx context.Context) (err error) {
		for _, object := range saved {
			err = errors.Join(err, suite.Within(ctx, objectsRemoved, func(ctx context.Context) error { return createAgain(ctx, object) }))
		}
		return err
	}
}

func createAgain(ctx context.Context, saved *unstructured.Unstructured) error {
	fresh := suite.Object(saved.GetAPIVersion(), saved.GetKind(), contract.Name(saved.GetNamespace()+"/"+saved.GetName()))
	if err := suite.Objects().Get(ctx, client.ObjectKeyFromObject(saved), fresh); !apierrors.IsNotFound(err) {
		if err == nil && fresh.GetDeletionTimestamp() != nil {
			return fmt.Errorf("the %s %s is still being deleted, with the finalizers %q", fresh.GetKind(), fresh.GetName(), fresh.GetFinalizers())
		}
		return err
	}
	fresh.SetLabels(saved.GetLabels())
	fresh.SetAnnotations(saved.GetAnnotations())
	fresh.SetOwnerReferences(saved.GetOwnerReferences())
	fresh.Object["spec"] = runtime.DeepCopyJSONValue(saved.Object["spec"])
	return suite.Cluster().Create(ctx, fresh)
}

// replaceSpec gives an object the spec of a copy, whatever has happened to it since.
func replaceSpec(ctx context.Context, saved *unstructured.Unstructured) error {
	patch, err := json.Marshal([]any{map[string]any{"op": "add", "path": "/spec", "value": saved.Object["spec"]}})
	if err != nil {
		return err
	}
	return suite.Cluster().Patch(ctx, saved.DeepCopy(), client.RawPatch(types.JSONPatchType, patch))
}

// setTLSProfile changes the cluster's profile for the rest of the spec.
func setTLSProfile(ctx context.Context, kind string) {
	saved := suite.Get(ctx, singleton, theAPIServer())
	willDisrupt(ctx, func(ctx context.Context) error { return replaceSpec(ctx, saved) })
	profile := map[string]any{"type": kind, strings.ToLower(kind): map[string]any{}}
	suite.Must(mergePatch(ctx, theAPIServer(), nested(profile, "spec", "tlsSecurityProfile")))
}
