package kueue

import (
	"context"
	"errors"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

func driftSpecs() {
	It("K-LIF-2 restores deleted policies, and denies traffic again", Label("lifecycle", "expected", "disruptive"), func(ctx SpecContext) {
		repairsDrift(ctx, func(policy *networkingv1.NetworkPolicy) error { return suite.Cluster().Delete(ctx, policy) })
	})

	It("K-LIF-2 restores widened policies, and denies traffic again", Label("lifecycle", "expected", "disruptive"), func(ctx SpecContext) {
		repairsDrift(ctx, func(policy *networkingv1.NetworkPolicy) error {
			widened := policy.DeepCopy()
			if slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress) {
				widened.Spec.Ingress = append(widened.Spec.Ingress, networkingv1.NetworkPolicyIngressRule{})
			}
			if slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
				widened.Spec.Egress = append(widened.Spec.Egress, networkingv1.NetworkPolicyEgressRule{})
			}
			return suite.Cluster().Patch(ctx, widened, client.MergeFrom(policy))
		})
	})
}

// repairsDrift tampers with every policy but the operator's way to the API server, which K-ADV-4 takes.
func repairsDrift(ctx context.Context, tamper func(*networkingv1.NetworkPolicy) error) {
	suite.Cluster()
	policies := slices.DeleteFunc(contractPolicies(ctx), func(policy networkingv1.NetworkPolicy) bool {
		return client.ObjectKeyFromObject(&policy).String() == apiPolicyName
	})
	var saved []*unstructured.Unstructured
	for _, policy := range policies {
		name := contract.Name(client.ObjectKeyFromObject(&policy).String())
		saved = append(saved, suite.Get(ctx, name, thePolicy(name)))
	}
	restored := policiesAre(policies)
	willDisrupt(ctx, func(ctx context.Context) error {
		if restored(ctx) == nil {
			return nil
		}
		err := recreate(saved...)(ctx)
		for _, policy := range saved {
			err = errors.Join(err, replaceSpec(ctx, policy))
		}
		return err
	})
	healthPort := contract.TCP(8081)
	closed := []traffic.Selection{traffic.From("neighbour").To(manager).On(healthPort), traffic.From(manager).To("neighbour").On(healthPort)}
	if surprises := traffic.Probe(ctx, closed...).Surprises(); len(surprises) > 0 {
		suite.Must(errors.New("before anything was changed: " + surprises[0]))
	}

	began := time.Now()
	for _, policy := range policies {
		suite.Must(tamper(policy.DeepCopy()))
	}
	suite.Await(ctx, "the operator restores the policies", operatorReacts, restored)
	Expect(traffic.Await(ctx, "until the restored policies deny traffic", policyOnTheWire, closed...)).To(traffic.BeAsExpected())
	suite.Took("open, at most", began)
}

func policiesAre(originals []networkingv1.NetworkPolicy) suite.Check {
	return func(ctx context.Context) (misses error) {
		for _, original := range originals {
			var policy networkingv1.NetworkPolicy
			err := suite.Objects().Get(ctx, client.ObjectKeyFromObject(&original), &policy)
			if err == nil {
				err = suite.SamePolicy(original.Spec, &policy)
			}
			misses = errors.Join(misses, err)
		}
		return misses
	}
}
