package checks

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// RestoresDeleted deletes policies. It fails the spec unless the operator brings them back as they were, and the traffic with them.
func (h Health) RestoresDeleted(ctx context.Context, policies []contract.Name, closed ...traffic.Selection) {
	ginkgo.GinkgoHelper()
	h.restores(ctx, policies, closed, func(policy *networkingv1.NetworkPolicy) error { return suite.Cluster().Delete(ctx, policy) })
}

// RestoresWidened is RestoresDeleted for policies that are given a rule that allows all.
func (h Health) RestoresWidened(ctx context.Context, policies []contract.Name, closed ...traffic.Selection) {
	ginkgo.GinkgoHelper()
	h.restores(ctx, policies, closed, func(policy *networkingv1.NetworkPolicy) error {
		widened := policy.DeepCopy()
		if slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress) {
			widened.Spec.Ingress = append(widened.Spec.Ingress, networkingv1.NetworkPolicyIngressRule{})
		}
		if slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
			widened.Spec.Egress = append(widened.Spec.Egress, networkingv1.NetworkPolicyEgressRule{})
		}
		return suite.Cluster().Patch(ctx, widened, client.MergeFrom(policy))
	})
}

func (h Health) restores(ctx context.Context, names []contract.Name, closed []traffic.Selection, tamper func(*networkingv1.NetworkPolicy) error) {
	ginkgo.GinkgoHelper()
	if len(names) == 0 {
		HeldBefore(errors.New("there is no policy to tamper with"))
	}
	var policies []*networkingv1.NetworkPolicy
	var putBack, restored []suite.Check
	for _, name := range names {
		original := suite.Get(ctx, name, &networkingv1.NetworkPolicy{})
		policies = append(policies, original)
		putBack = append(putBack, Borrow(ctx, thePolicy(name)))
		restored = append(restored, suite.Meets(name, &networkingv1.NetworkPolicy{}, func(now *networkingv1.NetworkPolicy) error {
			return suite.SamePolicy(original.Spec, now)
		}))
	}
	h.WillDisrupt(ctx, suite.All(putBack...))
	asExpectedBefore(ctx, closed)

	began := time.Now()
	for _, policy := range policies {
		suite.Must(tamper(policy.DeepCopy()))
	}
	suite.Await(ctx, "the operator restores the policies", wait.OperatorReacts, suite.All(restored...))
	asExpectedAgain(ctx, "until the restored policies deny traffic", closed)
	suite.Took("open, at most", began)
}
