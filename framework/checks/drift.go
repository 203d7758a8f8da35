package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// widenedLabel is on no pod.
const widenedLabel = "wireproof.dev/widened"

// RestoresDeleted deletes policies, all at once and then each alone.
// It fails the spec unless the operator brings them back as they were, and the traffic with them.
func (h Health) RestoresDeleted(ctx context.Context, names []contract.Name, closed ...traffic.Selection) {
	ginkgo.GinkgoHelper()
	policies := h.willTamper(ctx, names, closed, []string{"spec"})
	remove := func(policy *networkingv1.NetworkPolicy) bool {
		suite.Must(suite.Cluster().Delete(ctx, policy.DeepCopy()))
		return true
	}
	began := time.Now()
	for _, policy := range policies {
		remove(policy)
	}
	suite.Await(ctx, "the operator restores the policies", wait.OperatorReacts, restored(policies...))
	asExpectedAgain(ctx, "until the restored policies deny traffic", closed)
	suite.Took("open, at most", began)
	if len(policies) > 1 {
		restoresEachAlone(ctx, "deleted", policies, remove)
		asExpectedAgain(ctx, "until the restored policies deny traffic", closed)
	}
}

// RestoresWidened is RestoresDeleted for policies that are widened, to a peer that only wireproof could be.
// Each direction gets a new rule, and then a new peer in a rule. These come in turn: an operator that notices one would rewrite all.
func (h Health) RestoresWidened(ctx context.Context, names []contract.Name, closed ...traffic.Selection) {
	ginkgo.GinkgoHelper()
	// Each is borrowed apart, so that an operator's write to one does not stand in the way of undoing the other.
	policies := h.willTamper(ctx, names, closed, []string{"spec", "ingress"}, []string{"spec", "egress"})
	nobody := networkingv1.NetworkPolicyPeer{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: ginkgorun.Current().Run.Name("wireproof")}},
		PodSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{widenedLabel: "true"}},
	}
	widen := func(policy *networkingv1.NetworkPolicy, way widening) bool {
		widened := policy.DeepCopy()
		fits := way.apply(&widened.Spec, nobody)
		if fits {
			suite.Must(suite.Cluster().Patch(ctx, widened, client.MergeFrom(policy)))
		}
		return fits
	}
	tried := false
	for _, way := range widenings {
		var changed []*networkingv1.NetworkPolicy
		for _, policy := range policies {
			if widen(policy, way) {
				changed, tried = append(changed, policy), true
			}
		}
		if len(changed) > 0 {
			suite.Await(ctx, "the operator restores the policies that were given "+way.name, wait.OperatorReacts, restored(changed...))
		}
	}
	if !tried {
		suite.NotApplicable("the policies allow everything, so none can be widened")
	}
	if len(policies) > 1 {
		restoresEachAlone(ctx, "widened", policies, func(policy *networkingv1.NetworkPolicy) bool {
			return slices.ContainsFunc(widenings, func(way widening) bool { return widen(policy, way) })
		})
	}
	asExpectedAgain(ctx, "until the restored policies deny traffic", closed)
}

// A policy that the operator does not watch may be restored by luck twice: by the rest of the reconciliation that restored
// the one before, and by the next, which that write starts. A restoration that was slow came from neither.
const (
	timesAlone      = 3
	slowRestoration = 10 * time.Second
)

// restoresEachAlone finds a policy that comes back only when another one wakes the operator. tamper reports whether it changed the policy.
func restoresEachAlone(ctx context.Context, how string, policies []*networkingv1.NetworkPolicy, tamper func(*networkingv1.NetworkPolicy) bool) {
	ginkgo.GinkgoHelper()
	for _, policy := range policies {
		for range timesAlone {
			began := time.Now()
			if !tamper(policy) {
				break
			}
			suite.Await(ctx, fmt.Sprintf("the operator restores %s when only that is %s", policy.Name, how), wait.OperatorReacts, restored(policy))
			if time.Since(began) > wait.Scaled(slowRestoration) {
				break
			}
		}
	}
}

