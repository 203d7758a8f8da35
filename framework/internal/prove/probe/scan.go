package probe

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// Scan finds the TCP listeners of some pods, and asks each what it speaks, all at once and from inside its pod.
// They come in the order of the pods, and then of their ports. The notes say what was left out as not the pod's own.
// The error joins one for each pod that could not be asked, which is not the subject's fault. The others' listeners come with it.
func (n *Network) Scan(context.Context, []corev1.Pod) (listeners []result.Listener, notes []string, err error) {
	return nil, nil, errors.New("the agent cannot scan yet")
}
