package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/tools/faults/mutant"
)

func (r *campaign) tryMutants(ctx context.Context, target *operator, plan *Plan) error {
	variant, err := build(ctx, r.cluster.Maker, *target.suite, plan.noRepair.Edits)
	if err == nil {
		err = target.inject(ctx, plan.noRepair, variant)
	}
	if err == nil {
		err = r.pass(ctx, kueueSuite, focusOn(plan.mutation.All...))
	}
	if err != nil {
		return fmt.Errorf("before the mutants: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(target.suite.Contract.Policies)) {
		var policy networkingv1.NetworkPolicy
		if err := r.cluster.Kube.Get(ctx, contract.Name(name).Key(), &policy); err != nil {
			return err
		}
		for _, changed := range mutant.Of(policy.Spec) {
			if err := r.tryMutant(ctx, plan.mutation, &policy, changed); err != nil {
				return fmt.Errorf("%s, %s: %w", policy.Name, changed.Name, err)
			}
		}
	}
	if err = target.remove(ctx, plan.noRepair); err == nil {
		err = r.pass(ctx, kueueSuite, focusOn(plan.mutation.All...))
	}
	if err != nil {
		return fmt.Errorf("after the mutants: %w", err)
	}
	return nil
}

// tryMutant puts the original back at once, so that a mutant cuts the operator and the managers off only briefly.
func (r *campaign) tryMutant(ctx context.Context, how *mutation, original *networkingv1.NetworkPolicy, changed mutant.Mutant) error {
	trial := Trial{Title: original.Name + ": " + changed.Name}
	defer r.record(ctx, &trial, time.Now(), &r.report.Mutants)
	written, err := r.rewrite(ctx, original, changed.Spec)
	if err == nil {
		err = catchUp(ctx, r.cluster.Kube, r.cilium)
	}
	trial.spoil("writing it", err)
	if err == nil {
		specs, err := r.specs(ctx, kueueSuite, focusOn(how.First[original.Name]...))
		if err == nil && !slices.ContainsFunc(specs, killsMutant) {
			specs, err = r.specs(ctx, kueueSuite, focusOn(how.All...))
		}
		trial.concludeMutant(specs, how.Equivalent[original.Name][changed.Name])
		trial.spoil("running the specs", err)
		trial.spoil("it did not outlast the specs", r.unchanged(ctx, written))
	}
	_, err = r.rewrite(ctx, original, original.Spec)
	return err
}

func killsMutant(spec result.Spec) bool { return spec.Outcome == result.Failed && sentTraffic(spec) }

// concludeMutant takes the reason for which the mutant is listed as equivalent, if it is.
func (t *Trial) concludeMutant(specs []result.Spec, equivalence string) {
	at, notPassed := slices.IndexFunc(specs, killsMutant), allPassed(specs)
	switch {
	case at >= 0 && equivalence != "":
		t.spoil("it is listed as equivalent, and was caught", errors.New(describe(specs[at:at+1])))
	case at >= 0:
		t.conclude(specs[at], nil)
	case notPassed != nil:
		t.spoil("it was neither caught nor let through", notPassed)
	case equivalence != "":
		t.Outcome, t.Message = Equivalent, equivalence
	default:
		t.Outcome, t.Message = Survived, "every traffic spec passed, and it is not listed as equivalent"
	}
}

func (r *campaign) rewrite(ctx context.Context, policy *networkingv1.NetworkPolicy, spec networkingv1.NetworkPolicySpec) (*networkingv1.NetworkPolicy, error) {
	rewritten := policy.DeepCopy()
	rewritten.ResourceVersion, rewritten.ManagedFields, rewritten.Spec = "", nil, *spec.DeepCopy()
	return rewritten, r.cluster.Kube.Update(ctx, rewritten)
}

func (r *campaign) unchanged(ctx context.Context, written *networkingv1.NetworkPolicy) error {
	var now networkingv1.NetworkPolicy
	if err := r.cluster.Kube.Get(ctx, client.ObjectKeyFromObject(written), &now); err != nil || equality.Semantic.DeepEqual(now.Spec, written.Spec) {
		return err
	}
	return fmt.Errorf("the policy %s was changed", now.Name)
}
