package lease

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

func of(id string, cluster client.WithWatch) *Leases {
	anchors := map[string]metav1.OwnerReference{"": {APIVersion: "v1", Kind: "Namespace", Name: id}}
	return &Leases{Cluster: &kube.Cluster{WithWatch: cluster, Run: &kube.Run{ID: id, Anchors: anchors}}, Duration: Duration}
}

func TestALiveRunKeepsOthersOutAndADeadOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, cluster := NewWithT(t), fake.NewClientBuilder().Build()
		first, second := of("first", cluster), of("second", cluster)
		g.Expect(first.Take(t.Context(), "shop", "bank")).To(Succeed())
		g.Expect(first.Anchor(t.Context())).To(Succeed())
		alive, die := context.WithCancel(t.Context())
		go func() { _ = first.Keep(alive) }()
		g.Expect(second.Take(t.Context(), "shop")).To(MatchError(And(ContainSubstring("another run"), ContainSubstring("the run first"))))
		g.Expect(second.Release(t.Context())).To(Succeed())

		die()
		died := time.Now()
		g.Expect(second.Take(t.Context(), "shop")).To(Succeed())
		g.Expect(time.Since(died)).To(BeNumerically(">=", Duration))
		g.Expect(first.Keep(t.Context())).To(MatchError(errLost), "a run that was only paused must stop")

		var left coordinationv1.LeaseList
		g.Expect(first.Release(t.Context())).To(Succeed())
		g.Expect(cluster.List(t.Context(), &left)).To(Succeed())
		g.Expect(left.Items).To(ConsistOf(And(HaveField("Labels", HaveKeyWithValue(kube.RunLabel, "second")), HaveField("OwnerReferences", BeEmpty()))))
	})
}

func TestSomeoneElsesLeaseIsLeftAlone(t *testing.T) {
	cluster := fake.NewClientBuilder().WithObjects(&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: Name}}).Build()
	NewWithT(t).Expect(of("run", cluster).Take(t.Context(), "shop")).To(MatchError(ContainSubstring("not wireproof's")))
}
