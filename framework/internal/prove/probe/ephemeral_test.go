package probe

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

func TestAnEphemeralAgentAsksForNoMoreThanItsPodHas(t *testing.T) {
	profile := &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	user := func(id int64) *int64 { return &id }
	for name, c := range map[string]struct {
		ofPod       *corev1.PodSecurityContext
		ofContainer *corev1.SecurityContext
		user        *int64
		profile     *corev1.SeccompProfile
	}{
		"nothing stated":              {},
		"the SCC nonroot":             {ofPod: &corev1.PodSecurityContext{RunAsUser: user(65534)}, user: user(65534)},
		"the SCC restricted-v2":       {&corev1.PodSecurityContext{SeccompProfile: profile}, &corev1.SecurityContext{RunAsUser: user(1000680000)}, user(1000680000), nil},
		"a profile on each container": {ofContainer: &corev1.SecurityContext{SeccompProfile: profile}, profile: profile},
		"a pod of root's":             {ofPod: &corev1.PodSecurityContext{RunAsUser: user(0)}, user: user(imageUser)},
	} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{SecurityContext: c.ofPod, Containers: []corev1.Container{{SecurityContext: c.ofContainer}}}}
		NewWithT(t).Expect(Streams{Cluster: &kube.Cluster{}}.agentFor(pod).SecurityContext).
			To(And(HaveField("RunAsUser", Equal(c.user)), HaveField("SeccompProfile", Equal(c.profile))), name)
	}
}

func TestAnEarlierRunsAgentIsUsedWhileItLastsLongEnough(t *testing.T) {
	within := func(left time.Duration) Streams {
		return Streams{Cluster: &kube.Cluster{Run: &kube.Run{ID: "a", Deadline: time.Now().Add(left)}}}
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: make([]corev1.Container, 1)}}
	pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers, within(40*time.Minute).agentFor(pod))
	for left, wanted := range map[time.Duration]string{time.Hour: "wireproof-agent-0-a", 2 * time.Hour: ""} {
		name, _ := within(left).newestAgent(pod)
		NewWithT(t).Expect(name).To(Equal(wanted))
	}
}