type widening struct {
	name      string
	direction networkingv1.PolicyType
	newRule   bool
}

var widenings = []widening{
	{"an ingress rule", networkingv1.PolicyTypeIngress, true},
	{"an egress rule", networkingv1.PolicyTypeEgress, true},
	{"a peer in an ingress rule", networkingv1.PolicyTypeIngress, false},
	{"a peer in an egress rule", networkingv1.PolicyTypeEgress, false},
}

// apply reports whether the policy could be widened in this way.
func (w widening) apply(spec *networkingv1.NetworkPolicySpec, peer networkingv1.NetworkPolicyPeer) bool {
	rules := slices.DeleteFunc(netpol.Rules(spec), func(rule netpol.Rule) bool { return rule.Direction != w.direction })
	allowsAll := slices.ContainsFunc(rules, func(rule netpol.Rule) bool { return len(rule.Peers)+len(rule.Ports) == 0 })
	// A peer would narrow a rule that has none.
	at := slices.IndexFunc(rules, func(rule netpol.Rule) bool { return len(rule.Peers) > 0 })
	switch ingress := w.direction == networkingv1.PolicyTypeIngress; {
	case !netpol.Isolates(spec, w.direction), allowsAll, !w.newRule && at < 0:
		return false
	case w.newRule && ingress:
		spec.Ingress = append(spec.Ingress, networkingv1.NetworkPolicyIngressRule{From: []networkingv1.NetworkPolicyPeer{peer}})
	case w.newRule:
		spec.Egress = append(spec.Egress, networkingv1.NetworkPolicyEgressRule{To: []networkingv1.NetworkPolicyPeer{peer}})
	case ingress:
		spec.Ingress[at].From = append(spec.Ingress[at].From, peer)
	default:
		spec.Egress[at].To = append(spec.Egress[at].To, peer)
	}
	return true
}

// willTamper borrows fields of some policies, and returns those as they are now.
func (h Health) willTamper(ctx context.Context, names []contract.Name, closed []traffic.Selection, fields ...[]string) (all []*networkingv1.NetworkPolicy) {
	ginkgo.GinkgoHelper()
	if len(names) == 0 {
		HeldBefore(errors.New("there is no policy to tamper with"))
	}
	var putBack []suite.Check
	for _, name := range names {
		all = append(all, suite.Get(ctx, name, &networkingv1.NetworkPolicy{}))
		for _, field := range fields {
			putBack = append(putBack, Borrow(ctx, thePolicy(name), field...))
		}
	}
	h.WillDisrupt(ctx, suite.All(putBack...))
	asExpectedBefore(ctx, closed)
	return all
}

func restored(originals ...*networkingv1.NetworkPolicy) suite.Check {
	var all []suite.Check
	for _, original := range originals {
		name := contract.Name(client.ObjectKeyFromObject(original).String())
		all = append(all, suite.Meets(name, &networkingv1.NetworkPolicy{}, func(now *networkingv1.NetworkPolicy) error { return asItWas(original, now) }))
	}
	return suite.All(all...)
}

func asItWas(original, now *networkingv1.NetworkPolicy) error {
	// The meaning would not show a peer that another rule covers.
	if !strings.Contains(now.Spec.String(), widenedLabel) {
		return suite.SamePolicy(original.Spec, now)
	}
	return result.Failure{
		Message: fmt.Sprintf("the NetworkPolicy %s also allows the pods labelled %s, which wireproof added", client.ObjectKeyFromObject(now), widenedLabel),
		Fix: "have the operator watch its policies, and replace the whole spec of one that differs. " +
			"Creating it changes nothing, and a merge or a server-side apply keeps a list of rules that it leaves out",
		Objects: []result.Object{{Kind: "NetworkPolicy", Namespace: now.Namespace, Name: now.Name}},
	}
}
