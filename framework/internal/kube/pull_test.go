package kube_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

func TestOnlyAPullThatCannotWorkEndsTheWait(t *testing.T) {
	const backOff = `Back-off pulling image "registry.test/a:1"`
	for _, each := range []struct {
		reason, message string
		ends            bool
	}{
		{"ImagePullBackOff", backOff, false},
		{"ImagePullBackOff", backOff + ": ErrImagePull: unexpected status from HEAD request: 429 Too Many Requests", false},
		{"ErrImagePull", "failed to do request: net/http: TLS handshake timeout", false},
		{"ErrImagePull", "failed to copy: unexpected status code: 502 Bad Gateway", false},
		{"ContainerCreating", "", false},
		{"ErrImagePull", "rpc error: code = NotFound desc = failed to pull and unpack image", true},
		{"ImagePullBackOff", backOff + ": ErrImagePull: failed to resolve reference: registry.test/a:1: not found", true},
		{"ErrImagePull", "pull access denied, repository does not exist or may require authorization", true},
		{"ErrImagePull", "reading manifest 1 in registry.test/a: manifest unknown", true},
		{"InvalidImageName", "invalid reference format", true},
		{"ErrImageNeverPull", "is not present with pull policy of Never", true},
	} {
		waiting := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: each.reason, Message: each.message}}
		pod := &corev1.Pod{Status: corev1.PodStatus{InitContainerStatuses: []corev1.ContainerStatus{{State: waiting}}}}
		ends := kube.CannotStart(pod) != ""
		NewWithT(t).Expect(ends).To(Equal(each.ends), "%+v", each)
	}
}
