package operand_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/prove/operand/operandtest"
)

// summary has each group's selector and namespace, or that it is unfit, and then each doubt.
func summary(found operand.Findings) string {
	var lines []string
	for _, group := range found.Groups {
		if group.Unfit != "" {
			lines = append(lines, "unfit")
		} else {
			lines = append(lines, strings.TrimSuffix(metav1.FormatLabelSelector(group.Selector)+" in "+group.Namespace, " in "))
		}
	}
	return strings.Join(lines, "; ") + strings.Repeat("?", len(found.Doubts))
}

var (
	instance, pod, object, owned = operandtest.Instance, operandtest.Pod, operandtest.Object, operandtest.Owned

	ofOrders = owned("mq.acme.test/v1", "Queue", "a", "orders")
)

func TestASelectorHoldsNothingOfOneInstance(t *testing.T) {
	for name, each := range map[string]struct{ objects, want string }{
		"the name as a value": {instance("a", "orders", "app: broker, instance: orders", ""), "app=broker,instance"},
		"the name in a value": {instance("a", "orders", "app: broker, set: mq-ordersmain", ""), "app=broker,set"},
		"the name in a key":   {instance("a", "orders", "app: broker, orders.member: in", ""), "app=broker"},
		"a name cut short":    {instance("a", "orders-of-the-northern-region", "app: broker, set: orders-of-the-northern-re", ""), "app=broker,set"},
		"a short name":        {instance("a", "mq", "app.kubernetes.io/name: rabbitmq, set: mqx", ""), "app.kubernetes.io/name=rabbitmq,set"},
		"hashes and indexes":  {instance("a", "orders", "app: broker, key: 3fa9c01de2, member: m0, shard: '1', rev: x7k2b", ""), "app=broker"},
		"the namespace":       {instance("tenant", "orders", "app: broker, home: tenant", ""), "app=broker"},
		"the user's own label": {
			instance("a", "orders", "app: mine, size: big, mq.acme.test/of: orders", "labels: {app: mine}, size: [big]"), "mq.acme.test/of",
		},
		"only a key of its own":   {instance("a", "orders", "acme.test/uid: 3fa9c01de2", ""), "acme.test/uid"},
		"only anybody's keys":     {instance("a", "orders", "app: orders, app.kubernetes.io/instance: orders, role: server", ""), "unfit"},
		"one that Cilium ignores": {instance("a", "orders", "app: broker, etcd_node: orders", ""), "app=broker"},
		"no label":                {instance("a", "orders", "", ""), "unfit"},
		"another's pod too":       {instance("a", "orders", "app: broker", "") + pod("b", "theirs", "app: broker", ""), "unfit"},
		"a client that names it": {
			instance("a", "orders", "app: broker, set: orders", "") + pod("a", "client", "set: orders", writer("v1", "kubectl-run", "spec")), "app=broker,set",
		},
		"a value that two instances differ in": {
			instance("a", "orders", "app: broker, pet: otter", "") + instance("b", "mail", "app: broker, pet: heron", ""), "app=broker",
		},
		"a name that only looks like the value": {instance("a", "broker", "app: broker", "") + instance("a", "mail", "app: broker", ""), "app=broker"},
		"two roles": {
			instance("a", "orders", "app: broker", "") + pod("a", "proxy", "app: proxy", ofOrders), "app=broker; app=proxy",
		},
		"a role that the first's labels select": {
			instance("a", "orders", "app: broker", "") + pod("a", "backup", "app: broker, task: backup", ofOrders), "app=broker",
		},
		"pods that a pod owns": {
			instance("a", "orders", "app: broker", "") + pod("a", "helper", "app: helper", owned("v1", "Pod", "a", "orders-0")), "app=broker; app=helper",
		},
		"another operator's": {
			object("other.test/v1", "Queue", "a", "orders", "", "") + pod("a", "x", "app: x", owned("other.test/v1", "Queue", "a", "orders")), "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(summary(operandtest.Findings(t, each.objects))).To(Equal(each.want))
		})
	}
}

// writer is the record of who wrote an object: a manager and its field, for each.
func writer(apiVersion string, wrote ...string) string {
	const entry = `{manager: %s, operation: Update, apiVersion: %s, fieldsType: FieldsV1, fieldsV1: {"f:%s": {}}}, `
	text := ""
	for pair := range slices.Chunk(wrote, 2) {
		text += fmt.Sprintf(entry, pair[0], apiVersion, pair[1])
	}
	return "managedFields: [" + text + "]"
}

func TestAnOperandInAnotherNamespaceNeedsTwoSigns(t *testing.T) {
	reconciled := writer("mq.acme.test/v1", "mq", "status", "e2e", "spec")
	queue := object("mq.acme.test/v1", "Queue", "a", "orders", reconciled, "spec: {target: depot}")
	for name, each := range map[string]struct{ namespace, labels, manager, want string }{
		"beside the operator":      {"shop", "app: broker, of: a.orders", "mq", "app=broker,of in shop"},
		"where its instance says":  {"depot", "app: broker, of: orders", "mq", "app=broker,of"},
		"in a namespace for it":    {"mq-orders", "app: broker", "mq", "app=broker"},
		"naming no instance":       {"shop", "app: broker", "mq", "?"},
		"by another program":       {"shop", "app: broker, of: orders", "other", "?"},
		"by the test, as a client": {"shop", "app: client, of: orders", "kubectl-run", ""},
	} {
		found := operandtest.Findings(t, queue+pod(each.namespace, "pod", each.labels, writer("v1", each.manager, "spec")))
		NewWithT(t).Expect(summary(found)).To(Equal(each.want), name)
	}
}

