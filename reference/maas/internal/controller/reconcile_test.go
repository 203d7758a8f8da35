package controller

import (
	"reflect"
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/operand"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

var (
	policy    = operand.EgressPolicy.Ref
	dashboard = operand.UsageDashboard.Ref
)

func restrictedTo(peers ...networkingv1.NetworkPolicyPeer) v1alpha1.ConfigSpec {
	ports := []networkingv1.NetworkPolicyPort{{Port: new(intstr.FromInt32(5432))}}
	return v1alpha1.ConfigSpec{NetworkPolicyEgressRules: []networkingv1.NetworkPolicyEgressRule{{To: peers, Ports: ports}}}
}

func TestConfigControlsEveryOperandAndThenRests(t *testing.T) {
	c := newCluster(t)
	c.configure(v1alpha1.ConfigSpec{UsageMetricsDashboard: true})
	c.expectReady(metav1.ConditionTrue)
	want := []metav1.OwnerReference{*metav1.NewControllerRef(c.config(), v1alpha1.ConfigKind)}
	written := []platform.Ref{configRef, platform.DefaultTenantConfig}
	for _, owned := range operand.All {
		written = append(written, owned.Ref)
		if got := c.get(owned.Ref).GetOwnerReferences(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s is owned by %v, want %v", owned.Ref, got, want)
		}
	}
	for _, ref := range written {
		before := c.get(ref).GetResourceVersion()
		c.settle()
		if c.get(ref).GetResourceVersion() != before {
			t.Errorf("%s was written again with nothing changed", ref)
		}
	}
}

func TestBadRuleKeepsTheLastGoodPolicyUntilCleared(t *testing.T) {
	c := newCluster(t)
	initial := c.get(policy).Object["spec"]
	c.configure(restrictedTo(networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{}}))
	good := c.get(policy).Object["spec"]

	c.configure(restrictedTo())
	c.expectReady(metav1.ConditionFalse)
	if got := c.get(policy).Object["spec"]; !reflect.DeepEqual(got, good) || reflect.DeepEqual(got, initial) {
		t.Errorf("got %v, want the restricted policy", got)
	}

	c.configure(v1alpha1.ConfigSpec{})
	c.expectReady(metav1.ConditionTrue)
	if got := c.get(policy).Object["spec"]; !reflect.DeepEqual(got, initial) {
		t.Errorf("got %v, want %v", got, initial)
	}
}

func TestEditedPolicyIsRestored(t *testing.T) {
	c := newCluster(t)
	want, edited := c.get(policy), c.get(policy)
	edited.SetOwnerReferences(nil)
	c.must(unstructured.SetNestedSlice(edited.Object, []any{map[string]any{}}, "spec", "ingress"))
	c.must(c.Update(t.Context(), edited))
	c.settle()
	got := c.get(policy)
	if !reflect.DeepEqual(got.Object["spec"], want.Object["spec"]) || !metav1.IsControlledBy(got, c.config()) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTurningOffRemovesOnlyWhatConfigOwns(t *testing.T) {
	off := v1alpha1.ConfigSpec{MaasAPIEgressNetworkPolicy: v1alpha1.EgressPolicyDisabled}
	for _, ref := range []platform.Ref{policy, dashboard} {
		c := newCluster(t)
		c.configure(v1alpha1.ConfigSpec{UsageMetricsDashboard: true})
		c.configure(off)
		if c.uid(ref) != "" {
			t.Fatalf("%s stayed", ref)
		}
		c.must(c.Create(t.Context(), ref.Object()))
		c.settle()
		if c.uid(ref) == "" {
			t.Errorf("the user's %s was removed", ref)
		}
	}
}

func TestUsersDashboardIsNotTakenOver(t *testing.T) {
	c := newCluster(t)
	c.must(c.Create(t.Context(), dashboard.Object()))
	c.configure(v1alpha1.ConfigSpec{UsageMetricsDashboard: true})
	c.configure(v1alpha1.ConfigSpec{})
	if c.uid(dashboard) == "" {
		t.Error("the user's dashboard was removed")
	}
}

func TestNothingIsAppliedWhileConfigIsBeingDeleted(t *testing.T) {
	c := newCluster(t)
	config := c.config()
	config.Finalizers = []string{metav1.FinalizerDeleteDependents}
	c.must(c.Update(t.Context(), config))
	c.must(c.Delete(t.Context(), config))
	c.must(c.Delete(t.Context(), policy.Object()))
	c.settle()
	if c.uid(policy) != "" {
		t.Error("the policy came back")
	}
}

func TestNewConfigLeavesOldOperandsToBeCollected(t *testing.T) {
	c := newCluster(t)
	old := c.config()
	c.must(c.Delete(t.Context(), old))
	c.settle()
	c.expectReady(metav1.ConditionFalse)
	if !metav1.IsControlledBy(c.get(policy), old) {
		t.Fatal("the new Config adopted the old policy")
	}

	for _, owned := range operand.All {
		if c.uid(owned.Ref) != "" {
			c.must(c.Delete(t.Context(), owned.Object()))
		}
	}
	c.settle()
	c.expectReady(metav1.ConditionTrue)
	if !metav1.IsControlledBy(c.get(policy), c.config()) {
		t.Error("the new Config has no policy")
	}
}

func TestDegradingTheTenantLeavesItsReadyCondition(t *testing.T) {
	tenantConfig := newCluster(t).get(platform.DefaultTenantConfig)
	phase, _, _ := unstructured.NestedString(tenantConfig.Object, "status", "phase")
	conditions, _, _ := unstructured.NestedSlice(tenantConfig.Object, "status", "conditions")
	readyKept := slices.ContainsFunc(conditions, func(condition any) bool { return reflect.DeepEqual(condition, tenantReady()) })
	if phase != "Degraded" || !platform.IsTrue(*tenantConfig, "Degraded") || !readyKept || len(conditions) != 2 {
		t.Errorf("got status %v", tenantConfig.Object["status"])
	}
}
