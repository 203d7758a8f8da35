package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/dump"
)

const running = `{phase: Running, podIP: 192.0.2.1, conditions: [{type: Ready, status: "True"}]}`

func load(t *testing.T, objects ...string) client.Reader {
	t.Helper()
	read, err := dump.Read("-", strings.NewReader("---\n"+strings.Join(objects, "\n---\n")))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(read.Unreadable()).To(BeEmpty())
	return read
}

func namespaceOf(t *testing.T, objects ...string) Namespace {
	t.Helper()
	all, err := List(t.Context(), load(t, objects...), "default")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return NewNamespace(all)
}

func ref(title string) Ref {
	kind, name, _ := strings.Cut(title, "/")
	return Ref{kind, client.ObjectKey{Namespace: "default", Name: name}}
}

// object is KIND/NAME, controlled by another KIND/NAME or by nothing.
func object(title, owner, metadata, rest string) string {
	if owner != "" {
		metadata = fmt.Sprintf("ownerReferences: [{kind: %s, name: %s, controller: true}], %s", ref(owner).Kind, ref(owner).Key.Name, metadata)
	}
	own := ref(title)
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, %s}, %s}", kindOf(own.Kind).apiVersion, own.Kind, own.Key.Name, metadata, rest)
}

func pod(name, owner, labels string) string {
	return object("Pod/"+name, owner, "labels: {"+labels+"}", "status: "+running)
}

func terminating(pod string) string {
	return strings.Replace(pod, "metadata: {", `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", `, 1)
}

func names(all []*Workload) (found []string) {
	for _, w := range all {
		found = append(found, w.Name)
	}
	return found
}

func TestWhosePodIsThat(t *testing.T) {
	all := namespaceOf(t,
		object("Deployment/oven", "", "", ""),
		pod("new", "ReplicaSet/oven-7f", "pod-template-hash: 7f"),
		pod("old", "ReplicaSet/oven-6c", "pod-template-hash: 6c"),
		terminating(pod("leaving", "ReplicaSet/oven-6c", "pod-template-hash: 6c")),
		pod("longer-name", "ReplicaSet/oven-hot-7f", "pod-template-hash: 7f"),
		pod("bare-set", "ReplicaSet/oven", ""),
		object("ReplicaSet/legacy", "Deployment/oven", "", ""),
		pod("adopted", "ReplicaSet/legacy", ""),

		object("StatefulSet/oven", "Bakery/main", "", ""),
		pod("oven-0", "StatefulSet/oven", ""),
		object("StatefulSet/workers", "Pod/oven-0", "", ""),
		pod("workers-1", "StatefulSet/workers", ""),

		object("CronJob/sweep", "", "", ""),
		object("Job/sweep-291", "CronJob/sweep", "", ""),
		pod("sweeping", "Job/sweep-291", ""),
		object("Pod/swept", "Job/sweep-291", "", "status: {phase: Succeeded}"),

		object("Rollout/till", "", "", ""),
		object("ReplicaSet/till-9d", "Rollout/till", "", ""),
		pod("ringing", "ReplicaSet/till-9d", "rollouts-pod-template-hash: 9d"),
	)
	for owner, pods := range map[string][]string{
		"Deployment/oven":     {"new", "old", "adopted"},
		"Deployment/oven-hot": {"longer-name"},
		"StatefulSet/oven":    {"oven-0"},
		"StatefulSet/workers": {"workers-1"},
		"CronJob/sweep":       {"sweeping"},
		"Job/sweep-291":       {"sweeping"},
		"Rollout/till":        {"ringing"},
	} {
		NewWithT(t).Expect(names(all.PodsOf(ref(owner)))).To(ConsistOf(pods), owner)
	}
}

func TestOnlyPodsThatStaySpeakForTheirTemplate(t *testing.T) {
	all := namespaceOf(t,
		object("Deployment/oven", "", "", ""),
		pod("oven-7f-x", "ReplicaSet/oven-7f", "pod-template-hash: 7f"),
		object("Deployment/till", "", "", ""),
		object("ReplicaSet/till-6c", "Deployment/till", "", ""),
		terminating(pod("till-6c-x", "ReplicaSet/till-6c", "pod-template-hash: 6c")),
		object("Pod/done", "", "", "status: {phase: Succeeded}"),
	)
	NewWithT(t).Expect(names(all.Current())).To(Equal([]string{"oven-7f-x", "till"}))
}

func TestAPodHoldsItsAddressUntilItHasEnded(t *testing.T) {
	all := namespaceOf(t, terminating(pod("a", "", "")), object("Pod/b", "", "", "status: {phase: Failed, podIP: 192.0.2.1}"))
	NewWithT(t).Expect(all.All).To(HaveExactElements(HaveField("Addresses", ConsistOf("192.0.2.1")), HaveField("Addresses", BeEmpty())))
}