func TestThePodsOfAShippedObjectAreOperandsAndTheOperatorsAreNot(t *testing.T) {
	shipped := operandtest.Definition + object("batch/v1", "CronJob", "shop", "sweep", "", "") + object("apps/v1", "Deployment", "shop", "manager", "", "")
	const template = "spec: {template: {metadata: {labels: {app: sweep, job-name: sweep-291}}}}"
	made := object("batch/v1", "Job", "shop", "sweep-291", owned("batch/v1", "CronJob", "shop", "sweep"), template) +
		pod("shop", "sweep-291-x", "app: sweep, job-name: sweep-291", owned("batch/v1", "Job", "shop", "sweep-291")) +
		pod("shop", "manager-x", "app: manager", owned("apps/v1", "Deployment", "shop", "manager"))
	NewWithT(t).Expect(summary(operandtest.Watch(t, operandtest.Cluster(t, shipped+made), shipped).Findings())).To(Equal("app=sweep in shop"))
}

func TestWithNoManifestsTheRolesSayWhichKindsAreTheOperators(t *testing.T) {
	for rule, want := range map[string]string{
		"apiGroups: [mq.acme.test], resources: [queues/status], verbs: [patch]": "app=broker",
		"apiGroups: [mq.acme.test], resources: [queues], verbs: ['*']":          "",
		"apiGroups: ['*'], resources: ['*'], verbs: ['*']":                      "",
	} {
		const rbac = "rbac.authorization.k8s.io/v1"
		cluster := operandtest.Cluster(t, operandtest.Definition+instance("a", "orders", "app: broker", "")+
			strings.Replace(pod("shop", "manager-x", "", ""), "spec: {", "spec: {serviceAccountName: mq, ", 1)+
			object(rbac, "ClusterRole", "", "mq", "", "rules: [{"+rule+"}]")+
			object(rbac, "ClusterRoleBinding", "", "mq", "", "roleRef: {kind: ClusterRole, name: mq}\nsubjects: [{kind: ServiceAccount, namespace: shop, name: mq}]"))
		NewWithT(t).Expect(summary(operandtest.Watch(t, cluster, "").Findings())).To(Equal(want), rule)
	}
}

func TestAnOperandThatIsGoneIsRememberedWithoutALabelThatItLost(t *testing.T) {
	g, cluster := NewWithT(t), operandtest.Cluster(t, operandtest.Definition)
	watch := operandtest.Watch(t, cluster, operandtest.Definition)
	objects := operandtest.Decode(t, object("mq.acme.test/v1", "Queue", "a", "orders", "", "")+pod("a", "one", "app: broker, part: primary", ofOrders))
	now := func() string { return summary(watch.Findings()) }
	for _, one := range objects {
		g.Expect(cluster.Create(t.Context(), one)).To(Succeed())
	}
	g.Eventually(now, "10s").Should(Equal("app=broker,part=primary"))
	pods := watch.Findings().Pods()
	g.Expect(cluster.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "a"}})).To(Succeed())
	g.Expect(operand.AwaitLeavers(t.Context(), cluster, pods)).To(Succeed())

	objects[1].SetLabels(map[string]string{"app": "broker", "part": "replica"})
	g.Expect(cluster.Update(t.Context(), objects[1])).To(Succeed())
	g.Expect(cluster.Delete(t.Context(), objects[0])).To(Succeed())
	left := make(chan error, 1)
	go func() { left <- operand.AwaitLeavers(t.Context(), cluster, pods) }()
	g.Consistently(left).ShouldNot(Receive())
	g.Expect(cluster.Delete(t.Context(), objects[1])).To(Succeed())
	g.Eventually(left, "10s").Should(Receive(Succeed()))
	g.Eventually(now, "10s").Should(Equal("app=broker"))
	g.Expect(watch.Stop()).To(Succeed())
}

// Each seed invents an operator's way of labelling. What is learnt from one instance must select the next, or be refused.
func TestWhatIsLearntFromOneInstanceSelectsTheNext(t *testing.T) {
	keys := []string{"app", "app.kubernetes.io/name", "app.kubernetes.io/instance", "mq.acme.test/queue", "set", "tier"}
	values := []string{"broker", "NAME", "NAME-broker", "mq.NAME", "NAMEmq", "SPACE-NAME", "HASH", "rev-HASH"}
	names, fit := []string{"orders", "test-cluster", "example", "my.queue"}, 0
	for seed := range uint64(60) {
		random, scheme := rand.New(rand.NewPCG(seed, 0)), labels.Set{}
		for range 1 + random.IntN(4) {
			scheme[keys[random.IntN(len(keys))]] = values[random.IntN(len(values))]
		}
		labelsFor := func(namespace, name string) string {
			text := strings.NewReplacer("=", ": ", ",", ", ", "NAME", name, "SPACE", namespace, "HASH", fmt.Sprintf("a%08x", random.Uint32()))
			return text.Replace(scheme.String())
		}
		name := names[random.IntN(len(names))]
		group := operandtest.Findings(t, instance("first", name, labelsFor("first", name), "")).Groups[0]
		if group.Unfit == "" {
			fit++
			next := operandtest.Decode(t, pod("second", "next", labelsFor("second", "other"), ""))[0].GetLabels()
			NewWithT(t).Expect(netpol.Selects(group.Selector, next)).To(BeTrue(), "seed %d: %s gave %v", seed, scheme, group.Selector)
			anothers := labels.Set{"app": "x", "app.kubernetes.io/name": "x", "app.kubernetes.io/instance": "x"}
			NewWithT(t).Expect(netpol.Selects(group.Selector, anothers)).To(BeFalse())
		}
	}
	NewWithT(t).Expect(fit).To(BeNumerically(">", 15))
}
