package checks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/suite"
)

// Policies passes when each of the contract's policies exists, means what the contract's does, and has each given owner.
func Policies(owners ...*unstructured.Unstructured) suite.Check {
	return func(ctx context.Context) error {
		failures := suite.Policies(ctx)
		for _, owner := range owners {
			for _, name := range slices.Sorted(maps.Keys(suite.Contract().Policies)) {
				policy := thePolicy(contract.Name(name))
				if !suite.Find(ctx, policy) {
					continue
				}
				// A manifest gets its owner from whoever applies it.
				isManifest := !kube.IsStored(policy) && len(policy.GetOwnerReferences()) == 0
				if err := OwnedBy(policy, owner); err != nil && !isManifest {
					failures = errors.Join(failures,
						suite.About("NetworkPolicy", contract.Name(name), fmt.Errorf("the NetworkPolicy %s %w", policy.GetName(), err)))
				}
			}
		}
		return failures
	}
}

func thePolicy(name contract.Name) *unstructured.Unstructured {
	return suite.Object("networking.k8s.io/v1", "NetworkPolicy", name)
}