func TestReplicasAreAllThereOrAnError(t *testing.T) {
	const crashing = "{phase: Running, podIP: 192.0.2.2, containerStatuses: [{restartCount: 2}]}"
	of := map[string]string{"Deployment": "ReplicaSet/oven-7f", "StatefulSet": "StatefulSet/oven", "DaemonSet": "DaemonSet/oven"}
	same := func(pod string) string { return pod }
	for name, c := range map[string]struct {
		kind, spec, status string
		second             func(string) string
		whole              bool
	}{
		"rolled out":        {"Deployment", "replicas: 2", "updatedReplicas: 2", same, true},
		"one terminating":   {"Deployment", "replicas: 2", "updatedReplicas: 2", terminating, false},
		"rolling":           {"Deployment", "replicas: 2", "updatedReplicas: 1", same, false},
		"stuck on a crash":  {"Deployment", "replicas: 2", "updatedReplicas: 1", strings.NewReplacer(running, crashing).Replace, true},
		"one is another's":  {"Deployment", "replicas: 2", "updatedReplicas: 2", strings.NewReplacer("ReplicaSet", "StatefulSet", "oven-7f", "oven").Replace, false},
		"a set rolling":     {"StatefulSet", "replicas: 2", "updatedReplicas: 1", same, false},
		"a partition":       {"StatefulSet", "replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}", "updatedReplicas: 1", same, true},
		"above a partition": {"StatefulSet", "replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}", "", same, false},
		"a set on delete":   {"StatefulSet", "replicas: 2, updateStrategy: {type: OnDelete}", "", same, true},
		"daemons rolling":   {"DaemonSet", "", "desiredNumberScheduled: 2", same, false},
		"daemons on delete": {"DaemonSet", "updateStrategy: {type: OnDelete}", "desiredNumberScheduled: 2", same, true},
	} {
		reader := load(t,
			object(c.kind+"/oven", "", "", "spec: {selector: {matchLabels: {app: oven}}, "+c.spec+"}, status: {"+c.status+"}"),
			pod("a", of[c.kind], "app: oven, pod-template-hash: 7f"),
			c.second(pod("b", of[c.kind], "app: oven, pod-template-hash: 7f")),
			pod("same-labels", "", "app: oven"),
		)
		pods, _, err := ref(c.kind+"/oven").Replicas(t.Context(), reader)
		if c.whole {
			NewWithT(t).Expect(pods, err).To(HaveLen(2), name)
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring("wants 2 pods")), name)
		}
	}
}

func TestTheIndexSelectsWhatAScanWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	value := func() string { return fmt.Sprint("v", random.IntN(3)) }
	objects := []string{object("StatefulSet/set", "", "", "spec: {replicas: 3, template: {metadata: {labels: {a: v0, b: v1}}}}")}
	for i := range 40 {
		objects = append(objects, pod(fmt.Sprint("p", i), "", "a: "+value()+", b: "+value()))
	}
	all := namespaceOf(t, objects...)
	for range 200 {
		terms := []string{"a=" + value(), "b=" + value(), "b notin (" + value() + ")", "apps.kubernetes.io/pod-index=2", "a"}
		selector, err := metav1.ParseToLabelSelector(strings.Join(slices.DeleteFunc(terms, func(string) bool { return random.IntN(3) > 0 }), ","))
		scanned := slices.DeleteFunc(slices.Clone(all.All), func(w *Workload) bool { return !w.SelectedBy(selector) })
		NewWithT(t).Expect(names(all.Selected(selector)), err).To(Equal(names(scanned)), selector.String())
	}
}

func TestOwnersAreWalkedDepthFirstAndOnceEach(t *testing.T) {
	ownedBy := func(names ...string) metav1.Object {
		object := &metav1.ObjectMeta{Namespace: "shop"}
		for _, name := range names {
			object.OwnerReferences = append(object.OwnerReferences, metav1.OwnerReference{Kind: "Store", Name: name, Controller: new(false)})
		}
		return object
	}
	ring := map[string]metav1.Object{"a": ownedBy("b"), "b": ownedBy("a", "c"), "c": ownedBy()}
	var visited []string
	err := WalkOwners(ownedBy("a", "gone", "c"), func(owner Ref, _ metav1.OwnerReference) (metav1.Object, error) {
		if visited = append(visited, owner.Key.String()); len(visited) > 10 {
			return nil, fmt.Errorf("no end to %v", visited)
		}
		return ring[owner.Key.Name], nil
	})
	NewWithT(t).Expect(visited, err).To(Equal([]string{"shop/a", "shop/b", "shop/c", "shop/gone"}))
}
