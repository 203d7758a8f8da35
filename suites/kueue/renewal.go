package kueue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// This is how cmctl asks cert-manager for a renewal.
const issuing = `[{"op": "add", "path": "/status/conditions/-", "value":
	{"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "message": "wireproof asked for a renewal", "lastTransitionTime": %q}}]`

// renewal holds the certificates from before it, by the name of their Certificate.
type renewal map[string]certificate.Seen

func prepareRenewal(ctx context.Context, names ...string) renewal {
	var checks []suite.Check
	for _, name := range names {
		checks = append(checks, servedAndTrusted(name))
	}
	works := inTurn(checks...)
	willDisrupt(ctx, func(ctx context.Context) error {
		if !CurrentSpecReport().Failed() || works(ctx) == nil {
			return nil
		}
		// A renewal cannot be undone, but a new manager serves the new certificate.
		for _, pod := range suite.Pods(ctx, manager) {
			if err := deletePod(ctx, &pod); err != nil {
				return err
			}
		}
		return suite.Within(ctx, managerRolled, inTurn(suite.RolledOut(managerDeployment()), works))
	}, works)
	before := renewal{}
	for _, name := range names {
		stored, err := certificate.Stored(ctx, suite.Contract().Certificates[name])
		suite.Must(err)
		before[name] = stored
	}
	return before
}

func (r renewal) begin(ctx context.Context) {
	for name := range r {
		patch := fmt.Appendf(nil, issuing, time.Now().UTC().Format(time.RFC3339))
		object := suite.Object("cert-manager.io/v1", "Certificate", contract.Name(namespace+"/"+name))
		suite.Must(suite.Cluster().Status().Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch)))
	}
}

func (r renewal) finished() suite.Check {
	var issued, inUse []suite.Check
	for _, name := range slices.Sorted(maps.Keys(r)) {
		inUse = append(inUse, servedAndTrusted(name))
		issued = append(issued, func(ctx context.Context) error {
			stored, err := certificate.Stored(ctx, suite.Contract().Certificates[name])
			if err == nil && stored.Equals(r[name]) == nil {
				return suite.Doubt(fmt.Errorf("cert-manager has not renewed %s", name))
			}
			return err
		})
	}
	return inTurn(inTurn(issued...), suite.RolledOut(managerDeployment()), inTurn(inUse...))
}

func deletePod(ctx context.Context, pod *corev1.Pod) error {
	return client.IgnoreNotFound(suite.Cluster().Delete(ctx, pod))
}
