package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// Policies passes when each of the contract's policies exists and means what the contract's does.
func Policies(ctx context.Context) error {
	var misses, unread error
	expected := Contract().Policies
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		var policy networkingv1.NetworkPolicy
		switch err := Objects().Get(ctx, contract.Name(name).Key(), &policy); {
		case apierrors.IsNotFound(err):
			misses = errors.Join(misses, fmt.Errorf("the NetworkPolicy %s does not exist", name))
		case err != nil:
			unread = Inconclusive(err)
		default:
			misses = errors.Join(misses, SamePolicy(expected[name], &policy))
		}
	}
	return cmp.Or(misses, unread)
}

// SamePolicy says how a policy departs in meaning from the expected one. Order and spelling make no difference.
func SamePolicy(expected networkingv1.NetworkPolicySpec, policy *networkingv1.NetworkPolicy) error {
	if differences := netpol.Differences(expected, policy.Spec); len(differences) > 0 {
		return fmt.Errorf("the NetworkPolicy %s/%s\n  %s", policy.Namespace, policy.Name, strings.Join(differences, "\n  "))
	}
	return nil
}
