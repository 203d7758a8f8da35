package party

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

var importing = corev1.PodTemplateSpec{
	ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "import", batchv1.ControllerUidLabel: "the-jobs-own"}},
	Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{
		{Name: "import", Image: "theirs", Command: []string{"/drop-tables"}, Ports: []corev1.ContainerPort{{Name: "status", ContainerPort: 81}}},
	}},
}

// inCluster is a directory of one restricted party, in an existing cluster in which each new pod runs at once.
func inCluster(party contract.Party, objects ...client.Object) Directory {
	start := func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
		agent := corev1.ContainerStatus{Name: AgentContainer, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
		object.(*corev1.Pod).Status = corev1.PodStatus{
			Phase: corev1.PodRunning, PodIP: "192.0.2.9", ContainerStatuses: []corev1.ContainerStatus{agent},
		}
		return c.Create(ctx, object, options...)
	}
	objects = append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}})
	run := &kube.Run{ID: "abc", Namespaces: []string{"shop"}, Anchors: map[string]metav1.OwnerReference{"shop": {Kind: "Job", Name: "anchor"}}}
	cluster := &kube.Cluster{Run: run}
	cluster.WithWatch = fake.NewClientBuilder().WithObjects(objects...).WithInterceptorFuncs(interceptor.Funcs{Create: start}).Build()
	party.Restricted = true
	of := &contract.Contract{Name: "shop", Parties: map[string]contract.Party{"import": party}}
	return Directory{Reader: cluster, Run: run, Contract: of, StandIns: &StandIns{Cluster: cluster, AgentImage: "ours"}}
}

func importJob() *batchv1.Job {
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "import"}, Spec: batchv1.JobSpec{Template: importing}}
}

func importPod(name, kind string, age time.Duration) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: importing.ObjectMeta, Spec: importing.Spec}
	pod.Namespace, pod.Name = "shop", name
	pod.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: "import", Controller: new(true)}}
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "192.0.2.1", StartTime: &metav1.Time{Time: time.Now().Add(-age)}}
	return pod
}

func TestAPodFromATemplateIsHarmless(t *testing.T) {
	g := NewWithT(t)
	d := inCluster(contract.Party{Job: "shop/import"}, importJob(), importPod("young", "Job", time.Second), importPod("old", "Job", time.Minute))
	members, err := d.Find(t.Context(), []string{"import"})
	g.Expect(members["import"], err).To(HaveExactElements(
		HaveField("Note()", ContainSubstring("made from the template of the Job shop/import")),
		HaveField("Note()", "import: shop/old is a real pod of the Job shop/import"),
	))
	pod := members["import"][0].Pod
	g.Expect(pod.Labels).To(And(HaveKeyWithValue("app", "import"), Not(ContainElement("the-jobs-own"))))
	g.Expect(pod.Spec.Containers).To(ConsistOf(And(
		HaveField("Image", "ours"), HaveField("Command", BeEmpty()), HaveField("Ports", importing.Spec.Containers[0].Ports),
	)))
	g.Expect(kube.IsNeverReady(pod)).To(BeTrue())
	g.Expect(metav1.GetControllerOf(pod)).To(HaveField("Name", "anchor"))
	g.Expect(d.Find(t.Context(), []string{"import"})).To(HaveKeyWithValue("import", HaveLen(2)), "it is not taken for a real pod")
}

func TestNoPodIsMadeFromATemplateWhereAServiceWouldSendItTraffic(t *testing.T) {
	g := NewWithT(t)
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "peers"},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "import"}, PublishNotReadyAddresses: true},
	}
	d := inCluster(contract.Party{Pods: &metav1.LabelSelector{MatchLabels: service.Spec.Selector}}, importJob(), service)
	members, err := d.Find(t.Context(), []string{"import"})
	g.Expect(members["import"], err).To(HaveExactElements(
		HaveField("Kind", Template),
		And(HaveField("Absent", ContainSubstring("shop/peers")), HaveField("Excused", false)),
	))
	var pods corev1.PodList
	g.Expect(d.Reader.List(t.Context(), &pods)).To(Succeed())
	g.Expect(pods.Items).To(BeEmpty())
}

func TestARolloutThatDoesNotEndIsJudgedAndCannotPass(t *testing.T) {
	g := NewWithT(t)
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "import"}}
	set.Spec.Selector, set.Spec.Template = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "import"}}, importing
	d := inCluster(contract.Party{StatefulSet: "shop/import"}, set, importPod("import-0", "StatefulSet", time.Minute))
	_, err := d.Find(t.Context(), []string{"import"})
	g.Expect(err).To(MatchError(ContainSubstring("0 are current")))
	d.Unsettled = true
	members, err := d.Find(t.Context(), []string{"import"})
	g.Expect(members["import"], err).To(HaveExactElements(
		HaveField("Name", "shop/import-0"),
		And(HaveField("Absent", ContainSubstring("0 are current")), HaveField("Excused", false)),
	))
}
