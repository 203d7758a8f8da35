package policies

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/operand/operandtest"
	"github.com/wireproof/wireproof/framework/internal/result"
)

const (
	brokers = "broker: {pods: {matchLabels: {app: broker}}, restricted: true}"
	gossip  = "gossip: {from: [broker], to: [broker], ports: [4369]}"
)

var orders = operandtest.Instance("a", "orders", "app: broker, queue: orders", "")

func TestAPolicyThatMissesTheRealOperandsIsNotProved(t *testing.T) {
	revised := strings.ReplaceAll(orders, "controller-revision-hash: orders-", "rev: ")
	found := operandtest.Findings(t, strings.Replace(revised, "mesh.test/injected", "first", 1)+operandtest.Pod("a", "theirs", "app: web", ""))
	for _, each := range []struct {
		party   string
		outcome result.Outcome
		limit   string
	}{
		{"pods: {matchLabels: {app: broker}}", result.Passed, ""},
		{"pods: {matchExpressions: [{key: app, operator: In, values: [broker, web]}]}", result.Passed, "NOT ONLY OPERANDS"},
		{"pods: {matchLabels: {app: borker}}", result.Unproved, "NOT RESTRICTED"},
		{"namespace: b, pods: {matchLabels: {app: broker}}", result.Unproved, "NOT RESTRICTED"},
		{"pods: {matchLabels: {queue: orders}}", result.Unproved, ""},
		{"pods: {matchLabels: {rev: 7f9c4}}", result.Unproved, ""},
		{"namespace: a, pods: {matchLabels: {queue: orders}}", result.Passed, "ONLY FOR THIS INSTANCE"},
		{"namespace: a, pods: {matchLabels: {first: sidecar}}", result.Failed, "NOT RESTRICTED"},
		{"deployment: shop/other, selector: {matchLabels: {app: other}}", result.Passed, "NOT RESTRICTED: pods of each Queue."},
	} {
		g, spec := NewWithT(t), result.Spec{Outcome: result.Passed}
		of, set := setOf(t, "broker: {restricted: true, "+each.party+"}", "")
		limits, failure := judgeOperands(&spec, of, set, found)
		conclude(&spec, failure)
		g.Expect(spec.Outcome).To(Equal(each.outcome), each.party)
		g.Expect(strings.Join(limits, " ")).To(ContainSubstring(each.limit), each.party)
		isWhole := len(limits) == 0
		g.Expect(isWhole).To(Equal(each.limit == ""), each.party)
	}
}

func TestAnOperandsCallsAreHeldToThePoliciesOfItsNamespace(t *testing.T) {
	of, set := setOf(t, brokers, gossip)
	found := operandtest.Findings(t, orders+operandtest.Instance("b", "mail", "app: broker, queue: mail", "")+
		operandtest.Pod("a", "backup", "app: backup", operandtest.Owned("mq.acme.test/v1", "Queue", "a", "orders")))
	ends := map[string]flows.End{"stranger": stranger, "nobody": nobody}
	for _, pod := range found.Pods() {
		ends[pod.Name] = flows.End{Endpoint: netpol.PodEndpoint(pod, nil), Pod: pod}
	}
	for _, each := range []struct {
		from, to string
		port     int32
		dropped  bool
		outcome  result.Outcome
	}{
		{"orders-0", "orders-1", 4369, false, result.Passed},
		{"orders-0", "orders-1", 25672, true, result.Failed},
		{"orders-0", "mail-0", 4369, true, result.Failed},
		{"backup", "orders-0", 5672, true, result.Failed},
		{"stranger", "orders-0", 5672, true, result.Passed},
		{"stranger", "orders-0", 5672, false, result.Unproved},
		{"orders-0", "orders-1", 25672, false, result.Unproved},
		{"stranger", "nobody", 80, true, result.Passed},
	} {
		spec := result.Spec{Outcome: result.Passed}
		call := flows.Connection{From: ends[each.from], To: ends[each.to], Port: contract.TCP(each.port), Dropped: each.dropped}
		call.Arrived = !each.dropped
		conclude(&spec, sortDrops(of, set, found, []flows.Connection{call}).judgeRecord(&spec, nil))
		NewWithT(t).Expect(spec.Outcome).To(Equal(each.outcome), fmt.Sprint(each))
	}
}

