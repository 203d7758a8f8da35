package platform

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/manifests"
)

func TestANodesAgentHasAShareOfTheCPU(t *testing.T) {
	g := NewWithT(t)
	objects, err := kube.Read(manifests.Files, NodeAgents("agent").file)
	g.Expect(err).NotTo(HaveOccurred())
	var set appsv1.DaemonSet
	g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[len(objects)-1].Object, &set)).To(Succeed())
	g.Expect(set.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()).To(BeNumerically(">=", 100))
}
