package run

import (
	"context"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
)

// leaveOut narrows the selection to what may run on an existing cluster, and returns the rest as skipped.
func (r Run) leaveOut(ctx context.Context) (skipped []result.Spec, err error) {
	if r.Cluster.Kubeconfig == "" {
		return nil, nil
	}
	selection := r.Selection
	present, err := r.Cluster.ConnectExisting(ctx, selection.Suites)
	if err != nil {
		return nil, err
	}
	selection.Suites = present
	selection.Specs = slices.DeleteFunc(selection.Specs, func(spec result.Spec) bool {
		switch {
		case selection.Named(spec.Suite) == nil:
			spec.Message = "not run: this suite's operator is not in the cluster"
		case isDisruptive(spec) && !r.Disruptive:
			spec.Message = "not run: on an existing cluster, a " + ginkgorun.Disruptive + " spec needs --disruptive"
		default:
			return false
		}
		spec.Outcome = result.Skipped
		skipped = append(skipped, spec)
		return true
	})
	return skipped, nil
}