func TestThePoliciesOfOperandsFollowEachNamespaceAndAreTakenOutAgain(t *testing.T) {
	const theirs = `---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: shop, name: theirs}, spec: {podSelector: {matchLabels: {app: broker}}}}`
	g := NewWithT(t)
	_, set := setOf(t, brokers, gossip)
	s := &swap{cluster: &kube.Cluster{WithWatch: operandtest.Cluster(t, "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n"+theirs)}}
	policies := func() (names []string) {
		var list networkingv1.NetworkPolicyList
		g.Expect(s.cluster.List(t.Context(), &list)).To(Succeed())
		for _, policy := range list.Items {
			names = append(names, policy.Namespace+"/"+policy.Name)
		}
		return names
	}
	g.Expect(s.begin(t.Context(), set, set.PodsIn("shop"))).To(Succeed())
	g.Expect(policies()).To(ConsistOf("shop/shop-till", "shop/shop-broker"))
	g.Expect(s.cluster.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "new"}})).To(Succeed())
	g.Eventually(policies, "10s").Should(ContainElement("new/shop-broker"))
	g.Expect(s.check(t.Context(), set.PodsIn("new"))).To(Succeed())
	g.Expect(s.cluster.Uninstall(t.Context(), set.In("new").Objects()...)).To(Succeed())
	g.Expect(s.check(t.Context(), set.PodsIn("new"))).To(MatchError(ContainSubstring("deleted NetworkPolicy/new/shop-broker")))
	g.Expect(s.change(t.Context(), set)).To(Succeed())
	g.Expect(s.end(t.Context())).To(Succeed())
	g.Expect(policies()).To(ConsistOf("shop/theirs"))
}

func TestAPolicyOfOperandsSaysWhereItBelongsAndWhomItCannotTellApart(t *testing.T) {
	g := NewWithT(t)
	_, set := setOf(t, brokers, gossip)
	g.Expect(set.YAML()).To(And(ContainSubstring("each one in which an instance is made"), ContainSubstring("another instance")))
	_, set = setOf(t, strings.Replace(brokers, "{pods", "{namespace: shop, pods", 1), gossip)
	g.Expect(set.YAML()).To(And(ContainSubstring("It belongs in the operator's namespace"), ContainSubstring("another instance")))
}

func labelled(uid, text string) *corev1.Pod {
	set, _ := labels.ConvertSelectorToLabelsMap(text)
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", UID: types.UID(uid), Labels: set}}
}

func TestAnOperandThatOnlyRanOnIsNotShownToStart(t *testing.T) {
	_, set := setOf(t, brokers, gossip)
	old, made, other := labelled("1", "app=broker"), labelled("2", "app=broker"), labelled("3", "app=other")
	NewWithT(t).Expect(neverStarted(set, []*corev1.Pod{old, other}, []*corev1.Pod{old, other})).To(ConsistOf("broker"))
	NewWithT(t).Expect(neverStarted(set, []*corev1.Pod{old}, []*corev1.Pod{old, made})).To(BeEmpty())
}

func TestAnOperandsPolicyLeavesOutAnOperatorWithLikeLabelsAndNoInstance(t *testing.T) {
	for _, where := range []string{"namespace: shop, ", ""} {
		_, set := setOf(t, "db: {restricted: true, "+where+"pods: {matchLabels: {app: tiny}, matchExpressions: [{key: instance, operator: Exists}]}}, "+
			"operator: {deployment: shop/tiny, selector: {matchLabels: {app: tiny, instance: release}}}", "")
		NewWithT(t).Expect(set.PartyOf(labelled("1", "app=tiny,instance=orders"))).To(Equal("db"), where)
		NewWithT(t).Expect(set.PartyOf(labelled("2", "app=tiny,instance=release"))).To(BeEmpty(), where)
	}
}
