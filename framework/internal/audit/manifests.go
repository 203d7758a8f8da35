package audit

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// whatTheOperatorMakes says what manifests lack, if they have a suite's operator or its custom resource, and none of its operands.
func whatTheOperatorMakes(ctx context.Context, objects *dump.Dump, suite *subject.Suite) string {
	of := suite.Contract
	operands := slices.DeleteFunc(of.RestrictedParties(), func(name string) bool {
		return of.Parties[name].Workload() == "" || of.Parties[name].Workload() == of.Install.Operator
	})
	if len(operands) == 0 || !objects.IsManifests() || hasAny(ctx, objects, of, operands) {
		return ""
	}
	isManifest := func(key client.ObjectKey, object client.Object) bool {
		return objects.Get(ctx, key, object) == nil && !kube.IsStored(object)
	}
	hasResource := slices.ContainsFunc(of.Install.Resources, func(fields map[string]any) bool {
		resource := &unstructured.Unstructured{Object: fields}
		key := client.ObjectKeyFromObject(resource)
		return isManifest(key, kube.Object(resource.GetAPIVersion(), resource.GetKind(), key))
	})
	if !hasResource && !isManifest(of.Install.Operator.Key(), &appsv1.Deployment{}) {
		return ""
	}
	first := workload.Of(of.Parties[operands[0]])
	return fmt.Sprintf("the operator makes the %s %s, and all that goes with it, when it runs", first.Kind, first.Key.Name)
}

// workloadsOf returns those of some parties.
func workloadsOf(of *contract.Contract, parties []string) (keys []types.NamespacedName) {
	for _, name := range parties {
		if named := of.Parties[name].Workload(); named != "" {
			keys = append(keys, named.Key())
		}
	}
	return keys
}

// hasAny reports whether a dump has the workload of one of some parties, or its pods.
func hasAny(ctx context.Context, objects *dump.Dump, of *contract.Contract, parties []string) bool {
	return slices.ContainsFunc(workloadsOf(of, parties), func(key types.NamespacedName) bool {
		kinds, _ := workloadKinds(ctx, objects, key.Namespace)
		return len(kinds[key.Name]) > 0
	})
}
