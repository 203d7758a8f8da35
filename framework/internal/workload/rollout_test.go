package workload

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestHowManyPodsARolloutTakesDown(t *testing.T) {
	for _, each := range []struct {
		object client.Object
		text   string
		want   Rollout
	}{
		{&appsv1.Deployment{}, "spec: {replicas: 2, minReadySeconds: 5}", Rollout{AtOnce: 1, MinReadySeconds: 5}},
		{&appsv1.Deployment{}, "spec: {replicas: 9}", Rollout{AtOnce: 2}},
		{&appsv1.Deployment{}, "spec: {replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 100%}}}", Rollout{AtOnce: 3}},
		{&appsv1.Deployment{}, "spec: {replicas: 2, strategy: {type: Recreate}}", Rollout{AtOnce: 2, Recreates: true}},
		{&appsv1.Deployment{}, "spec: {replicas: 2, paused: true, strategy: {type: Recreate}}", Rollout{AtOnce: 2}},
		{&appsv1.DaemonSet{}, "{spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 50%}}}, status: {desiredNumberScheduled: 3}}", Rollout{AtOnce: 2}},
		{&appsv1.StatefulSet{}, "spec: {replicas: 3}", Rollout{AtOnce: 1}},
	} {
		g := NewWithT(t)
		g.Expect(yaml.Unmarshal([]byte(each.text), each.object)).To(Succeed())
		g.Expect(templateOf(each.object).Rollout).To(Equal(each.want), each.text)
	}
}
