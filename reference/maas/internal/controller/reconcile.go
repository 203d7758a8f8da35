package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/egress"
	"github.com/wireproof/wireproof/reference/maas/internal/operand"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

type reconciler struct {
	client client.Client
}

// Reconcile makes one pass over everything that Config/default governs.
func (r *reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	config := &v1alpha1.Config{}
	err := r.client.Get(ctx, configRef.Key(), config)
	switch {
	case apierrors.IsNotFound(err):
		config.Name = configRef.Name
		err = r.client.Create(ctx, config)
	case err == nil && config.DeletionTimestamp == nil:
		err = r.converge(ctx, config)
	}
	if lostRace(err) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, err
}

// converge writes Config's status last, so that its observedGeneration vouches for everything else.
func (r *reconciler) converge(ctx context.Context, config *v1alpha1.Config) error {
	state, err := platform.Read(ctx, r.client)
	if err != nil {
		return err
	}
	var problems []error
	for _, owned := range operand.All {
		err := r.syncOperand(ctx, config, state.Telemetry(), owned)
		if lostRace(err) {
			return err
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", owned.Ref, err))
		}
	}
	if err := r.writeTenantStatus(ctx, config.Spec, state); err != nil {
		return fmt.Errorf("write the status of %s: %w", platform.DefaultTenantConfig, err)
	}
	if err := r.writeConfigStatus(ctx, config, state, problems); err != nil {
		return fmt.Errorf("write the status of %s: %w", configRef, err)
	}
	return errors.Join(slices.DeleteFunc(problems, awaitsChange)...)
}

// lostRace reports whether someone else wrote first. The watch event of that write starts the next pass.
func lostRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// awaitsChange reports whether a retry is pointless until a watched object changes.
func awaitsChange(err error) bool {
	return errors.Is(err, egress.ErrTooBroad) || errors.Is(err, errBeingCollected) || apierrors.IsInvalid(err)
}
