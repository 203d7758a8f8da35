package maas

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/wireproof/wireproof/framework/suite"
)

const holdFinalizer = "wireproof.dev/hold"

func lifecycleSpecs() {
	// The garbage collector must work, so these also need the cluster's APIs to stay still, as a spec does that declares nothing.
	required := append(Label("lifecycle", "required"), suite.Changes(suite.TheSubject)...)

	It("M-LIF-1 makes Config the controller owner of namespaced and cluster-scoped operands", required, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		operands := deployEveryOperand(ctx)
		owner := config.mustRead(ctx)
		var owned []suite.Check
		for _, operand := range operands {
			// The real ServiceMonitor's reference is not a controller one.
			owned = append(owned, operand.meets(ownedBy(owner, operand != serviceMonitor())))
		}
		suite.Await(ctx, "Config owns every operand", suite.Reconciled, suite.All(owned...))
	})

	It("M-LIF-1 has the operands collected with Config, waiting for finalizers", required, suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
		var others []suite.Check
		held := dashboard()
		for _, operand := range deployEveryOperand(ctx) {
			if operand != held {
				others = append(others, wasCollected(operand, operand.mustRead(ctx)))
			}
		}
		before := held.mustRead(ctx)
		release := func(ctx context.Context) error { return changeFinalizer(ctx, held, controllerutil.RemoveFinalizer) }
		DeferCleanup(release)
		suite.Must(changeFinalizer(ctx, held, controllerutil.AddFinalizer))

		deleteConfig(ctx)
		suite.Await(ctx, "the operands are collected, but for the one with a finalizer",
			suite.ObjectsRemoved, suite.All(append(others, held.meets(terminating))...))
		remains(ctx, "the operand waits for its finalizer", held.meets(terminating))
		suite.Must(release(ctx))
		suite.Await(ctx, "it goes with its finalizer", suite.ObjectsRemoved, wasCollected(held, before))
	})

	It("M-LIF-1 recreates a deleted Config, and its operands",
		Label("lifecycle", "expected"), suite.Changes(suite.TheSubject), suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			startRestricted(ctx)
			deleted := deleteConfig(ctx)
			suite.Await(ctx, "there is a new Config", suite.Reconciled, config.meets(succeeds(deleted)))
			owner := config.mustRead(ctx)
			suite.Await(ctx, "the new Config has its operands", suite.ObjectsRemoved, suite.All(
				egressPolicy().meets(ownedBy(owner, false)), serviceMonitor().meets(ownedBy(owner, false)), clusterOperand().meets(ownedBy(owner, false))))
			reachesOnly(ctx, "the default of the new Config", everything)
		})
}

func deployEveryOperand(ctx context.Context) []ref {
	GinkgoHelper()
	borrowConfig(ctx)
	borrowTelemetry(ctx)
	catchUp(ctx, settings{usageDashboard: true})
	operands := []ref{egressPolicy(), serviceMonitor(), accessLogs(), dashboard(), clusterOperand()}
	var present []suite.Check
	for _, operand := range operands {
		present = append(present, operand.exists)
	}
	suite.Await(ctx, "every operand exists", suite.Reconciled, suite.All(present...))
	return operands
}

// deleteConfig returns what it deleted. When the spec ends there is a Config again, whoever makes it.
func deleteConfig(ctx context.Context) *unstructured.Unstructured {
	GinkgoHelper()
	deleted := config.mustRead(ctx)
	borrowConfig(ctx)
	suite.Must(suite.Cluster().Delete(ctx, config.object()))
	return deleted
}

// wasCollected compares UIDs, since a new Config may already have made the operand again.
func wasCollected(operand ref, was *unstructured.Unstructured) suite.Check {
	return func(ctx context.Context) error { return client.IgnoreNotFound(operand.meets(succeeds(was))(ctx)) }
}

func terminating(object *unstructured.Unstructured) error {
	if object.GetDeletionTimestamp() == nil {
		return errors.New("is not being deleted")
	}
	return nil
}

func changeFinalizer(ctx context.Context, of ref, change func(client.Object, string) bool) error {
	return suite.Within(ctx, suite.Exchange, func(ctx context.Context) error {
		object, err := of.read(ctx)
		if err == nil && change(object, holdFinalizer) {
			err = suite.Cluster().Update(ctx, object)
		}
		return client.IgnoreNotFound(err)
	})
}
