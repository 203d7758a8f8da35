package anchor

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

func TestOnlyWhatARunMadeIsRemoved(t *testing.T) {
	dead := &kube.Run{ID: "dead", Anchors: map[string]metav1.OwnerReference{"": {APIVersion: "v1", Kind: "Namespace", Name: "wireproof-dead"}}}
	made := func(namespace, name string) metav1.ObjectMeta {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{party.StandInLabel: "true"}}
		dead.Mark(&meta)
		return meta
	}
	cluster := &kube.Cluster{Run: &kube.Run{ID: "now"}, WithWatch: fake.NewClientBuilder().WithObjects(
		&corev1.Namespace{ObjectMeta: made("", "wireproof-dead")}, &batchv1.Job{ObjectMeta: made("shop", "wireproof-dead")},
		&batchv1.Job{ObjectMeta: made("shop", "copied-labels")}, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "wireproof-theirs"}},
		&corev1.Namespace{ObjectMeta: made("", "clients")}, &corev1.Pod{ObjectMeta: made("clients", "client-0-dead")},
		&corev1.Namespace{ObjectMeta: made("", "monitoring")}, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "monitoring", Name: "real"}},
	).Build()}
	g := NewWithT(t)
	found, err := Find(t.Context(), cluster)
	g.Expect(found, err).To(ConsistOf(WithTransform(kube.Describe, Equal("Job/shop/wireproof-dead")), WithTransform(kube.Describe, Equal("Namespace/wireproof-dead"))))
	g.Expect(Remove(t.Context(), cluster, found)).To(ConsistOf("monitoring"))
	g.Expect(Find(t.Context(), cluster)).To(BeEmpty())
	for name, owners := range map[string]int{"monitoring": 0, "clients": 1} {
		var namespace corev1.Namespace
		g.Expect(cluster.Get(t.Context(), client.ObjectKey{Name: name}, &namespace)).To(Succeed())
		g.Expect(namespace.OwnerReferences).To(HaveLen(owners), name)
	}
}
